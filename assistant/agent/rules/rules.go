// Package rules finds what a repository tells assistants: AGENTS.md, the files that other
// assistants read in its place, and skills. It reads through the privacy rules, and masks nothing.
package rules

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/workspace"
)

// Rule is one file of instructions.
type Rule struct {
	Name        string // its path from the workspace's root, which starts with ../ above the root
	Path        string // absolute
	Text        string
	Description string
	Globs       []string // the files that it is for, from its folder
	Use         Use

	folder string // absolute; the rule is for the files under it
	place  string // that folder, from the workspace's root
}

// Use says when the model gets a rule.
type Use int

// The uses of a rule.
const (
	InFolder  Use = iota // with any file of its folder, and so always if that folder holds the root
	ByGlob               // with a file that its globs match
	OnRequest            // the model gets its description, and reads the file if that fits the task
	Manual               // only if the user names the file
)

// Set is the rules of one workspace. It reads each folder once, when a file in it is first asked about.
type Set struct {
	Notices []string // about the files that were passed over so far

	view     *workspace.View
	outer    []Rule            // from the repository's top down to the root
	byFolder map[string][]Rule // below the root
}

// Load reads the rules from the top of the repository down to the view's root. open gives a view
// of that top, if it lies above the root.
func Load(view *workspace.View, open func(top string) (*workspace.View, error)) *Set {
	s := &Set{view: view, byFolder: map[string][]Rule{}}
	if view.Root == "" {
		return s
	}
	if top := view.RepositoryTop(); top != view.Root {
		s.loadAbove(top, open)
	}
	root := s.folderAt(view, view.Root)
	s.outer = distinct(slices.Concat(s.outer, root.rules(), root.skills()))
	return s
}

func (s *Set) loadAbove(top string, open func(top string) (*workspace.View, error)) {
	view, err := open(top)
	if err != nil {
		s.Notices = append(s.Notices, fmt.Sprintf("The rules of the repository around this workspace were not sent: %v.", err))
		return
	}
	for _, dir := range slices.Concat([]string{top}, foldersBetween(top, s.view.Root)) {
		s.outer = append(s.outer, s.folderAt(view, dir).rules()...)
	}
	// The model's tools cannot read above the root.
	s.outer = slices.DeleteFunc(s.outer, func(rule Rule) bool { return rule.Use == OnRequest })
}

// Outer returns the rules of one use that the root and the folders above it hold, outermost first.
func (s *Set) Outer(use Use) []Rule {
	return slices.DeleteFunc(slices.Clone(s.outer), func(rule Rule) bool { return rule.Use != use })
}

// For returns the rules that hold for some of the workspace's files, outermost first.
func (s *Set) For(names []string) []Rule {
	var paths []string
	candidates := slices.Clone(s.outer)
	for _, name := range names {
		if !filepath.IsLocal(filepath.FromSlash(name)) || s.view.Withheld(name, false) != nil {
			continue // A library's rules are not the user's.
		}
		paths = append(paths, s.view.Abs(name))
		for _, dir := range foldersBetween(s.view.Root, s.view.Abs(name)) {
			if _, known := s.byFolder[dir]; !known {
				s.byFolder[dir] = s.folderAt(s.view, dir).rules()
			}
			candidates = append(candidates, s.byFolder[dir]...)
		}
	}
	return distinct(slices.DeleteFunc(candidates, func(rule Rule) bool { return !slices.ContainsFunc(paths, rule.covers) }))
}

// Scope names the files that the rule is for.
func (r Rule) Scope() string {
	files := "files"
	if r.Use == ByGlob {
		files = strings.Join(r.Globs, ", ")
	}
	if r.place == "." {
		return files + " in this workspace"
	}
	return files + " in " + r.place + "/"
}

func (r Rule) covers(path string) bool {
	name, inside := workspace.Relative(r.folder, path)
	return inside && (r.Use == InFolder || r.Use == ByGlob && matchesAny(r.Globs, name))
}

// foldersBetween lists the folders that lie below top and above path, outermost first.
func foldersBetween(top, path string) (folders []string) {
	name, _ := workspace.Relative(top, path)
	parts := strings.Split(name, "/")
	for _, part := range parts[:len(parts)-1] {
		top = filepath.Join(top, part)
		folders = append(folders, top)
	}
	return folders
}

// distinct drops repeats, since many repositories link or copy one file to each assistant's name.
func distinct(all []Rule) (kept []Rule) {
	for _, rule := range all {
		if !slices.ContainsFunc(kept, func(first Rule) bool {
			return first.Text == rule.Text && first.folder == rule.folder && first.Use == rule.Use &&
				first.Description == rule.Description && slices.Equal(first.Globs, rule.Globs)
		}) {
			kept = append(kept, rule)
		}
	}
	return kept
}
