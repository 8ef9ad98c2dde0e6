//go:build !linux

package sandbox

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// seatbelt is macOS's sandbox. Of its rules, the last that matches wins.
var seatbelt = backend{name: "sandbox-exec", command: func(ctx context.Context, j *job) (*exec.Cmd, error) {
	c, temp := j.Command, j.scratchFor("/tmp")
	var profile strings.Builder
	var args []string
	// Paths go in as parameters, so that none can be read as a rule.
	rule := func(verdict string, paths ...string) {
		for _, path := range paths {
			fmt.Fprintf(&profile, "(%s (subpath (param \"P%d\")))\n", verdict, len(args))
			args = append(args, fmt.Sprintf("-DP%d=%s", len(args), path))
		}
	}
	profile.WriteString(`(version 1) (allow default) (deny file-write*) (deny network*) (deny appleevent-send) (deny lsopen)
		(deny mach-lookup (global-name "com.apple.SecurityServer") (global-name "com.apple.pasteboard.1"))
		(allow file-write* (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))`)
	if c.Network {
		profile.WriteString(`(allow network* (local ip) (remote ip)) (allow network-outbound (literal "/private/var/run/mDNSResponder"))`)
	}
	rule("deny file-read-data", c.Policy.Covered...)
	rule("allow file-read-data", c.Policy.Readable...)
	rule("allow file-read-data file-write*", slices.Concat(c.Policy.Writable, c.Policy.Caches, []string{temp})...)
	rule("deny file-write*", c.Policy.Frozen...)
	rule("deny file-read-data file-write*", c.Policy.Hidden...)

	process := exec.CommandContext(ctx, "/usr/bin/sandbox-exec", append(append(args, "-p", profile.String()), shell(ctx, c.Line).Args...)...)
	j.setenv("TMPDIR", temp)
	return process, nil
}}
