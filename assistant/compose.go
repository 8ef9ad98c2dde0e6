package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"aiserve/assistant/gather"
	"aiserve/assistant/history"
	"aiserve/assistant/index"
	"aiserve/assistant/model"
	"aiserve/assistant/prompt"
	"aiserve/assistant/slice"
	"aiserve/assistant/tokens"
	"aiserve/assistant/workspace"
)

// question is what the model is asked.
type question struct {
	text   string
	action string // the title of the command that wrote it, which needs code to act on
}

// composed is a request that is ready to send. Everything in it is masked: this file is the
// one way from the user's text to a model or to the history.
type composed struct {
	entry    history.Entry
	messages []model.Message
	slices   []slice.Slice // those sent earlier too
}

// compose builds the request for a question, within a window.
func (t *running) compose(ctx context.Context, q question, window int) (c composed, err error) {
	for _, text := range t.settings.Notices {
		t.noticeOnce(text)
	}
	files, err := t.snapshot(ctx)
	if err != nil {
		return c, err
	}
	focus, err := t.locate(files, q)
	if err != nil {
		return c, err
	}
	masker, budget := t.assistant.masker(), t.budget(window)
	system := t.system(budget.Rules)
	text, cut := prompt.Shorten(masker.Mask(q.text), budget.Question)
	if cut {
		t.notice("The question is too long for the model's window of %d tokens, so its middle was cut.", window)
	}
	room := budget.Input - prompt.Tokens(prompt.Messages(system, nil, history.Entry{Text: text}))

	// A slice is left out only if the turn that carried it stays, so trimming may mean gathering again.
	all := history.Turns(t.entries)
	turns := prompt.Trim(prompt.Carried(all, window), room)
	var gathered gather.Context
	for {
		gathered = gather.Gather(ctx, files, masker, gather.Request{
			Question: q.text, Focus: focus, Diagnostics: t.Diagnostics,
			Budget: max(0, min(budget.Context, room*9/10)), Earlier: slicesIn(turns, t.code.root),
		})
		kept := prompt.Trim(turns, room-tokens.Estimate(gathered.Text))
		if len(kept) == len(turns) {
			break
		}
		turns = kept
	}
	for _, text := range gathered.Notices {
		t.notice("%s", text)
	}
	if len(turns) < len(prompt.Carried(all, window)) {
		t.notice("To fit the model's window, only the last %d of %d earlier turns were sent. All stay in the history.", len(turns), len(all))
	}

	c.slices, c.entry = gathered.Slices, history.NewEntry(t.outcome.Conversation, history.Question)
	c.entry.Text = masker.Mask(text) // again, for a password that only the code showed to be one
	c.entry.Title, c.entry.Root, c.entry.Context = title(q, c.entry.Text, focus), t.code.root, gathered.Text
	c.entry.Slices = slices.DeleteFunc(slices.Clone(c.slices), func(s slice.Slice) bool { return s.Earlier })
	c.entry.Kept, c.entry.Window = len(turns), window
	c.messages = prompt.Messages(system, turns, c.entry)
	return c, nil
}

// budget divides a window. With none, as when there is no model, only the settings limit it.
func (t *running) budget(window int) prompt.Budget {
	const unlimited = 1 << 24
	return prompt.NewBudget(cmp.Or(window, unlimited), t.settings.MaxTokens, t.settings.ContextTokens)
}

func (t *running) snapshot(ctx context.Context) (*index.Snapshot, error) {
	view, err := t.assistant.view(t.Editor, t.code.root)
	if err != nil {
		return nil, err
	}
	return t.code.index.Snapshot(ctx, view), nil
}

// locate reads the selection. A free question goes on without one that cannot be sent.
func (t *running) locate(files *index.Snapshot, q question) (*gather.Focus, error) {
	if t.Location == nil {
		return nil, nil
	}
	focus, err := gather.Locate(files, *t.Location)
	if err != nil && q.action != "" {
		return nil, fmt.Errorf("%w: %w", ErrBadTurn, err)
	} else if err != nil {
		t.notice("%v.", err)
	}
	return focus, nil
}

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

func slicesIn(turns []history.Turn, root string) (sent []slice.Slice) {
	for _, turn := range turns {
		if turn.Question.Root == root {
			sent = append(sent, turn.Question.Slices...)
		}
	}
	return sent
}

func title(q question, text string, focus *gather.Focus) string {
	if q.action != "" && focus != nil {
		text = q.action + ": " + focus.Subject()
	}
	return Brief(text, TitleLength)
}
