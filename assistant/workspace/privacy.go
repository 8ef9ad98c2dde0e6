package workspace

import (
	"errors"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// The reasons for which a file is never read.
var (
	ErrSecret     = errors.New("files of its kind hold secrets")
	ErrGitIgnored = errors.New("git ignores it")
	ErrPrivate    = errors.New("it is listed in .aiserveignore or the ignore setting")
)

// folderRules holds the patterns in force in one folder, outermost first.
type folderRules struct {
	git, private, settings []pattern
	above                  string // the root's path from the top of its repository
	closed                 error  // why the whole folder is withheld
}

// Withheld returns why name must not be read, or nil.
func (v *View) Withheld(name string, isFolder bool) error {
	if name == "." {
		return v.rulesIn(name).closed
	}
	return v.rulesIn(path.Dir(name)).withheld(name, isFolder)
}

// Confidential reports whether name is secret or private, whatever git says of it.
func (v *View) Confidential(name string, isFolder bool) bool {
	return confidential(v.Withheld(name, isFolder))
}

// Confidential reports the same of an entry.
func (e Entry) Confidential() bool { return confidential(e.Withheld) }

func confidential(reason error) bool { return reason != nil && !errors.Is(reason, ErrGitIgnored) }

// WithheldURI checks a document by the name in its URI, which may be a link's.
func (v *View) WithheldURI(documentURI string) error {
	spelled := PathOf(documentURI)
	if spelled == "" {
		spelled, _, _ = strings.Cut(documentURI[strings.IndexByte(documentURI, ':')+1:], "?")
	} else if name, inside := Relative(v.Root, filepath.Join(RealPath(filepath.Dir(spelled)), filepath.Base(spelled))); inside {
		return v.Withheld(name, false)
	}
	if secretPath(filepath.ToSlash(spelled)) {
		return ErrSecret
	}
	return nil
}

// withheld gives git's rules last, since a command may read what only they withhold.
func (r *folderRules) withheld(name string, isFolder bool) error {
	switch {
	case confidential(r.closed):
		return r.closed
	case secretByKind(name, isFolder):
		return ErrSecret
	case matches(r.private, r.above+name, isFolder) || matches(r.settings, name, isFolder):
		return ErrPrivate
	case r.closed != nil || matches(r.git, r.above+name, isFolder):
		return ErrGitIgnored
	}
	return nil
}

func (v *View) rulesIn(dir string) *folderRules { return v.rulesOf(dir, true) }

// rulesOf is rulesIn for a caller that may have seen that the folder has no ignore file.
func (v *View) rulesOf(dir string, mayHaveOwn bool) *folderRules {
	if known, ok := v.folders.Load(dir); ok {
		return known.(*folderRules)
	}
	var rules folderRules
	if dir == "." {
		rules = v.rulesAboveRoot()
		rules.read(v.Root, rules.above)
	} else {
		rules = *v.rulesIn(path.Dir(dir))
		if rules.closed = rules.withheld(dir, true); mayHaveOwn && !confidential(rules.closed) {
			rules.read(v.Abs(dir), rules.above+dir+"/")
		}
	}
	v.folders.Store(dir, &rules)
	return &rules
}

// rulesAboveRoot collects what applies before the root's own files: the user's and the
// repository's excludes, and the ignore files between the top of the repository and the root.
func (v *View) rulesAboveRoot() folderRules {
	rules := folderRules{settings: v.private}
	if secretPath(filepath.ToSlash(v.Root) + "/_") {
		rules.closed = ErrSecret
	}
	top := nearest(v.Root, v.home, []string{".git"})
	if top == "" {
		return rules
	}
	for _, file := range v.excludeFiles(top) {
		rules.git = append(rules.git, readPatterns(file, "", caseBlind)...)
	}
	if between, _ := Relative(top, v.Root); between != "." {
		for part := range strings.SplitSeq(between, "/") {
			rules.read(filepath.Join(top, rules.above), rules.above)
			if matches(rules.private, rules.above+part, true) {
				rules.closed = ErrPrivate
			}
			if rules.above += part + "/"; matches(rules.git, strings.TrimSuffix(rules.above, "/"), true) {
				rules.git = nil // the user opened an ignored folder as a project of its own
			}
		}
	}
	return rules
}

// caseBlind is whether git, by default, ignores letter case here.
var caseBlind = runtime.GOOS == "darwin" || runtime.GOOS == "windows"

const gitIgnore, ownIgnore = ".gitignore", ".aiserveignore"

// isIgnoreFile allows for a file system that ignores letter case.
func isIgnoreFile(name string) bool {
	return name[0] == '.' && (strings.EqualFold(name, gitIgnore) || strings.EqualFold(name, ownIgnore))
}

// read adds the ignore files of a folder, whose path from the top of the repository is prefix.
func (r *folderRules) read(dir, prefix string) {
	r.git = append(slices.Clip(r.git), readPatterns(filepath.Join(dir, gitIgnore), prefix, caseBlind)...)
	r.private = append(slices.Clip(r.private), readPatterns(filepath.Join(dir, ownIgnore), prefix, true)...)
}

func readPatterns(file, prefix string, foldCase bool) []pattern {
	text, _ := ReadText(file) // most folders have no such file
	return parsePatterns(text, prefix, foldCase)
}
