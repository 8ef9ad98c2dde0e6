package rules

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/support/frontmatter"
	"aiserve/assistant/workspace"
)

// SkillFolders hold a folder for each skill, with a SkillFile in it.
var SkillFolders = []string{".aiserve/skills", ".agents/skills", ".claude/skills", ".github/skills"}

// The conventional names.
const (
	AgentsFile = "AGENTS.md"
	SkillFile  = "SKILL.md"
)

// maxEntries is the most entries that are looked at in a folder of rules or skills.
const maxEntries = 100

// folder reads the rules that one folder holds.
type folder struct {
	set     *Set
	view    *workspace.View // its root is at or above dir
	dir     string
	listing workspace.Listing
}

func (s *Set) folderAt(view *workspace.View, dir string) folder {
	return folder{set: s, view: view, dir: dir, listing: workspace.ListingOf(dir)}
}

func (f folder) rules() []Rule {
	main := cmp.Or(f.agentsFile(), f.listing.Find("CLAUDE.md"), f.listing.Find(".claude/CLAUDE.md"))
	return slices.Concat(
		f.read(parsePlain, main, f.listing.Find(".github/copilot-instructions.md")),
		f.read(parseScoped, f.filesIn(".github/instructions", ".instructions.md")...),
		f.read(parseScoped, f.filesIn(".cursor/rules", ".mdc", ".md")...),
	)
}

// agentsFile also finds a file that so far exists only in the editor.
func (f folder) agentsFile() string {
	if path := filepath.Join(f.dir, AgentsFile); f.view.IsFile(f.inView(path)) && f.listing.Find(AgentsFile) == "" {
		return path
	}
	return f.listing.Find(AgentsFile)
}

func (f folder) skills() []Rule {
	var paths []string
	for _, name := range SkillFolders {
		for _, entry := range f.entries(f.listing.Find(name)) {
			paths = append(paths, workspace.ListingOf(f.view.Abs(entry.Path)).Find(SkillFile))
		}
	}
	return f.read(parseSkill, paths...)
}

// filesIn lists the files with one of some endings, in a subfolder and in the folders below that.
func (f folder) filesIn(name string, endings ...string) (paths []string) {
	pending := f.entries(f.listing.Find(name))
	for i := 0; i < len(pending); i++ {
		entry, lower := pending[i], strings.ToLower(pending[i].Name())
		if entry.IsDir() && len(pending) < maxEntries {
			pending = append(pending, f.entries(f.view.Abs(entry.Path))...)
		} else if lower != "readme.md" && slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(lower, ending) }) {
			paths = append(paths, f.view.Abs(entry.Path))
		}
	}
	return paths
}

// entries lists the folder at path, which may be "".
func (f folder) entries(path string) []workspace.Entry {
	if path == "" || !f.view.IsFolder(f.inView(path)) {
		return nil
	}
	resolved, err := f.view.Resolve(f.inView(path), true)
	var entries []workspace.Entry
	if err == nil {
		entries, err = f.view.Entries(resolved)
	}
	if err != nil {
		f.passOver(path, err)
	}
	if len(entries) > maxEntries {
		f.set.Notices = append(f.set.Notices, fmt.Sprintf("Only the first %d files of %s are used.", maxEntries, f.nameOf(path)))
	}
	return entries[:min(len(entries), maxEntries)]
}

// read parses the files at paths. It skips a path that is "", and a file that says nothing.
func (f folder) read(parse func(text string) (Rule, error), paths ...string) (rules []Rule) {
	for _, path := range paths {
		if path == "" || f.view.IsFolder(f.inView(path)) {
			continue
		}
		var rule Rule
		text, err := f.view.Read(f.inView(path))
		if err == nil {
			rule, err = parse(text)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			f.passOver(path, err)
		} else if rule.Text != "" {
			rule.Name, rule.Path, rule.folder, rule.place = f.nameOf(path), path, f.dir, f.nameOf(f.dir)
			rules = append(rules, rule)
		}
	}
	return rules
}

func (f folder) passOver(path string, reason error) {
	f.set.Notices = append(f.set.Notices, fmt.Sprintf("%s was not sent: %v.", f.nameOf(path), reason))
}

func (f folder) inView(path string) string {
	name, _ := workspace.Relative(f.view.Root, path)
	return name
}

func (f folder) nameOf(path string) string {
	name, _ := workspace.Relative(f.set.view.Root, path)
	return name
}

func parsePlain(text string) (Rule, error) { return Rule{Text: strings.TrimSpace(text)}, nil }

// parseScoped reads a rule of Cursor's or Copilot's, whose front matter says when it holds.
func parseScoped(text string) (Rule, error) {
	document, err := frontmatter.Parse(text)
	rule := Rule{Text: document.Body, Description: document.Get("description").Text(), Globs: document.Get("globs", "applyto").List()}
	always, _ := document.Get("alwaysapply").Flag()
	switch {
	case always || len(document.Fields) == 0 || slices.Contains(rule.Globs, "**"):
		rule.Use = InFolder
	case len(rule.Globs) > 0:
		rule.Use = ByGlob
	case rule.Description != "":
		rule.Use = OnRequest
	default:
		rule.Use = Manual
	}
	return rule, err
}

func parseSkill(text string) (Rule, error) {
	document, err := frontmatter.Parse(text)
	rule := Rule{Text: document.Body, Description: document.Get("description").Text(), Use: OnRequest}
	if hidden, _ := document.Get("disable-model-invocation").Flag(); hidden {
		rule.Use = Manual
	} else if err == nil && rule.Description == "" {
		err = errors.New("a skill needs a description at its top, which says when to use it")
	}
	return rule, err
}
