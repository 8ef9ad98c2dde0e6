package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// repository is the git repository that holds the root, or one that is nested below the root.
type repository struct {
	top    string // the work tree
	gitDir string
	dir    string      // the part of the work tree that is in the workspace
	prefix string      // dir's path from the root, with a final slash, or ""
	outer  *repository // the one that it is nested in, if any

	tracked func() trackedFiles // asks git at most once
}

// repository returns the repository that holds the root, or nil.
func (v *View) repository() *repository {
	top := nearest(v.Root, v.home, []string{".git"})
	if top == "" {
		return nil
	}
	return openRepository(top, v.Root, "", nil)
}

// nestedRepository returns the repository whose work tree is the folder dir, or nil.
func (v *View) nestedRepository(dir string, outer *repository) *repository {
	top := v.Abs(dir)
	if _, err := os.Lstat(filepath.Join(top, ".git")); err != nil {
		return nil
	}
	return openRepository(top, top, dir+"/", outer)
}

func openRepository(top, dir, prefix string, outer *repository) *repository {
	r := &repository{top: top, gitDir: filepath.Join(top, ".git"), dir: dir, prefix: prefix, outer: outer}
	if link, err := ReadText(r.gitDir); err == nil { // it is a file in a linked work tree or a submodule
		r.gitDir = under(top, strings.TrimSpace(strings.TrimPrefix(link, "gitdir:")))
	}
	r.tracked = sync.OnceValue(r.loadTracked)
	return r
}

// commonDir returns the folder that a linked work tree shares with the others.
func (r *repository) commonDir() string {
	if common, err := ReadText(filepath.Join(r.gitDir, "commondir")); err == nil {
		return under(r.gitDir, strings.TrimSpace(common))
	}
	return r.gitDir
}

// nameOf turns a path from the top of the work tree into one from the root. It returns a path
// that lies outside the root as it is.
func (r *repository) nameOf(fromTop string) (name string, inside bool) {
	if r.dir == r.top {
		return r.prefix + fromTop, true
	}
	above, _ := Relative(r.top, r.dir)
	return strings.CutPrefix(fromTop, above+"/")
}

// Branch returns the checked-out branch, or "".
func (v *View) Branch() string {
	r := v.repository()
	if r == nil {
		return ""
	}
	head, _ := ReadText(filepath.Join(r.gitDir, "HEAD"))
	_, branch, _ := strings.Cut(strings.TrimSpace(head), "ref: refs/heads/")
	return branch
}

// GitStamp changes on every checkout, commit and staging. It is "" outside a repository.
func (v *View) GitStamp() string {
	r := v.repository()
	if r == nil {
		return ""
	}
	return stampOf(filepath.Join(r.gitDir, "HEAD"), filepath.Join(r.gitDir, "index"))
}

func stampOf(paths ...string) (stamp string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamp += fmt.Sprint(info.ModTime().UnixNano(), info.Size(), " ")
		}
	}
	return stamp
}

// under resolves a path that may be relative to dir.
func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
