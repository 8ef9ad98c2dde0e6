package command

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"aiserve/assistant/agent"
	"aiserve/assistant/agent/rules"
	"aiserve/assistant/session"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// Inventory lists the rules, skills, commands and MCP servers that are loaded in a workspace.
type Inventory struct {
	Items   []Item
	Notices []string // about what was passed over
}

// Item is one thing that is loaded.
type Item struct{ Kind, Text string }

// Loaded takes a root's inventory, with the rules for some of its files. It is empty if the settings cannot be read.
func Loaded(projects *session.Projects, editor workspace.Editor, root string, inHand []string) (found Inventory) {
	settings, err := projects.Settings(root)
	if err != nil {
		return found
	}
	userFile := projects.Sources().RulesFile()
	if _, err := os.Stat(userFile); err == nil {
		found.add("rules", "%s (always)", userFile)
	}
	found.addRules(agent.LoadRules(projects, projects.ViewWith(settings, editor, root)), inHand)
	found.addCommands(projects, root)
	for _, name := range slices.Sorted(maps.Keys(settings.MCP)) {
		found.add("MCP", "%s", name)
	}
	return found
}

func (i *Inventory) add(kind, format string, args ...any) {
	i.Items = append(i.Items, Item{kind, fmt.Sprintf(format, args...)})
}

func (i *Inventory) addRules(set *rules.Set, inHand []string) {
	listed := map[string]bool{}
	add := func(kind string, all []rules.Rule, when func(rules.Rule) string) {
		for _, rule := range all {
			if !listed[rule.Path] {
				listed[rule.Path] = true
				i.add(kind, "%s (%s)", rule.Name, when(rule))
			}
		}
	}
	add("rules", set.Outer(rules.InFolder), func(rules.Rule) string { return "always" })
	add("rules", set.For(inHand), func(rule rules.Rule) string { return "in force, for " + rule.Scope() })
	add("rules", set.Outer(rules.ByGlob), func(rule rules.Rule) string { return "only with " + rule.Scope() })
	add("skill", set.Outer(rules.OnRequest), func(rules.Rule) string { return "by its description, until it is used" })
	add("rules", set.Outer(rules.Manual), func(rules.Rule) string { return "only if you name it" })
	i.Notices = append(i.Notices, set.Notices...)
}

func (i *Inventory) addCommands(projects *session.Projects, root string) {
	catalog := Plugins(projects.Sources(), root)
	for _, p := range catalog.Commands {
		err := withheld(projects, root, p)
		if err == nil {
			err = p.Fault
		}
		if err != nil {
			i.Notices = append(i.Notices, fmt.Sprintf("/%s cannot be used: %v.", p.Name, err))
			continue
		}
		name := p.Path
		if p.InWorkspace {
			name, _ = workspace.Relative(root, p.Path)
		}
		i.add("command", "/%s (%s)", p.Name, name)
	}
	i.Notices = append(i.Notices, catalog.Problems...)
}

// listLoaded returns the inventory as Markdown, and gives its notices.
func listLoaded(env *Env, root string, inHand []string) string {
	s := env.Session
	found := Loaded(s.Projects, s.Editor, root, inHand)
	for _, notice := range slices.Concat(s.Settings().Notices, found.Notices) {
		s.UI.NoticeOnce(notice)
	}
	if len(found.Items) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("\nLoaded:\n\n")
	for _, item := range found.Items {
		fmt.Fprintf(&out, "- %s: %s\n", item.Kind, item.Text)
	}
	return textutil.Literal(out.String())
}
