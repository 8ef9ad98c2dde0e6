package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/session"
	"aiserve/assistant/support/marker"
	"aiserve/assistant/workspace"
)

// systemPrompt joins the role and the rules, in at most limit tokens of rules. It holds nothing that
// changes from turn to turn. It is the one part of a request that is not in the history, so it is masked here.
func systemPrompt(s *session.Session, editor workspace.Editor, limit int) string {
	const agentsFile = "AGENTS.md"
	settings := s.Settings()
	view := s.Projects.ViewWith(settings, editor, s.Home.Root)
	workspaceRules, err := view.Read(agentsFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && view.IsFile(agentsFile) {
		s.UI.NoticeOnce(fmt.Sprintf("%s was not sent: %v.", agentsFile, err))
	}
	workspaceRules = withEncodingNote(s, agentsFile, view.Abs(agentsFile), workspaceRules)
	userFile := s.Projects.Sources().RulesFile()
	userRules, _ := workspace.ReadText(userFile) // Most users have no such file.
	userRules = withEncodingNote(s, "The user's own "+agentsFile, userFile, userRules)
	layer := func(heading string, configured []string, file string) prompt.Rules {
		return prompt.Rules{Heading: heading, Text: s.Masker().Mask(strings.Join(append(slices.Clip(configured), file), "\n"))}
	}
	system, cut := prompt.System([]prompt.Rules{
		layer("The user's rules", settings.Rules, userRules),
		layer("The workspace's rules", settings.WorkspaceRules, workspaceRules),
	}, limit)
	for _, heading := range cut {
		s.UI.NoticeOnce(fmt.Sprintf("%s were cut to fit the model's window, which leaves %d tokens for rules.", heading, limit))
	}
	return system
}

// withEncodingNote tells the model and the user if the file of rules at path is not UTF-8.
func withEncodingNote(s *session.Session, name, path, rules string) string {
	if !workspace.LossyFile(path, rules) {
		return rules
	}
	notice := workspace.NotUTF8(name)
	s.UI.NoticeOnce(notice)
	return marker.Note(notice) + "\n" + rules
}
