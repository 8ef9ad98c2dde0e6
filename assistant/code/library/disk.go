package library

import (
	"io/fs"
	"iter"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"aiserve/assistant/workspace"
)

// This file looks at the disk in order to find libraries. Nothing that it reads is sent to a model.

// readManifest returns a manifest's text, or "". Lock files are often ignored by git, so only
// the private ones are passed over. A link is not followed.
func (s *Set) readManifest(file string) string {
	return memo(s, "manifest", file, func() string {
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
			return ""
		}
		if name, inside := workspace.Relative(s.view.Root, file); inside && s.view.Confidential(name, false) {
			return ""
		}
		text, _ := workspace.ReadText(file) // one that cannot be read names no library
		return text
	})
}

// projectFolders lists the root, and the folders in it that hold a manifest of one of these names.
func (s *Set) projectFolders(bases ...string) []string {
	const maxFolders = 200
	folders := []string{s.view.Root}
	for _, base := range bases {
		for _, name := range s.manifests(base) {
			if dir := s.folderOf(name); len(folders) < maxFolders && !slices.Contains(folders, dir) {
				folders = append(folders, dir)
			}
		}
	}
	return folders
}

// nearest returns dir, or the nearest folder above it, that holds one of the names. It may return "".
func (s *Set) nearest(dir string, names ...string) string {
	return memo(s, "nearest "+strings.Join(names, " "), dir, func() string {
		for dir := range upwards(dir) {
			if slices.ContainsFunc(names, func(name string) bool { return exists(filepath.Join(dir, name)) }) {
				return dir
			}
		}
		return ""
	})
}

// upwards yields dir, and then each folder above it.
func upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := dir; yield(at) && at != filepath.Dir(at); {
			at = filepath.Dir(at)
		}
	}
}

// variable returns an environment variable that holds an absolute path, or "".
func (s *Set) variable(name string) string {
	if value := s.view.Libraries.Getenv(name); filepath.IsAbs(value) {
		return value
	}
	return ""
}

// searchPath lists the absolute folders in a variable such as PATH.
func (s *Set) searchPath(name string) []string {
	return slices.DeleteFunc(filepath.SplitList(s.view.Libraries.Getenv(name)), func(dir string) bool { return !filepath.IsAbs(dir) })
}

// installation returns the folder whose bin folder holds the first program of this name on the PATH, or "".
func (s *Set) installation(program string) string {
	for _, dir := range s.searchPath("PATH") {
		for _, name := range []string{program, program + ".exe"} {
			if file := filepath.Join(dir, name); exists(file) {
				return filepath.Dir(filepath.Dir(workspace.RealPath(file)))
			}
		}
	}
	return ""
}

// accountHome is the home folder that the system has on record for the user.
var accountHome = sync.OnceValue(func() string {
	if account, err := user.Current(); err == nil {
		return account.HomeDir
	}
	return ""
})

// toolFolders lists the places where a tool may keep its files: the folder that its variable names,
// or else its usual folder at home. An editor that runs in a sandbox has a HOME of its own, so
// the account's home folder is tried too.
func (s *Set) toolFolders(variable, atHome string) []string {
	if dir := s.variable(variable); dir != "" {
		return []string{dir}
	}
	folders := []string{filepath.Join(s.view.Home(), atHome)}
	if home := accountHome(); home != "" && home != s.view.Home() {
		folders = append(folders, filepath.Join(home, atHome))
	}
	return folders
}

// resolvePath is a path as a manifest in dir means it.
func resolvePath(dir, written string) string {
	if filepath.IsAbs(written) {
		return filepath.Clean(written)
	}
	return filepath.Join(dir, filepath.FromSlash(written))
}

// isBaseName reports whether text from a manifest can stand in a path without leading elsewhere.
func isBaseName(text string) bool {
	return text != "" && text[0] != '.' && !strings.ContainsAny(text, `/\:*?[`)
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// readDir lists a folder. One that cannot be listed is taken to be empty.
func readDir(dir string) []fs.DirEntry {
	entries, _ := os.ReadDir(dir)
	return entries
}

// glob lists the paths under dir that match a pattern, in order. dir itself is no pattern.
func glob(dir, pattern string) []string {
	if dir == "" {
		return nil
	}
	matches, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are well formed
	for i, match := range matches {
		matches[i] = filepath.Join(dir, match)
	}
	return matches
}
