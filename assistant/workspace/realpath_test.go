package workspace

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// linkFolder makes a junction on Windows, and a symbolic link elsewhere.
func linkFolder(link, target string) error {
	if runtime.GOOS == "windows" {
		return exec.Command("cmd", "/c", "mklink", "/J", link, target).Run()
	}
	return os.Symlink(target, link)
}

func TestLinkedFoldersAreFollowed(t *testing.T) {
	t.Parallel()
	root, outside := RealPath(t.TempDir()), RealPath(t.TempDir())
	for link, target := range map[string]string{"out": outside, "chain": filepath.Join(root, "out", "sub"), "loop": filepath.Join(root, "loop")} {
		if err := linkFolder(filepath.Join(root, link), target); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]string{
		"out":          outside,
		"out/new/file": filepath.Join(outside, "new", "file"),
		"chain/file":   filepath.Join(outside, "sub", "file"),
		"loop/file":    filepath.Join(root, "loop", "file"),
		"plain/file":   filepath.Join(root, "plain", "file"),
	} {
		if got := followLinks(filepath.Join(root, name)); got != want {
			t.Errorf("%s leads to %s, want %s", name, got, want)
		}
	}
	view := NewView(Editor{}, root, "", nil)
	if entries, err := view.List("."); err != nil || len(entries) > 0 {
		t.Errorf("a walk would enter %v (%v)", entries, err)
	}
	if _, err := view.Resolve("out/file", false); err == nil {
		t.Error("a file outside the root was resolved")
	}
}
