package sandbox

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/workspace"
)

func backends() []backend { return []backend{landlocked, bubblewrap} }

func partialBackends() []backend { return []backend{landlockAlone} }

// mount lays From over To, or makes To a symbolic link. With neither From nor Link it is a
// cover: a read-only folder that holds only the mounts inside it.
type mount struct {
	From, Link, To string
	Writable       bool
	Optional       bool // it is left out if From has gone
	Unsaved        bool // From is a writable copy of a buffer
}

func (m mount) isCover() bool { return m.From == "" && m.Link == "" }

// mountTable holds mounts by their targets. A later mount replaces an earlier one.
type mountTable map[string]mount

func (t mountTable) add(m mount) { t[m.To] = m }

// above returns the innermost mount that path lies inside.
func (t mountTable) above(path string) mount {
	for dir := filepath.Dir(path); dir != "/" && dir != "."; dir = filepath.Dir(dir) {
		if m, found := t[dir]; found {
			return m
		}
	}
	return mount{From: "/", To: "/"}
}

// visible reports whether the real path shows through the mounts.
func (t mountTable) visible(path string) bool {
	m, found := t[path]
	if !found {
		m = t.above(path)
	}
	return m.From == m.To || m.From != "" && m.From == workspace.RealPath(m.To)
}

// expose brings a real file or folder into sight.
func (t mountTable) expose(path string, writable bool) {
	target := workspace.RealPath(path)
	if t.visible(filepath.Dir(path)) { // the links on the way are in sight, so the mount goes where they lead
		outer := t.above(path)
		path = target
		if name, inside := workspace.Relative(outer.From, target); inside {
			path = filepath.Join(outer.To, name)
		}
	}
	t.add(mount{From: target, To: path, Writable: writable})
}

// mountsFor turns a command's policy into mounts, outermost first.
func mountsFor(ctx context.Context, j *invocation) ([]mount, error) {
	table := mountTable{}
	for _, step := range []func(context.Context, *invocation, mountTable) error{mountFolders, mountCaches, mountUnsaved, mountGit, mountStandIns} {
		if err := step(ctx, j, table); err != nil {
			return nil, err
		}
	}
	j.setenv("TMPDIR", "/tmp")
	return slices.SortedFunc(maps.Values(table), func(a, b mount) int { return strings.Compare(a.To, b.To) }), nil
}

// mountFolders covers what a command must not see, and brings the exceptions back.
func mountFolders(_ context.Context, j *invocation, table mountTable) error {
	policy := j.Policy
	for _, dir := range existing(append([]string{"/run"}, policy.Covered...)) {
		if dir != "/" {
			table.add(mount{To: workspace.RealPath(dir)})
		}
	}
	for _, dir := range slices.Concat(existing(temporaryFolders), policy.Private) {
		if err := mountScratch(j, table, dir); err != nil {
			return err
		}
	}
	resolver, _ := filepath.EvalSymlinks("/etc/resolv.conf") // it often leads into /run
	for _, path := range existing(append([]string{resolver}, policy.Readable...)) {
		table.expose(path, false)
	}
	for _, path := range existing(policy.Writable) {
		table.expose(path, true)
	}
	for _, path := range existing(policy.Frozen) {
		if table.visible(path) { // a link with a frozen name must not uncover its target
			table.expose(path, false)
		}
	}
	return nil
}

// mountCaches makes the caches writable. A missing cache is made for real only in a folder
// that is in sight, so that the home folder gains nothing for tools that the user does not have.
func mountCaches(_ context.Context, j *invocation, table mountTable) error {
	for _, dir := range j.Policy.Caches {
		switch {
		case exists(dir):
			table.expose(dir, true)
		case table.above(dir).Writable: // the tool can make it
		case table.visible(dir):
			if os.MkdirAll(dir, 0o755) == nil {
				table.expose(dir, true)
			}
		case !strings.Contains(dir, "/Library/"): // that is for macOS
			if err := mountScratch(j, table, dir); err != nil {
				return err
			}
		}
	}
	return nil
}
