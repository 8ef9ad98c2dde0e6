package assistant

import (
	"context"
	"fmt"
	"strings"

	"aiserve/assistant/code/slice"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/session/history"
)

// Preview is what a turn would send before its question.
type Preview struct {
	Slices []slice.Slice `json:"slices"`
	Tokens int           `json:"tokens"`
	Text   string        `json:"text"`
}

// Preview gathers a turn's context with no model, and stores nothing. The text may be empty.
func (a *Assistant) Preview(ctx context.Context, turn Turn, host Host) (Preview, error) {
	asked := turn.Text
	turn.Text = "/context"
	t, err := a.begin(turn, host)
	if err != nil {
		return Preview{}, err
	}
	return t.preview(ctx, asked, t.configuredWindow())
}

func (t *running) preview(ctx context.Context, text string, endpoint provider.Endpoint) (Preview, error) {
	if t.failure != nil {
		return Preview{}, t.failure
	}
	request, err := t.compose(ctx, t.withPending(question{text: text, action: "Context"}), endpoint, nil)
	return Preview{request.slices, slice.Total(request.slices), request.entry.Context}, err
}

func (t *running) showContext(ctx context.Context, text string) (string, error) {
	if turns := history.Turns(t.entries); t.Location == nil && text == "" && len(turns) > 0 {
		return "Sent with the last question:\n\n" + ListSlices(turns[len(turns)-1].Question.Slices), nil
	}
	endpoint, _ := t.endpoint(ctx) // with no model, the budget is the setting's
	preview, err := t.preview(ctx, text, endpoint)
	if err != nil {
		return "", err
	}
	t.host.Emit(Event{Type: ContextEvent, Slices: preview.Slices, Tokens: preview.Tokens})
	return "This would be sent:\n\n" + ListSlices(preview.Slices), nil
}

// ListSlices describes slices as a Markdown list with their total.
func ListSlices(slices []slice.Slice) string {
	var out strings.Builder
	for _, each := range slices {
		fmt.Fprintf(&out, "- %s\n", each)
	}
	return strings.TrimLeft(fmt.Sprintf("%s\nAbout %d tokens in all.\n", out.String(), slice.Total(slices)), "\n")
}
