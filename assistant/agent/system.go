package agent

import (
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/agent/rules"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/session"
	"aiserve/assistant/support/marker"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// maxDescription is the most characters of a skill's description that every request pays for.
const maxDescription = 500

// systemPrompt joins the role and the rules, in at most limit tokens of rules. It holds nothing that
// changes from turn to turn. It is the one part of a request that is not in the history, so it is masked here.
func systemPrompt(s *session.Session, home *rules.Set, tools []tool.Tool, limit int) string {
	settings := s.Settings()
	userFile := s.Projects.Sources().RulesFile()
	userRules, _ := workspace.ReadText(userFile) // Most users have no such file.
	userRules = withEncodingNote(s, "The user's own "+rules.AgentsFile, userFile, userRules)
	var workspaceRules []string
	for _, rule := range home.Outer(rules.InFolder) {
		workspaceRules = append(workspaceRules, fmt.Sprintf("\nFrom %s:\n\n%s", rule.Name, withEncodingNote(s, rule.Name, rule.Path, rule.Text)))
	}
	layer := func(heading string, texts ...[]string) prompt.Rules {
		return prompt.Rules{Heading: heading, Text: s.Masker().Mask(strings.Join(slices.Concat(texts...), "\n"))}
	}
	layers := []prompt.Rules{
		layer("The user's rules", settings.Rules, []string{userRules}),
		layer("The workspace's rules", settings.WorkspaceRules, workspaceRules),
	}
	var environment string
	if len(tools) > 0 {
		environment = environmentFor(s, tools)
		layers = append(layers, layer("The workspace's skills", skillList(s, home)), layer("The MCP servers' notes", serverInstructions(tools)))
	}
	system, cut := prompt.System(environment, layers, limit)
	for _, heading := range cut {
		s.UI.NoticeOnce(fmt.Sprintf("%s were cut to fit the model's window, which leaves %d tokens for rules.", heading, limit))
	}
	reportPassedOver(s, home)
	return system
}

// skillList describes the files that the model reads only when it needs them.
func skillList(s *session.Session, set *rules.Set) (lines []string) {
	for _, skill := range set.Outer(rules.OnRequest) {
		description := s.Masker().Mask(skill.Description) // It is masked first, so that no secret is left in half.
		lines = append(lines, fmt.Sprintf("- %s: %s", skill.Name, textutil.Brief(description, maxDescription)))
	}
	if len(lines) == 0 {
		return nil
	}
	return slices.Insert(lines, 0, prompt.Text("skills")+"\n")
}

func reportPassedOver(s *session.Session, set *rules.Set) {
	for _, notice := range set.Notices {
		s.UI.NoticeOnce(notice)
	}
}

// withEncodingNote tells the model and the user if the file of rules at path is not UTF-8.
func withEncodingNote(s *session.Session, name, path, text string) string {
	if !workspace.LossyFile(path, text) {
		return text
	}
	notice := workspace.NotUTF8(name)
	s.UI.NoticeOnce(notice)
	return marker.Note(notice) + "\n" + text
}
