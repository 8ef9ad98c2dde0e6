// Package plugin finds the prompt files and executables that add to aiserve, and defines the
// exchange with an executable. It runs nothing.
package plugin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"aiserve/assistant/workspace"
)

// Plugin is one file.
type Plugin struct {
	Name        string // of its command, or the language of its blocks
	Path        string
	InWorkspace bool
	Executable  bool
	Description string
	Arguments   string
	Fault       error // why it cannot be used

	// Of a prompt.
	Format                Format
	Prompt, Action, Model string
	Edits                 bool // the reply replaces the selection
}

// Catalog is the plugins that count, in a workspace.
type Catalog struct {
	Commands   []Plugin
	Processors map[string]Plugin // by language
	Problems   []string          // with files that were passed over
}

const (
	maxPerFolder    = 100
	processorPrefix = "block-"
)

// Find lists the plugins in the user's settings folder, then those of a root. A name goes to the
// first that has it, and never if it is reserved. Only a file that has changed is read again.
func Find(configDir, root string, reserved func(command string) bool) Catalog {
	c := Catalog{Processors: map[string]Plugin{}}
	for i, base := range []string{configDir, filepath.Join(root, ".aiserve")} {
		if inWorkspace := i == 1; !inWorkspace || root != "" {
			c.scan(filepath.Join(base, "prompts"), Plugin{InWorkspace: inWorkspace}, reserved)
			c.scan(filepath.Join(base, "plugins"), Plugin{InWorkspace: inWorkspace, Executable: true}, reserved)
		}
	}
	if root != "" {
		c.scanShared(root, reserved)
	}
	return c
}

func (c *Catalog) scan(dir string, p Plugin, reserved func(string) bool) {
	for _, entry := range c.entries(dir) {
		name := strings.ToLower(entry.Name())
		if entry.IsDir() || strings.HasSuffix(name, "~") || name == "readme.md" || !p.Executable && filepath.Ext(name) != ".md" {
			continue
		}
		p.Name, p.Path = strings.TrimSuffix(name, filepath.Ext(name)), filepath.Join(dir, entry.Name())
		c.consider(p, reserved)
	}
}

// entries lists a folder without its hidden files.
func (c *Catalog) entries(dir string) []fs.DirEntry {
	entries, _ := os.ReadDir(dir) // most people have no such folder
	if len(entries) > maxPerFolder {
		problem := fmt.Sprintf("Only the first %d files of %s are used.", maxPerFolder, dir)
		c.Problems, entries = slices.Compact(append(c.Problems, problem)), entries[:maxPerFolder]
	}
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name()[0] == '.' })
}

// consider adds the file at p.Path, or says why it is passed over.
func (c *Catalog) consider(p Plugin, reserved func(string) bool) {
	p.Name = strings.Join(strings.Fields(strings.ToLower(p.Name)), "-")
	info, err := os.Stat(p.Path)
	switch {
	case err != nil:
	// A cloned repository could otherwise link to any of the user's files, and have it sent.
	case p.InWorkspace && (workspace.RealPath(p.Path) != p.Path || !info.Mode().IsRegular()):
		err = errors.New("a workspace's plugin cannot be a link")
	case p.Name == "" || strings.ContainsFunc(p.Name, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.Nd) && !strings.ContainsRune("-_+#", r) }):
		err = errors.New("name it with letters, digits, - and _")
	case p.Executable && strings.EqualFold(filepath.Ext(p.Path), ".md"):
		err = errors.New("a prompt belongs in the folder prompts")
	default:
		err = c.add(described(p, info), reserved)
	}
	if err != nil {
		c.Problems = append(c.Problems, fmt.Sprintf("%s is passed over: %v.", p.Path, err))
	}
}

func (c *Catalog) add(p Plugin, reserved func(string) bool) error {
	if language, processes := strings.CutPrefix(p.Name, processorPrefix); processes && p.Executable {
		if first, taken := c.Processors[language]; taken {
			return fmt.Errorf("%s has those blocks", first.Path)
		}
		p.Name = language
		c.Processors[language] = p
		return nil
	}
	if reserved(p.Name) {
		return fmt.Errorf("/%s is built in, so give it another name", p.Name)
	} else if i := slices.IndexFunc(c.Commands, func(first Plugin) bool { return first.Name == p.Name }); i >= 0 {
		return fmt.Errorf("%s has that name", c.Commands[i].Path)
	}
	c.Commands = append(c.Commands, p)
	return nil
}

// known holds a reading for each path.
var known sync.Map

type reading struct {
	Plugin
	of fs.FileInfo
}

func described(p Plugin, info fs.FileInfo) Plugin {
	if value, ok := known.Load(p.Path); ok {
		if last := value.(reading); last.of.ModTime().Equal(info.ModTime()) && last.of.Size() == info.Size() && last.of.Mode() == info.Mode() {
			return last.Plugin
		}
	}
	read := (*Plugin).readPrompt
	if p.Executable {
		read = (*Plugin).readHeader
	}
	if err := read(&p, info); err != nil {
		p.Fault, p.Action = fmt.Errorf("%s: %w", p.Path, err), ""
	}
	known.Store(p.Path, reading{p, info})
	return p
}
