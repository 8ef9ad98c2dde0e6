package assistant

import (
	"context"
	"fmt"
	"strings"

	"aiserve/assistant/event"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// Unmask puts the real values into code from a turn's answer, for a front end that hands the code
// on as a file. A value that the user gave with the turn, as its input or in its file, is restored
// unasked. Any other value needs the user's approval.
func (a *Assistant) Unmask(ctx context.Context, turn Turn, code string, host event.Host) (string, error) {
	sources := []string{turn.Input, turn.Text}
	if turn.Location != nil {
		text, _ := workspace.ReadText(workspace.PathOf(turn.Location.URI)) // No value came from a file that cannot be read.
		sources = append(sources, text)
	}
	restored := a.projects.Secrets.Masker().RestoreFrom(code, sources...)
	if len(restored.Unknown) > 0 {
		return "", fmt.Errorf("the code has %s, whose real value is not known here: name or pipe in the file that holds it", textutil.SomeOf(restored.Unknown))
	}
	for _, placeholder := range restored.Foreign {
		question := fmt.Sprintf("%s stands for a secret that is not in the input or the named file. Put its real value in the code, at %s?", placeholder, linesWith(code, placeholder))
		if host.Approve(ctx, event.Approval{Question: question, Options: event.YesOrNo("Put it in", "Refuse")}).Choice != event.Yes {
			return "", fmt.Errorf("the code needs the secret behind %s, which was not approved", placeholder)
		}
	}
	return restored.Text, nil
}

// linesWith quotes the lines of code that hold a placeholder, so that the user sees where its value would go.
func linesWith(code, placeholder string) string {
	var quoted []string
	for line := range strings.Lines(code) {
		if strings.Contains(line, placeholder) {
			quoted = append(quoted, "`"+textutil.Brief(line, 2*textutil.TitleLength)+"`")
		}
	}
	return textutil.SomeOf(quoted)
}
