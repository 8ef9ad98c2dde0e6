package workspace

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// folderRules holds the patterns in force in one folder, outermost first.
type folderRules struct {
	git, private, settings []pattern
	above                  string      // the root's path from the top of its repository
	repository             *repository // the innermost one, or nil
	foldCase               bool        // git ignores letter case in that repository

	closed  error // why all that is in the folder is confidential
	ignored error // why all that is in the folder is withheld unless git tracks it
}

// rulesKey is the same for two sets of rules only if they match the same names.
type rulesKey struct {
	git, private, settings uint64
	above                  string
	closed, ignored        error
}

func (r *folderRules) key() rulesKey {
	return rulesKey{hashOf(r.git), hashOf(r.private), hashOf(r.settings), r.above, r.closed, r.ignored}
}

// withheld gives git's rules last, since a command may read what only they withhold.
func (r *folderRules) withheld(name string, isFolder bool) error {
	if reason := r.confidential(name, isFolder); reason != nil {
		return reason
	}
	if reason := r.excluded(name, isFolder); reason != nil && !r.repository.tracks(name, isFolder) {
		return reason
	}
	return nil
}

func (r *folderRules) confidential(name string, isFolder bool) error {
	switch {
	case r.closed != nil:
		return r.closed
	case secretByKind(name, isFolder):
		return ErrSecret
	case matches(r.private, r.above+name, isFolder) || matches(r.settings, name, isFolder):
		return ErrPrivate
	}
	return nil
}

// excluded applies git's patterns, whether or not name is tracked.
func (r *folderRules) excluded(name string, isFolder bool) error {
	if r.ignored == nil && matches(r.git, r.above+name, isFolder) {
		return ErrGitIgnored
	}
	return r.ignored
}

func (v *View) rulesIn(dir string) *folderRules { return v.rulesOf(dir, true) }

// bringsRules reports whether a folder's item can change the rules there. It allows for a file
// system that ignores letter case.
func bringsRules(name string) bool {
	return name[0] == '.' && (strings.EqualFold(name, gitIgnore) || strings.EqualFold(name, ownIgnore) || strings.EqualFold(name, ".git"))
}

// rulesOf is rulesIn for a caller that may have seen that nothing in the folder brings rules.
func (v *View) rulesOf(dir string, mayHaveOwn bool) *folderRules {
	if known, ok := v.rules.Load(dir); ok {
		return known.(*folderRules)
	}
	var rules folderRules
	if dir == "." {
		rules = v.rulesAboveRoot()
		v.addIgnoreFiles(&rules, v.Root, rules.above)
	} else {
		parent := v.rulesIn(path.Dir(dir))
		rules = *parent
		rules.closed, rules.ignored = parent.confidential(dir, true), parent.excluded(dir, true)
		if mayHaveOwn && rules.closed == nil {
			prefix := rules.above + dir + "/"
			// A clone in an ignored folder stays ignored, but a submodule there is tracked.
			if nested := v.nestedRepository(dir, parent.repository); nested != nil && parent.withheld(dir, true) == nil {
				v.enterRepository(&rules, nested, prefix)
			}
			v.addIgnoreFiles(&rules, v.Abs(dir), prefix)
		}
	}
	v.rules.Store(dir, &rules)
	return &rules
}

// rulesAboveRoot collects what applies before the root's own files: the user's and the
// repository's excludes, and the ignore files between the top of the repository and the root.
func (v *View) rulesAboveRoot() folderRules {
	rules := folderRules{settings: v.private, foldCase: caseBlind}
	if secretPath(filepath.ToSlash(v.Root) + "/_") {
		rules.closed = ErrSecret
	}
	r := v.repository()
	if r == nil {
		return rules
	}
	v.enterRepository(&rules, r, "")
	if between, _ := Relative(r.top, v.Root); between != "." {
		for part := range strings.SplitSeq(between, "/") {
			v.addIgnoreFiles(&rules, filepath.Join(r.top, rules.above), rules.above)
			if matches(rules.private, rules.above+part, true) {
				rules.closed = ErrPrivate
			}
			if matches(rules.git, rules.above+part, true) {
				if len(r.tracked()) == 0 {
					rules.git = nil // the user opened an ignored folder as a project of its own
				} else {
					rules.ignored = cmp.Or(rules.ignored, ErrGitIgnored)
				}
			}
			rules.above += part + "/"
		}
	}
	return rules
}

// enterRepository adds a repository's excludes. The patterns of a repository around it stay in
// force for the names that its own do not decide.
func (v *View) enterRepository(rules *folderRules, r *repository, prefix string) {
	config, err := r.ignoreConfig(v.home)
	rules.repository, rules.foldCase, rules.ignored = r, config.foldCase, nil
	if err != nil {
		rules.ignored = v.refuseIgnoreFile("git's configuration", err, ErrGitIgnored)
	}
	for _, file := range config.excludeFiles {
		v.addGitPatterns(rules, file, prefix)
	}
}

// addIgnoreFiles adds the lists of a folder, whose path from the top of the repository is prefix.
func (v *View) addIgnoreFiles(rules *folderRules, dir, prefix string) {
	v.addGitPatterns(rules, filepath.Join(dir, gitIgnore), prefix)
	file := filepath.Join(dir, ownIgnore)
	patterns, err := readOwnPatterns(file, prefix)
	if err != nil {
		rules.closed = cmp.Or(rules.closed, v.refuseIgnoreFile(file, err, ErrPrivate))
	}
	rules.private = append(slices.Clip(rules.private), patterns...)
}

func (v *View) addGitPatterns(rules *folderRules, file, prefix string) {
	if rules.ignored != nil { // no pattern can take back what is in an ignored folder
		return
	}
	patterns, err := readGitPatterns(file, prefix, rules.foldCase)
	if err != nil {
		rules.ignored = v.refuseIgnoreFile(file, err, ErrGitIgnored)
	}
	rules.git = append(slices.Clip(rules.git), patterns...)
}
