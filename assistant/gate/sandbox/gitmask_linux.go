package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// gitMask is a repository as a command sees it: the real one, read-only, with a few files replaced.
//
//   - Replace refs (see git-replace(1)) put a placeholder in the place of each withheld blob.
//   - The index marks hidden files skip-worktree, so that they do not look changed.
//   - The config stops the commands that copy objects without regard to replace refs.
//
// In a large repository the files are written when the command first opens one, so a command without git pays little.
type gitMask struct {
	repo *repository
	dir  string // holds the replacements, and serves as a repository for making the placeholders
	lazy lazyFiles
}

// unmaskedConfig is no valid config, so git stops if the mask could not be made.
const unmaskedConfig = "(aiserve has not yet found the withheld files of this repository)\n"

// maskedConfig has values that are invalid on purpose. Only clone, fetch, bundle and their like
// read those keys, and they fail with the value as their message.
const maskedConfig = `
[core]
	useReplaceRefs = true
[uploadpack]
	allowFilter = this repository holds withheld files, so the sandbox does not let it be copied
[pack]
	window = this repository holds withheld files, so the sandbox does not let it be copied
`

// sparseConfig keeps a sparse checkout from clearing the skip-worktree marks of the stand-ins.
const sparseConfig = "\n[sparse]\n\texpectFilesOutsideOfPatterns = true\n"

// mountGit masks every repository that the command can reach.
func mountGit(ctx context.Context, j *invocation, table mountTable) error {
	repos := j.Policy.repositories(table.visible)
	eager := masksEagerly(j, repos)
	if !eager {
		j.reporters = append(j.reporters, func(result *Result) { reportRefusedOpen(j, result) })
	}
	for i, repo := range repos {
		mask := &gitMask{repo: repo, dir: filepath.Join(j.temp, fmt.Sprint("git", i)), lazy: lazyFiles{eager: eager}}
		if err := mask.mount(table); err != nil {
			mask.lazy.release()
			return err
		}
		inSight := map[string]bool{} // the table is still growing when the mask is made
		for _, tree := range repo.worktrees {
			inSight[tree.top] = table.visible(tree.top)
			if !inSight[tree.top] {
				for _, file := range tree.filesAbove(j.Policy.Root) {
					table.expose(file, false)
				}
			}
		}
		stop := mask.lazy.fillOnDemand(ctx, func(ctx context.Context) error {
			withheld, err := j.Policy.withheldIn(ctx, repo, func(top string) bool { return inSight[top] })
			if err != nil {
				return err
			}
			return mask.fill(ctx, withheld)
		})
		j.cleanups = append(j.cleanups, func() { _ = stop() }) // the reporter gives the error
		j.reporters = append(j.reporters, func(result *Result) {
			if err := stop(); errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
				result.Notes = append(result.Notes, fmt.Sprintf("The history in %s is still being searched for withheld files. Git will work there when that is done.", repo.dir))
			} else if err != nil {
				result.Notes = append(result.Notes, fmt.Sprintf("Git cannot use %s, because the search for its withheld files failed: %v.", repo.dir, err))
			}
		})
	}
	if len(repos) == 0 {
		return nil
	}
	j.setenv("GIT_DISCOVERY_ACROSS_FILESYSTEM", "1") // the root is a mount of its own
	return mountGitWrapper(j, table)
}

func (m *gitMask) own(name string) string  { return filepath.Join(m.dir, name) }
func (m *gitMask) real(name string) string { return filepath.Join(m.repo.dir, name) }

// indexOf names the replacement for a work tree's index.
func (m *gitMask) indexOf(tree worktree) string {
	return fmt.Sprint("index", slices.Index(m.repo.worktrees, tree))
}

func (m *gitMask) usesReftable() bool { return isFolder(m.real("reftable")) }

func (m *gitMask) mount(table mountTable) error {
	if err := os.MkdirAll(m.own("objects"), 0o700); err != nil {
		return err
	}
	if err := mirror(table, m.repo.dir); err != nil {
		return err
	}
	// A submodule that is checked out gets a mask of its own. The others stay out of sight.
	for _, dir := range append([]string{m.repo.dir}, m.linkedGitDirs()...) {
		if modules := filepath.Join(dir, "modules"); isFolder(modules) {
			table.add(mount{To: modules})
		}
	}
	replacements := map[string]string{"config": m.real("config")}
	if m.usesReftable() {
		if err := os.Mkdir(m.own("reftable"), 0o700); err != nil {
			return err
		}
		table.add(mount{From: m.own("reftable"), To: m.real("reftable")})
	} else {
		replacements["packed-refs"] = m.real("packed-refs")
	}
	// Without these folders git finds no placeholder, and fails where it would show one.
	if isPlain(m.real("objects"), fs.ModeDir) && isPlain(m.real("objects/info"), fs.ModeDir) {
		if err := mirror(table, m.real("objects/info")); err != nil {
			return err
		}
		table.add(mount{From: m.own("objects"), To: m.real("objects/info/withheld")})
		replacements["alternates"] = m.real("objects/info/alternates")
	}
	for _, tree := range m.repo.worktrees {
		if index := filepath.Join(tree.gitDir, "index"); isPlain(index, 0) {
			replacements[m.indexOf(tree)] = index
		}
	}
	for name, target := range replacements {
		if err := m.lazy.create(m.own(name+".lazy"), unmaskedConfig); err != nil {
			return err
		}
		table.add(mount{From: m.own(name + ".lazy"), To: target})
	}
	return nil
}

func (m *gitMask) linkedGitDirs() (dirs []string) {
	for _, tree := range m.repo.worktrees {
		if tree.gitDir != m.repo.dir {
			dirs = append(dirs, tree.gitDir)
		}
	}
	return dirs
}

// mirror covers a folder and mounts its entries again, so that others can be added beside them.
func mirror(table mountTable, dir string) error {
	entries, err := os.ReadDir(dir)
	table.add(mount{To: dir})
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if link, err := os.Readlink(path); err == nil {
			table.add(mount{Link: link, To: path})
		} else if entry.IsDir() || entry.Type().IsRegular() {
			table.add(mount{From: path, To: path, Optional: true}) // the user's own git may be at work
		}
	}
	return err
}

// fill writes the replacements. The config comes last, since git does nothing without it.
func (m *gitMask) fill(ctx context.Context, withheld withheldInGit) error {
	for _, tree := range m.repo.worktrees {
		if err := m.fillIndex(ctx, tree, withheld.skipped[tree]); err != nil {
			return err
		}
	}
	if err := m.fillRefs(ctx, withheld.blobs); err != nil {
		return err
	}
	if len(withheld.blobs) == 0 {
		return cmp.Or(m.extend("alternates", "objects/info/alternates", ""), m.extend("config", "config", sparseConfig))
	}
	if err := m.extend("alternates", "objects/info/alternates", "\ninfo/withheld\n"); err != nil {
		return err
	}
	return m.extend("config", "config", sparseConfig+maskedConfig)
}

// read returns a file of the real repository, or nothing if it is missing. It follows no link
// that leads out of the repository, since a command may have made the link.
func (m *gitMask) read(name string) ([]byte, error) {
	root, err := os.OpenRoot(m.repo.dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	info, err := root.Stat(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil, nil
	}
	return root.ReadFile(name)
}

// extend fills a replacement, if it is mounted, with a real file and some more text.
func (m *gitMask) extend(replacement, name, more string) error {
	if m.lazy.files[m.own(replacement+".lazy")] == nil {
		return nil
	}
	content, err := m.read(name)
	if err != nil {
		return err
	}
	return m.lazy.write(m.own(replacement+".lazy"), append(content, more...))
}

func (m *gitMask) fillIndex(ctx context.Context, tree worktree, skipped []string) error {
	draft, replacement := m.own(m.indexOf(tree)), m.own(m.indexOf(tree)+".lazy")
	if m.lazy.files[replacement] == nil {
		return nil
	}
	name, _ := filepath.Rel(m.repo.dir, filepath.Join(tree.gitDir, "index")) // both are absolute
	info, err := os.Stat(m.real(name))
	if err != nil {
		return err
	}
	index, err := m.read(name)
	if err == nil && len(skipped) > 0 {
		index, err = markSkipped(ctx, tree, draft, index, skipped)
	}
	if err != nil {
		return err
	}
	// Git rereads the files that are as new as the index, so the index must keep its age.
	return cmp.Or(m.lazy.write(replacement, index), os.Chtimes(replacement, info.ModTime(), info.ModTime()))
}

var markedIndexes indexMemo[[]byte]

// markSkipped returns an index in which some paths are marked skip-worktree. It works in the file draft.
func markSkipped(ctx context.Context, tree worktree, draft string, index []byte, paths []string) ([]byte, error) {
	if marked, found := markedIndexes.get(tree, index, paths); found {
		return marked, nil
	}
	// With an empty work tree, git has no file to run a filter on.
	empty := draft + ".tree"
	if err := cmp.Or(os.WriteFile(draft, index, 0o600), os.Mkdir(empty, 0o700)); err != nil {
		return nil, err
	}
	command := gitCommand(ctx, tree.gitDir, "--work-tree", empty, "-c", "core.splitIndex=false", "-c", "index.sparse=false",
		"update-index", "--no-split-index", "--skip-worktree", "-z", "--stdin")
	command.Env = append(command.Env, "GIT_INDEX_FILE="+draft)
	if _, err := gitOutput(command, strings.Join(paths, "\x00")+"\x00"); err != nil {
		return nil, err
	}
	marked, err := os.ReadFile(draft)
	if err == nil {
		markedIndexes.put(tree, index, paths, marked)
	}
	return marked, err
}
