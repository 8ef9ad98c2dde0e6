package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/inline"
	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

const (
	suggestionTokens = 128
	signatureTokens  = 800
	// Signatures are gathered beside the request, which waits for them briefly if it has those of a moment ago.
	signatureWait, firstSignatureWait = 2 * time.Millisecond, 100 * time.Millisecond
	signatureLifetime                 = time.Minute
	pauseAfterFailure                 = 15 * time.Second
)

// suggester is what inline completion remembers from one keystroke to the next.
type suggester struct {
	last       atomic.Pointer[suggestion]
	signatures atomic.Pointer[signatures]
	failed     atomic.Pointer[time.Time]
}

type suggestion struct{ uri, before, after, text string }

type signatures struct {
	uri   string
	files []model.File
	at    time.Time
}

// Suggest returns text to insert at the start of location, or "". It is silent where nothing may
// be sent. What the user should know of a failure or of the budget goes to notice, once a day.
func (a *Assistant) Suggest(ctx context.Context, editor workspace.Editor, location workspace.Location, notice func(string)) string {
	home, root := a.rootsFor(editor, &location)
	document, failed := editor.Document(location.URI), a.suggester.failed.Load()
	if document == nil || root != home || failed != nil && time.Since(*failed) < pauseAfterFailure {
		return ""
	}
	settings, err := a.Sources().Load(home)
	if err != nil || settings.CompletionModel == "" {
		return ""
	}
	at := editor.Encoding.Offset(document.Text, location.Range.Start)
	now := suggestion{uri: location.URI, before: workspace.Decode(document.Text[:at]), after: workspace.Decode(document.Text[at:])}
	if rest := a.suggester.last.Load().typedThrough(now); rest != "" {
		return rest
	}
	view := workspace.NewView(editor, root, a.userHome(), settings.Ignore)
	if _, err := view.ReadBuffer(document); err != nil {
		return ""
	}
	a.rememberSecrets(root, settings)
	l := &line{assistant: a, settings: settings, root: home, notice: func(topic, text string) {
		if a.told.first(ledger.Day(time.Now()) + topic) {
			notice(a.Mask(text))
		}
	}}
	if now.text, err = l.suggest(ctx, view, location, now); ctx.Err() != nil {
		return ""
	} else if err != nil {
		a.suggester.failed.Store(new(time.Now()))
		l.notice("completion "+settings.CompletionModel, "Inline completion failed: "+err.Error())
	}
	a.suggester.last.Store(&now)
	return now.text
}

// typedThrough returns what is left of s if the user has since typed only its start, and
// perhaps had a bracket closed for them.
func (s *suggestion) typedThrough(now suggestion) string {
	if s == nil || s.uri != now.uri {
		return ""
	}
	typed, grown := strings.CutPrefix(now.before, s.before)
	rest, follows := strings.CutPrefix(s.text, typed)
	closed, kept := strings.CutSuffix(now.after, s.after)
	if !grown || !follows || !kept || strings.Trim(closed, ")]}\"'`") != "" {
		return ""
	}
	return inline.Fit(rest, now.after, false)
}

func (l *line) suggest(ctx context.Context, view *workspace.View, location workspace.Location, at suggestion) (string, error) {
	gathered := l.assistant.gatherSignatures(view, location)
	endpoint, err := l.find(ctx, l.settings.CompletionModel)
	if err != nil {
		return "", err
	}
	hole, ok := inline.Around(at.before, at.after, endpoint.Window-signatureTokens-2*suggestionTokens, l.assistant.masker())
	if !ok {
		return "", nil
	}
	hole.Files, hole.MaxTokens = gathered(), suggestionTokens
	var text string
	var reply model.Reply
	_, err = l.pay(ctx, endpoint, func() int { return tokens.Estimate(fmt.Sprint(hole)) }, func(got io.StringWriter) (_ model.Usage, err error) {
		text, reply, err = l.assistant.fill(ctx, endpoint, hole, location)
		_, _ = got.WriteString(text)
		return reply.Usage, err
	})
	if err != nil {
		return "", err
	}
	return textutil.Printable(inline.Fit(text, at.after, reply.Finish != model.Stop)), nil
}

// fill uses the server's fill-in-the-middle, or where there is none, chat. Nothing is tried
// again: by then the user has typed on.
func (a *Assistant) fill(ctx context.Context, endpoint provider.Endpoint, hole model.Gap, location workspace.Location) (string, model.Reply, error) {
	if filler, ok := endpoint.Filler(); ok && !a.refusals.has(endpoint, fillFeature) {
		if text, reply, err := filler.Fill(ctx, hole); !errors.Is(err, model.ErrNoFill) {
			return text, reply, err
		}
		a.refusals.add(endpoint, fillFeature)
	}
	var question, answer strings.Builder
	for _, file := range append(slices.Clip(hole.Files), model.File{Path: textutil.Brief(path.Base(location.URI), textutil.TitleLength), Text: hole.Before + inline.Cursor + hole.After}) {
		fmt.Fprintf(&question, "%s\n%s\n\n", file.Path, textutil.Fenced("", strings.TrimSuffix(file.Text, "\n")))
	}
	reply, err := endpoint.Model().Stream(ctx, model.Request{
		Messages:  []model.Message{{Role: model.System, Text: prompt.Text("complete")}, {Role: model.User, Text: question.String()}},
		MaxTokens: 2 * hole.MaxTokens, Effort: model.NoEffort,
	}, func(delta model.Delta) { answer.WriteString(delta.Text) })
	return inline.FromChat(answer.String(), hole), reply, err
}

// gatherSignatures starts the work, and returns the function that waits for it.
func (a *Assistant) gatherSignatures(view *workspace.View, location workspace.Location) func() []model.File {
	wait, done := time.After(firstSignatureWait), make(chan struct{})
	usable := func() *signatures {
		if known := a.suggester.signatures.Load(); known != nil && known.uri == location.URI && time.Since(known.at) < signatureLifetime {
			return known
		}
		return nil
	}
	if usable() != nil {
		wait = time.After(signatureWait)
	}
	go func() {
		defer close(done)
		defer survive(new(error))
		ctx, cancel := context.WithTimeout(context.Background(), firstSignatureWait)
		defer cancel()
		files := a.project(view.Root).index.Peek(ctx, view)
		if focus, err := gather.Locate(files, location); err == nil {
			a.suggester.signatures.Store(&signatures{location.URI, gather.Signatures(ctx, files, a.masker(), focus, signatureTokens), time.Now()})
		}
	}()
	return func() []model.File {
		select {
		case <-done:
		case <-wait:
		}
		return cmp.Or(usable(), &signatures{}).files
	}
}
