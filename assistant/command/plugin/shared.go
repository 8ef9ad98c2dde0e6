package plugin

import (
	"path/filepath"
	"slices"

	"aiserve/assistant/agent/rules"
	"aiserve/assistant/workspace"
)

// Format says whose conventions a prompt follows.
type Format int

// The formats of prompts.
const (
	Own Format = iota
	ClaudeCommand
	Skill
)

// scanShared adds the commands and skills that a repository keeps for other assistants too.
func (c *Catalog) scanShared(root string, reserved func(string) bool) {
	listing := workspace.ListingOf(root)
	if dir := listing.Find(".claude/commands"); dir != "" {
		command := Plugin{InWorkspace: true, Format: ClaudeCommand}
		c.scan(dir, command, reserved)
		for _, entry := range c.entries(dir) {
			if entry.IsDir() {
				c.scan(filepath.Join(dir, entry.Name()), command, reserved)
			}
		}
	}
	for _, name := range rules.SkillFolders {
		if dir := listing.Find(name); dir != "" {
			c.scanSkills(dir, reserved)
		}
	}
}

func (c *Catalog) scanSkills(dir string, reserved func(string) bool) {
	for _, entry := range c.entries(dir) {
		path := workspace.ListingOf(filepath.Join(dir, entry.Name())).Find(rules.SkillFile)
		if path == "" {
			continue
		}
		// Installers link one skill into each assistant's folder.
		if target := workspace.RealPath(path); !slices.ContainsFunc(c.Commands, func(p Plugin) bool { return p.Path == target }) {
			c.consider(Plugin{Name: entry.Name(), Path: path, InWorkspace: true, Format: Skill}, reserved)
		}
	}
}
