package sandbox

import (
	"io/fs"
	"os"
	"slices"
	"strings"
)

// Advice says why this computer has no sandbox, and how to get one. It is for when Name is "".
func Advice() string { return adviceFor(os.DirFS("/")) }

func adviceFor(system fs.FS) string {
	sysctl := func(name string) string {
		value, _ := fs.ReadFile(system, "proc/sys/"+name) // most systems have only some of these
		return strings.TrimSpace(string(value))
	}
	hasAny := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			_, err := fs.Stat(system, name)
			return err == nil
		})
	}
	switch {
	case hasAny(".dockerenv", "run/.containerenv"):
		return "this container does not allow user namespaces; Docker allows them with " +
			"--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined, which weakens the container"
	case sysctl("kernel/apparmor_restrict_unprivileged_userns") == "1":
		return "AppArmor restricts user namespaces; give aiserve an AppArmor profile with the rule `userns,`"
	case sysctl("kernel/unprivileged_userns_clone") == "0":
		return "user namespaces are switched off; set the sysctl kernel.unprivileged_userns_clone to 1"
	case sysctl("user/max_user_namespaces") == "0":
		return "user namespaces are switched off; raise the sysctl user.max_user_namespaces"
	case hasAny("usr/bin/bwrap", "usr/local/bin/bwrap"):
		return "neither Landlock nor bubblewrap works here; `bwrap --unshare-all --ro-bind / / true` may say why"
	}
	return "Landlock needs Linux 5.19 with that module switched on; without it, install bubblewrap"
}
