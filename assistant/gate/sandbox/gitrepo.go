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

// repository is one git object store, with those of its work trees that a command can reach.
type repository struct {
	dir       string // git's common folder, usually .git
	worktrees []worktree
}

type worktree struct {
	top    string // the folder that holds .git
	gitDir string // holds its index, and differs from the common folder in a linked work tree
}

// repositories finds the repositories in and around the workspace. A command can write a .git
// file that points anywhere, so one that is out of sight counts only if it really is the work tree's.
func (p Policy) repositories(visible func(path string) bool) (found []*repository) {
	if p.view == nil {
		return nil
	}
	above := p.worktreesAbove()
	for _, top := range slices.Concat(above, p.worktrees) {
		tree := worktree{top: top, gitDir: gitDirOf(top)}
		dir := tree.commonDir()
		if !exists(filepath.Join(tree.gitDir, "HEAD")) || !isFolder(filepath.Join(dir, "objects")) {
			continue
		}
		holdsRoot := top == p.Root || len(above) > 0 && top == above[0] && !slices.Contains(p.worktrees, p.Root)
		// A submodule's repository lies inside its parent's.
		inParent := slices.ContainsFunc(above, func(parent string) bool { return holdsRoot && within(filepath.Join(parent, ".git"), dir) }) ||
			slices.ContainsFunc(found, func(parent *repository) bool { return within(parent.dir, dir) })
		if !visible(dir) && !inParent && !tree.isLinked() {
			continue
		}
		i := slices.IndexFunc(found, func(known *repository) bool { return known.dir == dir })
		if i < 0 {
			i, found = len(found), append(found, &repository{dir: dir})
		}
		found[i].worktrees = append(found[i].worktrees, tree)
	}
	return found
}

// worktreesAbove lists the work trees that the root is a subfolder of, innermost first.
func (p Policy) worktreesAbove() (tops []string) {
	for dir := filepath.Dir(p.Root); dir != p.home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".git")) {
			tops = append(tops, dir)
		}
	}
	return tops
}

func gitDirOf(top string) string {
	dotGit := filepath.Join(top, ".git")
	if isFolder(dotGit) {
		return workspace.RealPath(dotGit)
	}
	return pathIn(dotGit)
}

// commonDir follows the commondir file of a linked work tree.
func (w worktree) commonDir() string {
	if dir := pathIn(filepath.Join(w.gitDir, "commondir")); dir != "" && filepath.Dir(w.gitDir) == filepath.Join(dir, "worktrees") {
		return dir
	}
	return w.gitDir
}

// isLinked reports whether the repository itself names this folder as a work tree.
func (w worktree) isLinked() bool {
	return pathIn(filepath.Join(w.gitDir, "gitdir")) == filepath.Join(w.top, ".git")
}

// filesAbove lists what git needs of the part of a work tree that is above root. Without the
// ignore files, git clean would delete what they protect.
func (w worktree) filesAbove(root string) []string {
	files := []string{filepath.Join(w.top, ".git")}
	for dir := filepath.Dir(root); within(w.top, dir); dir = filepath.Dir(dir) {
		files = append(files, filepath.Join(dir, ".gitignore"), filepath.Join(dir, ".gitattributes"))
	}
	return slices.DeleteFunc(files, func(file string) bool { return !isPlain(file, 0) })
}

// pathIn reads one of git's files that hold a path. It returns "" if there is none.
func pathIn(file string) string {
	text, _ := workspace.ReadText(file)
	path := strings.TrimSpace(strings.TrimPrefix(text, "gitdir:"))
	if path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	return workspace.RealPath(path)
}

// gitCommand prepares a git that runs outside the sandbox. A command may have written the
// repository's config, so git is kept from every program that a config can name.
func gitCommand(ctx context.Context, gitDir string, args ...string) *exec.Cmd {
	options := []string{"--git-dir", gitDir, "--no-replace-objects", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}
	command := exec.CommandContext(ctx, "git", append(options, args...)...)
	command.Dir = gitDir
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	command.Env = append(command.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	return command
}

// gitOutput runs a command from gitCommand with some input.
func gitOutput(command *exec.Cmd, input string) (string, error) {
	command.Stdin = strings.NewReader(input)
	output, err := command.Output()
	return string(output), gitFailure(err)
}

// gitFailure leaves out git's own words, which may quote a file that is out of the command's sight.
func gitFailure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("git failed with %w (try `git fsck` outside the sandbox)", err)
}
