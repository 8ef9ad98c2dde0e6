package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	access "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"aiserve/assistant/workspace"
)

// partialOrders is what the helper of landlockAlone allows.
type partialOrders struct {
	Readable, Writable []string
	Args               []string
}

// landlockAlone serves where no namespace may be made. Landlock can only allow, so it guards
// nothing inside a writable folder. The network stays open, since Landlock cannot tell it from the loopback.
var landlockAlone = backend{name: "Landlock alone", partial: true, command: func(ctx context.Context, j *invocation) (*exec.Cmd, error) {
	p := j.Policy
	closed := existing(slices.Concat(p.Covered, p.Hidden))
	orders := partialOrders{Writable: existing(slices.Concat(p.Writable, p.Caches, []string{j.Scratch})), Args: tether(shellArgs(j.Line))}
	orders.Writable = append(orders.Writable, existing(joinAll(p.home, gradleState))...)
	for _, dir := range existing(temporaryFolders) {
		if !holdsAny(workspace.RealPath(dir), closed) {
			orders.Writable = append(orders.Writable, dir)
		}
	}
	for _, path := range existing(append([]string{"/"}, p.Readable...)) {
		orders.Readable = append(orders.Readable, allBut(workspace.RealPath(path), closed)...)
	}
	orders.Readable = slices.DeleteFunc(orders.Readable, func(path string) bool { return path == "/dev" }) // It has the disks.
	for _, repo := range p.repositories(exists) {
		orders.Readable = append(orders.Readable, repo.dir)
		for _, tree := range repo.worktrees {
			orders.Readable = append(orders.Readable, tree.filesAbove(p.Root)...)
		}
	}
	j.setenv("TMPDIR", j.scratchFor("/tmp"))
	if err := j.redirectCaches(); err != nil {
		return nil, err
	}
	encoded, _ := json.Marshal(orders) // plain data cannot fail
	file := filepath.Join(j.temp, "orders")
	if err := os.WriteFile(file, encoded, 0o600); err != nil {
		return nil, err
	}
	return helper(ctx, partialHelper, file)
}}

// redirectCaches gives the tools a cache folder in the scratch folder, in which links lead to the real caches.
func (j *invocation) redirectCaches() error {
	own := j.scratchFor("/cache")
	if err := os.MkdirAll(own, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(j.Scratch) // An earlier command may have left a link there.
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, dir := range existing(j.Policy.Caches) {
		if slices.Contains(j.Policy.Private, filepath.Dir(dir)) {
			_ = root.Symlink(dir, filepath.Join(filepath.Base(own), filepath.Base(dir))) // It may be there already.
		}
	}
	j.setenv("XDG_CACHE_HOME", own)
	for variable, usual := range map[string]string{"npm_config_cache": ".npm", "GOPATH": "go", "GRADLE_USER_HOME": ".gradle"} {
		if lookup(j.Env, variable) == "" && !exists(filepath.Join(j.Policy.home, usual)) {
			j.setenv(variable, filepath.Join(own, variable))
		}
	}
	return nil
}

func holdsAny(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return within(dir, path) })
}

// allBut lists files and folders that together hold all of path except what is closed inside it.
func allBut(path string, closed []string) (open []string) {
	if slices.Contains(closed, path) {
		return nil
	}
	if !holdsAny(path, closed) {
		return []string{path}
	}
	entries, _ := os.ReadDir(path) // What cannot be listed stays closed.
	for _, entry := range entries {
		if entry.IsDir() || entry.Type().IsRegular() { // A link counts as its target does.
			open = append(open, allBut(filepath.Join(path, entry.Name()), closed)...)
		}
	}
	return open
}

// restrictAndRun is the helper of landlockAlone. It becomes the shell.
func restrictAndRun(args []string) (status int, err error) {
	var o partialOrders
	if err := readOrders(args[0], &o); err != nil {
		return notRun, err
	}
	// Tools list the folders above their project, so names can be seen everywhere.
	rules := []landlock.Rule{deviceRule(), landlock.PathAccess(access.AccessFSReadDir, "/")}
	for _, path := range o.Readable {
		if isFolder(path) {
			rules = append(rules, landlock.RODirs(path).IgnoreIfMissing())
		} else {
			rules = append(rules, landlock.ROFiles(path).IgnoreIfMissing())
		}
	}
	for _, path := range o.Writable {
		rules = append(rules, writeRule(path))
	}
	// Earlier versions let a program truncate any file.
	if err := cmp.Or(landlock.V3.RestrictPaths(rules...), keepOnlyFileCapabilities()); err != nil {
		return notRun, err
	}
	return notRun, syscall.Exec(o.Args[0], o.Args, os.Environ())
}

// keepOnlyFileCapabilities leaves a container's root what it needs for a workspace that another
// user owns. With the rest, it could read aiserve's environment. Landlock lets no program regain them.
func keepOnlyFileCapabilities() error {
	const kept = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER
	header := &unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held, wanted [2]unix.CapUserData
	if err := unix.Capget(header, &held[0]); err != nil {
		return err
	}
	wanted[0].Permitted, wanted[0].Effective = held[0].Permitted&kept, held[0].Effective&kept
	return unix.Capset(header, &wanted[0])
}
