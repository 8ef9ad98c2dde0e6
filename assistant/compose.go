package assistant

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/agent/rewrite"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/session/history"
)

// composed is the start of a turn, ready to send. Everything in it but the target is masked.
type composed struct {
	entry   history.Entry
	past    prompt.Past // as much as fits
	dropped int         // turns that went with the last question, and no longer fit
	budget  prompt.Budget
	slices  []slice.Slice // those sent earlier too
	target  *rewrite.Target
}

// compose builds the request for a question, within what tools leave of a model's window.
func (t *running) compose(ctx context.Context, q question, endpoint provider.Endpoint, tools []tool.Tool) (c composed, err error) {
	for _, text := range t.settings.Notices {
		t.noticeOnce(text)
	}
	files, err := t.snapshot(ctx, q.needsIndex())
	if err != nil {
		return c, err
	}
	focus, err := t.locate(files, q)
	if err != nil {
		return c, err
	}
	if focus == nil && !q.alone && t.code != t.home && t.Editor.RootOf(t.code.root) == "" {
		t.code = t.home // the folder around a stray file is not searched in its place
		if files, err = t.snapshot(ctx, q.needsIndex()); err != nil {
			return c, err
		}
	}
	c.budget, c.entry = t.budget(endpoint), history.NewEntry(t.outcome.Conversation, history.Question)
	for _, each := range tools {
		c.budget.Input -= prompt.ToolTokens(each.Tool)
	}
	attached, err := t.word(&c, q)
	if err == nil && q.aim != nil {
		err = t.takeAim(&c, q, files, focus)
	}
	if err != nil {
		return c, err
	}
	masker, entry := t.assistant.masker(), &c.entry
	summary, recent := history.Summarised(t.entries)
	carried := prompt.Carried(recent, endpoint.Window)
	if c.past.System = t.system(c.budget.Rules); !q.fresh {
		c.past.Summary, _ = prompt.Shorten(summary.Text, c.budget.Input/4)
	}
	room := c.budget.Input - c.past.Tokens() - prompt.Tokens([]model.Message{{Text: attached + entry.Text, Images: q.images}})
	request := gather.Request{Question: q.text, Focus: focus, Alone: q.alone, Diagnostics: t.Diagnostics, Budget: max(0, min(c.budget.Context, room*9/10))}
	var gathered gather.Context
	if q.fresh {
		gathered, _ = t.gatherBeside(ctx, files, q, request, nil, room)
	} else {
		gathered, c.past.Turns = t.gatherBeside(ctx, files, q, request, carried, room)
		c.dropped, carried = len(carried)-len(c.past.Turns), c.past.Turns
	}

	c.slices, entry.Text = gathered.Slices, masker.Mask(entry.Text) // again, for a password that only the code showed to be one
	entry.Title, entry.Root, entry.Roots, entry.Images = title(q, masker, entry.Text, focus), t.code.root, t.otherRoots(), q.images
	entry.Context = changedReads(files, c.past.Turns) + gathered.Text + attached
	entry.Slices = slices.DeleteFunc(slices.Clone(c.slices), func(s slice.Slice) bool { return s.Earlier })
	entry.Kept, entry.Window, entry.Since = len(carried), endpoint.Window, t.oldest(summary, carried)
	if typed := masker.Mask(t.Text); q.typed && typed != entry.Text {
		entry.Asked.Text = typed
	}
	return c, nil
}

// gatherBeside divides room between code and earlier turns. A slice is left out only if the
// turn that carried it stays, so trimming may mean gathering again.
func (t *running) gatherBeside(ctx context.Context, files *index.Snapshot, q question, request gather.Request, turns []history.Turn, room int) (gather.Context, []history.Turn) {
	for {
		if request.Earlier = slicesIn(turns, t.code.root); q.gather != nil {
			q.gather(&request)
		}
		gathered := gather.Gather(ctx, files, t.assistant.masker(), request)
		kept := prompt.Trim(turns, room-tokens.Estimate(gathered.Text))
		if len(kept) == len(turns) {
			for _, text := range gathered.Notices {
				t.noticeOn(text, text)
			}
			return gathered, turns
		}
		turns = kept
	}
}

// oldest is the id of the first entry that a request with this summary and these turns needs, or "".
func (t *running) oldest(summary history.Entry, turns []history.Turn) string {
	for _, entry := range t.entries {
		if entry.ID == summary.ID || len(turns) > 0 && entry.ID == turns[0].Question.ID {
			return entry.ID
		}
	}
	return ""
}

// budget divides a model's window. With none, as when there is no model, only the settings limit it.
func (t *running) budget(endpoint provider.Endpoint) prompt.Budget {
	const unlimited = 1 << 24
	budget := prompt.NewBudget(cmp.Or(endpoint.Window, unlimited), endpoint.MaxTokens, t.settings.ContextTokens)
	for _, entry := range slices.Backward(t.entries) {
		if entry.Kind == history.Answer && entry.Spent.Calls > entry.Spent.Estimated && entry.Endpoint == endpoint.ID() {
			return budget.Corrected(entry.Estimate, entry.Spent.Input)
		}
	}
	return budget
}

// configuredWindow stands in for the model where none may be looked for.
func (t *running) configuredWindow() provider.Endpoint {
	return provider.Endpoint{Window: t.settings.ContextWindow, MaxTokens: t.settings.MaxTokens}
}

// snapshot shows the workspace as the turn began. With wait, the index first catches up.
func (t *running) snapshot(ctx context.Context, wait bool) (*index.Snapshot, error) {
	view, err := t.assistant.view(t.Editor, t.code.root)
	if err != nil {
		return nil, err
	} else if !wait {
		return t.code.index.Peek(ctx, view), nil
	}
	return t.code.index.Snapshot(ctx, view), nil
}

// locate reads the selection. A free question goes on without one that cannot be sent.
func (t *running) locate(files *index.Snapshot, q question) (*gather.Focus, error) {
	if t.Location == nil && q.aim != nil {
		return nil, badTurn("there is no cursor or selection to rewrite")
	} else if t.Location == nil || q.alone {
		return nil, nil
	}
	focus, err := gather.Locate(files, *t.Location)
	if err != nil && (q.action != "" || q.aim != nil) {
		return nil, badTurn("%w", err)
	} else if err != nil {
		t.noticeOn("location", err.Error()+".")
	}
	return focus, nil
}

// changedReads tells the model which of the files that its tools have shown it are different now.
func changedReads(files *index.Snapshot, turns []history.Turn) string {
	known := map[string]string{}
	for _, turn := range turns {
		for _, step := range turn.Steps {
			maps.Copy(known, step.Read)
		}
	}
	maps.DeleteFunc(known, func(name, digest string) bool {
		text, _ := files.Read(name) // one that is gone has changed
		return tool.Digest(text) == digest
	})
	if len(known) == 0 {
		return ""
	}
	return fmt.Sprintf("(These files have changed since you read or wrote them, so read them again if they matter: %s.)\n\n",
		strings.Join(slices.Sorted(maps.Keys(known)), ", "))
}

func slicesIn(turns []history.Turn, root string) (sent []slice.Slice) {
	for _, turn := range turns {
		if turn.Question.Root == root {
			sent = append(sent, turn.Question.Slices...)
		}
	}
	return sent
}
