package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/workspace"
)

func backends() []backend { return []backend{landlocked, bubblewrap} }

// mount lays From over To. With no From, it lays an empty folder that is lost afterwards.
type mount struct {
	From, To string
	Writable bool
}

// mountsFor turns a policy into mounts, outermost first. temp holds what they are made of.
func mountsFor(c Command, temp string) (mounts []mount, err error) {
	policy := c.Policy
	emptyFolder, emptyFile := filepath.Join(temp, "empty"), filepath.Join(temp, "blank")
	if err := cmp.Or(os.Mkdir(emptyFolder, 0o500), os.WriteFile(emptyFile, nil, 0o400)); err != nil {
		return nil, err
	}
	mounts = append(mounts, mount{scratchIn(temp), "/tmp", true})
	for _, dir := range existing(slices.Concat(policy.Covered, []string{"/run", "/var/tmp", "/dev/shm"})) {
		if dir != "/tmp" && dir != "/" {
			mounts = append(mounts, mount{"", workspace.RealPath(dir), true})
		}
	}
	resolver, _ := filepath.EvalSymlinks("/etc/resolv.conf") // it often leads into /run
	for i, paths := range [][]string{append(policy.Readable, resolver), policy.Writable, policy.Frozen} {
		for _, path := range existing(paths) {
			if target := workspace.RealPath(path); visible(mounts, path) {
				mounts = append(mounts, mount{target, target, i == 1})
			} else {
				mounts = append(mounts, mount{target, path, i == 1}) // a link there is out of sight
			}
		}
	}
	for path, text := range policy.Unsaved {
		if info, err := os.Stat(path); err == nil {
			copied := filepath.Join(temp, fmt.Sprint("unsaved", len(mounts)))
			if err := os.WriteFile(copied, []byte(text), info.Mode().Perm()); err != nil {
				return nil, err
			}
			mounts = append(mounts, mount{copied, path, false})
		}
	}
	// A socket can be reached even on a read-only mount, and behind it may be Docker or an editor.
	for _, path := range slices.Concat(policy.Hidden, boundSockets()) {
		if info, err := os.Lstat(path); err != nil || info.Mode()&os.ModeSymlink != 0 || !visible(mounts, path) {
			continue
		} else if info.IsDir() {
			mounts = append(mounts, mount{emptyFolder, path, false})
		} else {
			mounts = append(mounts, mount{emptyFile, path, false})
		}
	}
	slices.SortStableFunc(mounts, func(a, b mount) int { return len(a.To) - len(b.To) })
	return mounts, nil
}

// visible reports whether path shows through the innermost mount above it.
func visible(mounts []mount, path string) bool {
	inner := mount{From: "/", To: "/"}
	for _, m := range mounts {
		if strings.HasPrefix(path, m.To+"/") && len(m.To) >= len(inner.To) {
			inner = m
		}
	}
	return inner.From == workspace.RealPath(inner.To)
}

func existing(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	})
}

func boundSockets() (paths []string) {
	table, _ := os.ReadFile("/proc/net/unix")
	for line := range strings.Lines(string(table)) {
		if _, path, named := strings.Cut(line, " /"); named {
			if resolved, err := filepath.EvalSymlinks("/" + strings.TrimSuffix(path, "\n")); err == nil && !slices.Contains(paths, resolved) {
				paths = append(paths, resolved)
			}
		}
	}
	return paths
}

// bubblewrap serves where the system lets only that program make namespaces.
var bubblewrap = backend{name: "bubblewrap", overlays: true, command: func(ctx context.Context, c Command, temp string) (*exec.Cmd, error) {
	mounts, err := mountsFor(c, temp)
	args := []string{"--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--chdir", c.Policy.Root}
	if c.Network {
		args = append(args, "--share-net")
	}
	for _, m := range mounts {
		switch {
		case m.From == "":
			args = append(args, "--tmpfs", m.To)
		case m.Writable:
			args = append(args, "--bind", m.From, m.To)
		default:
			args = append(args, "--ro-bind", m.From, m.To)
		}
	}
	process := exec.CommandContext(ctx, "bwrap", slices.Concat(args, []string{"--"}, shellArgs(c.Line))...)
	process.Env = []string{"TMPDIR=/tmp"}
	return process, err
}}
