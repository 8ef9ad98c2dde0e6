package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"aiserve/assistant/gather"
	"aiserve/assistant/history"
	"aiserve/assistant/index"
	"aiserve/assistant/model"
	"aiserve/assistant/prompt"
	"aiserve/assistant/redact"
	"aiserve/assistant/slice"
	"aiserve/assistant/tokens"
	"aiserve/assistant/tool"
	"aiserve/assistant/workspace"
)

// question is what the model is asked.
type question struct {
	text     string
	action   string // the title of the command that wrote it, which needs code to act on
	title    string // if neither that nor the text should be
	aim      aim
	onlyAdds bool // to what it aims at
	alone    bool // it is about the conversation, so it gets no code of its own
}

// composed is the start of a turn, ready to send. Everything in it but the target is masked.
type composed struct {
	entry   history.Entry
	system  string
	earlier []history.Turn // those that fit
	budget  prompt.Budget
	slices  []slice.Slice // those sent earlier too
	target  *rewrite
}

// compose builds the request for a question, within what tools leave of a window.
func (t *running) compose(ctx context.Context, q question, window int, tools []tool.Tool) (c composed, err error) {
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
	for _, each := range tools {
		budget.Input -= tokens.Estimate(fmt.Sprint(each.Tool))
	}
	text, cut := prompt.Shorten(masker.Mask(q.text), budget.Question)
	if cut {
		t.notice("The question is too long for the model's window of %d tokens, so its middle was cut.", window)
	}
	if q.aim != nil {
		if c.target, err = q.aim(tool.Env{Files: files, Masker: masker}, focus); err != nil {
			return c, fmt.Errorf("%w: %w", ErrBadTurn, err)
		}
		c.target.onlyAdds = q.onlyAdds
		masker.Learn(c.target.draft.Text)
		if size := tokens.Estimate(c.target.old()); size > min(budget.Question, budget.Output) {
			return c, fmt.Errorf("%w: %d tokens of %s are too many for this model to rewrite: select less", ErrBadTurn, size, c.target.draft.Path)
		}
		text += masker.Mask(c.target.instruction())
	}
	room := budget.Input - prompt.Tokens([]model.Message{{Text: system}, {Text: text}})

	// A slice is left out only if the turn that carried it stays, so trimming may mean gathering again.
	all := history.Turns(t.entries)
	turns := prompt.Trim(prompt.Carried(all, window), room)
	var gathered gather.Context
	for {
		gathered = gather.Gather(ctx, files, masker, gather.Request{
			Question: q.text, Focus: focus, Alone: q.alone, Diagnostics: t.Diagnostics,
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
	c.entry.Title, c.entry.Root, c.entry.Context = title(q, masker, c.entry.Text, focus), t.code.root, changedReads(files, turns)+gathered.Text
	c.entry.Slices = slices.DeleteFunc(slices.Clone(c.slices), func(s slice.Slice) bool { return s.Earlier })
	c.entry.Kept, c.entry.Window = len(turns), window
	c.system, c.earlier, c.budget = system, turns, budget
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
	if t.Location == nil && q.aim != nil {
		return nil, fmt.Errorf("%w: there is no cursor or selection to rewrite", ErrBadTurn)
	} else if t.Location == nil || q.alone {
		return nil, nil
	}
	focus, err := gather.Locate(files, *t.Location)
	if err != nil && (q.action != "" || q.aim != nil) {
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

func title(q question, masker *redact.Masker, text string, focus *gather.Focus) string {
	if q.action != "" && focus != nil {
		text = q.action + ": " + focus.Subject()
	}
	return Brief(cmp.Or(masker.Mask(q.title), text), TitleLength)
}
