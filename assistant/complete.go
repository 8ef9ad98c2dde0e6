package assistant

import (
	"context"
	"strings"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/workspace"
)

// Complete lists the commands or mentions that the last word of text may become, in the
// roots where a turn with this location and conversation would look for them. Both are optional.
func (a *Assistant) Complete(ctx context.Context, editor workspace.Editor, location *workspace.Location, conversation, text string) ([]gather.Completion, error) {
	home, code := a.rootsFor(editor, location)
	if conversation != "" && len(editor.Roots) != 1 {
		holder, _, _ := a.find(editor, home, conversation) // the turn says what is wrong with it
		if home = holder.root; location == nil {
			code = home
		}
	}
	var found []gather.Completion
	if typed, ok := strings.CutPrefix(text, "/"); ok && !strings.ContainsAny(typed, " \n") {
		for _, command := range commandsWith(a.pluginsIn(home)) {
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
	view, err := a.view(editor, code)
	if err != nil {
		return nil, err
	}
	return gather.CompleteMention(a.project(code).index.Snapshot(ctx, view), typed), nil
}
