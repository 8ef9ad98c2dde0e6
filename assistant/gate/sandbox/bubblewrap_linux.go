package sandbox

import (
	"context"
	"os"
	"os/exec"
	"slices"
)

// bubblewrap serves where the system lets only that program make namespaces.
var bubblewrap = backend{name: "bubblewrap", overlays: true, holder: bubblewrapHolder, command: func(ctx context.Context, j *invocation) (*exec.Cmd, error) {
	mounts, err := mountsFor(ctx, j)
	if err != nil {
		return nil, err
	}
	args := []string{"--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--chdir", j.Policy.Root}
	if j.Network || j.Loopback != nil {
		args = append(args, "--share-net")
	}
	// Covers become read-only last, since the mount points inside them have to be made.
	seals := []string{"--remount-ro", "/dev"}
	for _, m := range mounts {
		switch {
		case m.isCover():
			args = append(args, "--tmpfs", m.To)
			seals = append(seals, "--remount-ro", m.To)
		case m.Link != "":
			args = append(args, "--symlink", m.Link, m.To)
		case m.Optional:
			args = append(args, "--ro-bind-try", m.From, m.To)
		case m.Writable:
			args = append(args, "--bind", m.From, m.To)
		default:
			args = append(args, "--ro-bind", m.From, m.To)
		}
	}
	program := shellArgs(j.Line)
	if self, unsaved := ownPath(), unsavedPaths(mounts); self != "" && len(unsaved) > 0 && slices.Contains(mounts, mount{To: "/run"}) {
		args = append(args, "--ro-bind", self, superviseHelper)
		program = slices.Concat([]string{superviseHelper}, unsaved, []string{"--"}, program)
	}
	args = slices.Concat(args, seals, []string{"--"}, program)
	if j.Loopback == nil {
		return exec.CommandContext(ctx, "bwrap", args...), nil
	}
	bwrap, err := exec.LookPath("bwrap") // The helper has the command's PATH, which is not to be trusted.
	if err != nil {
		return nil, err
	}
	return j.Loopback.helper(ctx, runHelper, append([]string{bwrap}, args...)...)
}}

// ownPath returns this program's file, or "" if that cannot serve as a helper, as after an upgrade.
func ownPath() string {
	path, _ := os.Executable() // Without it, there is nothing to find below.
	onDisk, err := os.Stat(path)
	if err != nil || !initialized {
		return ""
	}
	if running, err := os.Stat("/proc/self/exe"); err != nil || !os.SameFile(running, onDisk) {
		return ""
	}
	return path
}
