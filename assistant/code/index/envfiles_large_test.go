package index

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestEnvFilesOfALargeTreeAreCurrentAfterEveryChange(t *testing.T) {
	t.Parallel()
	w, random := Make(t, ""), rand.New(rand.NewPCG(1, 2))
	for i := range 200 {
		w.Write(fmt.Sprintf("kept/%d/main.go", i), "")
	}
	folder := func() string { return fmt.Sprintf("%d/%d", random.IntN(3), random.IntN(3)) }
	var x Index
	view := w.Views()
	for step := range 150 {
		// A change that fails, such as the removal of a missing file, is a step in which nothing happens.
		switch random.IntN(7) {
		case 0, 1:
			w.Write(folder()+"/.env", "A=1")
		case 2:
			_ = os.Remove(w.Path(folder() + "/.env"))
		case 3:
			_ = os.Rename(w.Path(folder()), w.Path(folder()))
		case 4:
			name := w.Path(folder())
			OK(t, os.RemoveAll(name))
			OK(t, os.MkdirAll(name, 0o700))
		case 5:
			w.Write(fmt.Sprintf("kept/%d/.env.local", random.IntN(100)), "A=1")
		}
		var want []string
		OK(t, fs.WalkDir(os.DirFS(w.Root), ".", func(name string, _ fs.DirEntry, err error) error {
			if strings.HasPrefix(filepath.Base(name), ".env") {
				want = append(want, name)
			}
			return err
		}))
		slices.Sort(want)
		if got := slices.Sorted(slices.Values(x.EnvFiles(t.Context(), view()))); !slices.Equal(got, want) {
			t.Fatalf("step %d: got %q, want %q", step, got, want)
		}
	}
}

func TestEnvFilesOfALargeTreeFollowChangesOutsideItsFolders(t *testing.T) {
	t.Parallel()
	fill := func(t *testing.T, root string) {
		for i := range 200 {
			OK(t, os.MkdirAll(filepath.Join(root, fmt.Sprint(i)), 0o700))
		}
	}
	for name, change := range map[string]func(t *testing.T, w *Workspace){
		"an ignore file is edited in place": func(_ *testing.T, w *Workspace) { w.Write("above/root/.gitignore", "") },
		"a folder above the root is replaced": func(t *testing.T, w *Workspace) {
			OK(t, os.Rename(w.Path("above"), w.Path("old")))
			w.Write("above/root/hidden/deep/.env", "A=1")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			outer := Make(t, "-- above/root/.gitignore --\nhidden/\n-- above/root/hidden/deep/.env --\nA=1\n")
			w := *outer
			w.Root = outer.Path("above/root")
			fill(t, w.Root)
			var x Index
			view := w.Views()
			for range 5 {
				Equal(t, len(x.EnvFiles(t.Context(), view())), 0)
			}
			change(t, outer)
			Equal(t, strings.Join(x.EnvFiles(t.Context(), view()), " "), "hidden/deep/.env")
		})
	}
}
