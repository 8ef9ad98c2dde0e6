package sandbox

import (
	"context"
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
	args = slices.Concat(args, seals, []string{"--"}, shellArgs(j.Line))
	if j.Loopback == nil {
		return exec.CommandContext(ctx, "bwrap", args...), nil
	}
	program, err := exec.LookPath("bwrap") // The helper has the command's PATH, which is not to be trusted.
	if err != nil {
		return nil, err
	}
	return j.Loopback.helper(ctx, runHelper, append([]string{program}, args...)...)
}}
