// Package inline completes code at the cursor while the user types.
package inline

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/config"
	"aiserve/assistant/llm"
	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/session"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/notebook"
)

const (
	suggestionTokens  = 128
	pauseAfterFailure = 15 * time.Second
)

//go:embed complete.md
var chatPrompt string

// Completer makes suggestions, and remembers what it needs from one keystroke to the next.
type Completer struct {
	Projects *session.Projects
	Models   *llm.Pool

	last       atomic.Pointer[suggestion]
	failedAt   atomic.Pointer[time.Time]
	signatures signatureCache
	noticed    session.SeenSet
}

// suggestion is the text that was offered between before and after.
type suggestion struct{ uri, before, after, text string }

// Suggest returns what to insert at the start of location, which may be nothing. It is silent where nothing may
// be sent. It tells notice of a failure or of the budget, once a day for each.
func (c *Completer) Suggest(ctx context.Context, editor workspace.Editor, location workspace.Location, notice func(string)) Offer {
	home, root := c.Projects.RootsFor(editor, &location)
	document, failedAt := editor.Document(location.URI), c.failedAt.Load()
	if document == nil || root != home || failedAt != nil && time.Since(*failedAt) < pauseAfterFailure {
		return Offer{}
	}
	settings, err := c.Projects.Settings(root)
	if err != nil || settings.CompletionModel == "" {
		return Offer{}
	}
	at := editor.Encoding.Offset(document.Text, location.Range.Start)
	current := suggestion{uri: location.URI, before: workspace.Decode(document.Text[:at]), after: workspace.Decode(document.Text[at:])}
	if rest := c.last.Load().typedThrough(current); rest.Text != "" {
		return rest
	}
	view := c.Projects.ViewWith(settings, editor, root)
	text, err := view.ReadBuffer(document)
	if err != nil {
		return Offer{}
	}
	if cells, err := notebook.Parse(document.URI, text); cells != nil || err != nil { // its JSON holds outputs
		return Offer{}
	}
	c.Projects.Secrets.LearnProject(root, settings)
	c.Projects.Secrets.LearnEnvFiles(view, c.Projects.Get(root).Index.RecentEnvFiles(ctx, view))
	if ctx.Err() != nil {
		return Offer{}
	}
	notify := func(topic, text string) {
		if c.noticed.Add(ledger.Day(time.Now()) + topic) {
			notice(c.Projects.Secrets.Mask(text))
		}
	}
	client := c.Models.Client(root, func() config.Settings { return settings }, notify)
	offer, err := c.complete(ctx, client, settings, view, location, current)
	if ctx.Err() != nil {
		return Offer{}
	}
	if err != nil {
		c.failedAt.Store(new(time.Now()))
		notify("completion "+settings.CompletionModel, "Inline completion failed: "+err.Error())
	}
	current.text = offer.Text
	c.last.Store(&current)
	return offer
}

// typedThrough returns what is left of s if the user has since typed only its start, and
// perhaps had a bracket closed by the editor.
func (s *suggestion) typedThrough(current suggestion) Offer {
	if s == nil || s.uri != current.uri {
		return Offer{}
	}
	typed, grown := strings.CutPrefix(current.before, s.before)
	rest, follows := strings.CutPrefix(s.text, typed)
	closed, kept := strings.CutSuffix(current.after, s.after)
	if !grown || !follows || !kept || strings.Trim(closed, closers) != "" {
		return Offer{}
	}
	return Fit(rest, current.before, current.after, false)
}

func (c *Completer) complete(ctx context.Context, client *llm.Client, settings config.Settings, view *workspace.View, location workspace.Location, at suggestion) (Offer, error) {
	masker := c.Projects.Secrets.Masker()
	endpoint, err := client.Find(ctx, settings.CompletionModel)
	if err != nil {
		return Offer{}, err
	}
	budget := min(maxSignatureTokens, settings.ContextTokens, endpoint.Window/3)
	addSignatures := c.signatures.gather(ctx, keystroke{
		code: &c.Projects.Get(view.Root).Index, view: view, masker: masker, budget: budget,
		document: view.Document(location.URI), before: at.before, after: at.after,
	})
	gap, ok := Around(at.before, at.after, endpoint.Window-budget-gather.MemberTokens-2*suggestionTokens, masker)
	if !ok {
		return Offer{}, nil
	}
	gap.MaxTokens = suggestionTokens
	addSignatures(&gap)
	// Nothing is tried again after a failure, because by then the user has typed on.
	reply, err := client.Fill(ctx, endpoint, gap)
	if errors.Is(err, model.ErrNoFill) {
		reply, err = fillByChat(ctx, client, endpoint, gap, nameOf(view.Root, view.Document(location.URI)))
	}
	if err != nil {
		return Offer{}, err
	}
	return Fit(textutil.Printable(workspace.Decode(reply.Text)), at.before, at.after, reply.Finish != model.Stop), nil
}

// nameOf returns a document's path from the root. One that lies elsewhere gives away no folders.
func nameOf(root string, document *workspace.Document) string {
	if name, inside := workspace.Relative(root, document.Key); inside {
		return name
	}
	return filepath.Base(document.Key)
}

// fillByChat serves a model that has no fill-in-the-middle.
func fillByChat(ctx context.Context, client *llm.Client, endpoint provider.Endpoint, gap model.Gap, name string) (llm.Response, error) {
	own := model.File{Path: textutil.Verbatim(name), Text: gap.Before + Cursor + gap.After}
	var question strings.Builder
	for _, file := range append(slices.Clip(gap.Files), own) {
		fmt.Fprintf(&question, "%s\n%s\n\n", file.Path, textutil.Fenced("", strings.TrimSuffix(file.Text, "\n")))
	}
	reply, err := client.AskOnce(ctx, endpoint, model.Request{
		Messages:  []model.Message{{Role: model.System, Text: strings.TrimSpace(chatPrompt)}, {Role: model.User, Text: question.String()}},
		MaxTokens: 2 * gap.MaxTokens, Effort: model.NoEffort,
	})
	reply.Text = FromChat(reply.Text, gap)
	return reply, err
}
