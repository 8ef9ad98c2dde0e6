package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/workspace"
)

// seatbelt is macOS's sandbox. It can only allow and deny, so what Linux shows as empty is an error here.
var seatbelt = backend{name: "sandbox-exec", command: func(ctx context.Context, j *invocation) (*exec.Cmd, error) {
	profile, err := seatbeltProfile(ctx, j)
	if err != nil {
		return nil, err
	}
	j.setenv("TMPDIR", j.scratchFor("/tmp"))
	args := slices.Concat(profile.parameters, []string{"-p", profile.text.String()}, shell(ctx, j.Line).Args)
	return tethered(exec.CommandContext(ctx, "/usr/bin/sandbox-exec", args...))
}}

const (
	// The only terminals that can be opened are those that the command made.
	seatbeltBase = `(version 1) (allow default) (deny file-write*) (deny network*) (deny appleevent-send) (deny lsopen)
(deny mach-lookup (global-name "com.apple.SecurityServer") (global-name "com.apple.pasteboard.1"))
(allow file-write* (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx") (subpath "/dev/fd"))
(allow file-write* (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`
	// TLS checks certificates through the security server.
	seatbeltNetwork = `(allow network* (local ip) (remote ip))
(allow network-outbound (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.SecurityServer"))
`
)

// gradleState is what Gradle writes beside its caches. On Linux, that goes to the scratch folder.
var gradleState = strings.Fields(".gradle/.tmp .gradle/daemon .gradle/native .gradle/notifications .gradle/workers")

// profile is a sandbox-exec profile. Of its rules, the last that matches wins.
type profile struct {
	text       strings.Builder
	parameters []string
}

// add writes a rule for each path. Paths go in as parameters, so that none can be read as a rule.
func (p *profile) add(verdict, filter string, paths ...string) {
	for _, path := range paths {
		fmt.Fprintf(&p.text, "(%s (%s (param \"P%d\")))\n", verdict, filter, len(p.parameters))
		p.parameters = append(p.parameters, fmt.Sprintf("-DP%d=%s", len(p.parameters), workspace.RealPath(path)))
	}
}

func seatbeltProfile(ctx context.Context, j *invocation) (*profile, error) {
	policy, p := j.Policy, &profile{}
	p.text.WriteString(seatbeltBase)
	if j.Network {
		p.text.WriteString(seatbeltNetwork)
	}
	// Apple's tools use the system's temporary folder whatever TMPDIR says.
	p.add("allow file-write*", "subpath", os.TempDir(), "/private/tmp")
	p.add("deny file-read-data file-write*", "subpath", slices.Concat(policy.Covered, policy.Private)...)
	p.add("allow file-read-data", "subpath", policy.Readable...)
	p.add("deny file-write*", "subpath", policy.Root)
	caches := policy.Caches
	if len(caches) > 0 {
		caches = slices.Concat(caches, joinAll(policy.home, gradleState))
	}
	p.add("allow file-write-create", "literal", foldersBetween(policy.home, caches)...)
	p.add("allow file-read-data file-write*", "subpath", slices.Concat(policy.Writable, caches)...)
	if err := p.addGit(ctx, j); err != nil {
		return nil, err
	}
	p.add("deny file-write*", "subpath", policy.Frozen...)
	p.add("deny file-read-data file-write*", "subpath", policy.Hidden...)
	// Rules go by path, so renaming a folder would take a protected file out from under its rule.
	p.add("deny file-write-unlink", "literal", foldersBetween(filepath.Dir(policy.Root), slices.Concat(policy.Frozen, policy.Hidden))...)
	p.add("allow file-read-data file-write*", "subpath", j.scratchFor("/tmp")) // it lies in a hidden folder
	return p, nil
}

// addGit lets git read its repositories. With no mounts, withheld blobs cannot be masked, so a
// repository that has any keeps all its objects out of reach.
func (p *profile) addGit(ctx context.Context, j *invocation) error {
	visible := func(path string) bool { return within(j.Policy.Root, path) || !within(j.Policy.home, path) }
	for _, repo := range j.Policy.repositories(visible) {
		p.add("allow file-read-data", "subpath", repo.dir)
		p.add("deny file-write*", "subpath", repo.dir)
		for _, tree := range repo.worktrees {
			p.add("allow file-read-data", "literal", tree.filesAbove(j.Policy.Root)...)
		}
		withheld, err := j.Policy.withheldIn(ctx, repo, visible)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err == nil && len(withheld.blobs) == 0 {
			continue
		}
		p.add("deny file-read-data", "subpath", filepath.Join(repo.dir, "objects"))
		j.reporters = append(j.reporters, func(result *Result) {
			if result.Failed && strings.Contains(j.Line+result.Output, "git") {
				result.Notes = append(result.Notes, fmt.Sprintf("Git cannot read %s in the sandbox, because it may hold withheld files.", repo.dir))
			}
		})
	}
	return nil
}

// foldersBetween lists the folders that lie inside top and hold one of the paths.
func foldersBetween(top string, paths []string) (dirs []string) {
	for _, path := range paths {
		for dir := filepath.Dir(path); dir != top && within(top, dir); dir = filepath.Dir(dir) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
