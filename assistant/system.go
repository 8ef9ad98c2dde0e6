package assistant

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/workspace"
)

// system layers the system prompt. It depends on nothing that changes from turn to turn.
func (t *running) system(limit int) string {
	const agentsFile = "AGENTS.md"
	view := workspace.NewView(t.Editor, t.home.root, t.assistant.userHome(), t.settings.Ignore)
	agents, err := view.Read(agentsFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && view.IsFile(agentsFile) {
		t.noticeOnce(fmt.Sprintf("%s was not sent: %v.", agentsFile, err))
	}
	own, _ := workspace.ReadText(t.assistant.Sources().RulesFile()) // most users have none
	system, cut := prompt.System([]prompt.Rules{
		{Heading: "The user's rules", Text: t.assistant.Mask(strings.Join(append(t.settings.Rules, own), "\n"))},
		{Heading: "The workspace's rules", Text: t.assistant.Mask(strings.Join(append(t.settings.WorkspaceRules, agents), "\n"))},
	}, limit)
	for _, heading := range cut {
		t.noticeOnce(fmt.Sprintf("%s were cut to fit the model's window, which leaves %d tokens for rules.", heading, limit))
	}
	return system
}
