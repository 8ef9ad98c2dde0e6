package assistant

import (
	"context"
	"strings"

	"aiserve/assistant/gather"
	"aiserve/assistant/workspace"
)

// Complete lists the commands or mentions that the last word of text may become.
func (a *Assistant) Complete(ctx context.Context, editor workspace.Editor, text string) ([]gather.Completion, error) {
	var found []gather.Completion
	if typed, ok := strings.CutPrefix(text, "/"); ok && !strings.ContainsAny(typed, " \n") {
		for _, command := range a.CommandsAt(editor, nil) {
			if strings.HasPrefix(command.Name, strings.ToLower(typed)) {
				found = append(found, gather.Completion{Text: "/" + command.Name, Kind: "command", Detail: command.Summary})
			}
		}
		return found, nil
	}
	typed, ok := strings.CutPrefix(text[strings.LastIndexAny(text, " \t\n(")+1:], "@")
	if !ok {
		return nil, nil
	}
	root := a.Home(editor, nil)
	view, err := a.view(editor, root)
	if err != nil {
		return nil, err
	}
	return gather.CompleteMention(a.project(root).index.Snapshot(ctx, view), typed), nil
}
