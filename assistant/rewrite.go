package assistant

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"aiserve/assistant/edit"
	"aiserve/assistant/gather"
	"aiserve/assistant/history"
	"aiserve/assistant/prompt"
	"aiserve/assistant/tool"
	"aiserve/extractors"
)

const maxRepairs = 2

// rewrite is the text that a reply's code block will replace. It needs no tools.
type rewrite struct {
	draft *tool.Draft
	extractors.Span
	onlyAdds    bool               // as documentation and tests do
	declaration *extractors.Symbol // if the user only pointed into it
}

// aim finds the text that a command rewrites.
type aim func(env tool.Env, focus *gather.Focus) (*rewrite, error)

// atSelection aims at the selection, or with only a cursor at the declaration around it.
func atSelection(env tool.Env, focus *gather.Focus) (*rewrite, error) {
	if focus.Span.Start == focus.Span.End {
		return atDeclaration(env, focus)
	}
	// A secret is known only whole and in its setting, so it is never divided.
	env.Masker.Learn(focus.Text)
	if lines := focus.SpanOf(focus.LinesOf(focus.Span)); env.Masker.Mask(focus.TextOf(lines)) != focus.TextOf(lines) {
		return aimAt(env, focus, lines)
	}
	return aimAt(env, focus, focus.Selected)
}

// atDeclaration aims at the declaration around the cursor, unless several lines are selected.
func atDeclaration(env tool.Env, focus *gather.Focus) (*rewrite, error) {
	lines := focus.LinesOf(focus.Span)
	if focus.Symbol == nil || lines.Count() > 1 {
		return aimAt(env, focus, focus.SpanOf(lines))
	}
	target, err := aimAt(env, focus, focus.SpanOf(focus.Extent(focus.Symbol)))
	target.declaration = focus.Symbol
	return target, err
}

// atTests aims at the whole of the file that holds the focus's tests, or in Rust at the end of its own.
func atTests(env tool.Env, focus *gather.Focus) (*rewrite, error) {
	if focus.Language == nil {
		return nil, fmt.Errorf("aiserve does not know where the tests of %s go: ask for them in a question instead", focus.Path)
	}
	draft, err := env.Draft(focus.Language.TestFile(focus.Path))
	if err != nil {
		return nil, err
	}
	target := &rewrite{draft: draft, Span: extractors.Span{End: len(draft.Text)}}
	if draft.Path == focus.Path {
		draft.Text = strings.TrimRight(draft.Text, "\n") + "\n\n"
		target.Start, target.End = len(draft.Text), len(draft.Text)
		for _, module := range focus.Named("tests") {
			draft.Text, target.Span = focus.Text, focus.SpanOf(focus.Extent(module))
		}
	}
	return target, nil
}

func aimAt(env tool.Env, focus *gather.Focus, span extractors.Span) (*rewrite, error) {
	draft, err := env.Draft(focus.Path)
	if err == nil && draft.Text != focus.Text {
		err = fmt.Errorf("%s cannot be edited, or has just changed", focus.Path)
	}
	return &rewrite{draft: draft, Span: span}, err
}

func (r *rewrite) old() string { return r.draft.Text[r.Start:r.End] }

// instruction asks for the replacement.
func (r *rewrite) instruction() string {
	if strings.TrimSpace(r.old()) == "" {
		return fmt.Sprintf("\n\nReply with one fenced code block, which will be put at line %d of %s.", strings.Count(r.draft.Text[:r.Start], "\n")+1, r.draft.Path)
	}
	rule := prompt.Text("rewrite")
	if !r.onlyAdds && len(declaredIn(r.draft.Outline(), r.Span)) > 0 {
		rule += " Start the block with any import that the file lacks."
	}
	return fmt.Sprintf("\n\n%s\n\n%s\n%s", rule, r.draft.Path, gather.Fenced("", strings.TrimSuffix(r.old(), "\n")))
}

// with returns the edit that puts code in the target's place, and the target as it then is.
func (r *rewrite) with(env tool.Env, code string) (edit.Set, *rewrite, error) {
	code, err := env.Unmask(r.draft, code)
	if err != nil {
		return nil, nil, err
	}
	r, code = r.placed(code)
	next := *r.draft
	next.Text = edit.Replace(r.draft.Text, r.Start, r.End, code)
	set, err := tool.Finish(&next)
	end := len(next.Text) - (len(r.draft.Text) - r.End)
	return set, r.within(next.After(set), min(r.Start, end), end), err
}

// useRewrite proposes the reply's code block, if the turn asked for one. It returns what to tell
// a model that may try again, or "".
func (t *running) useRewrite(ctx context.Context, reply string) (feedback string) {
	x := t.exchange
	if x.target == nil || x.proposed {
		return ""
	}
	language := x.target.draft.Language
	code, err := edit.Payload(reply, t.assistant.Mask(x.target.old()), func(name string) bool {
		named := extractors.Detect("x."+name, name, "")
		return language == nil && name != "diff" || language.Related(named)
	})
	var set edit.Set
	var next *rewrite
	if err == nil {
		set, next, err = x.target.with(tool.Env{Masker: t.assistant.masker()}, code)
	}
	if err == nil {
		err = x.target.checkScope(next)
	}
	switch {
	case errors.Is(err, edit.ErrNoCode):
		t.notice("Nothing was changed: %v.", err)
	case err != nil && t.mayRepair(set, err):
		return fmt.Sprintf("That cannot be applied: %v. Reply again with the complete replacement, in one fenced code block.", err)
	case err != nil:
		t.tell(history.Note, "(Your last edit could not be applied.)")
	case len(set) == 0:
		t.notice("Nothing was changed: the reply holds the same code.")
	case t.offer(ctx, set, "") == nil:
		x.target, next.onlyAdds = next, false // a failed check may call for more
	}
	return ""
}

// offer proposes an edit that no tool call made, and notes for the model what became of it.
func (t *running) offer(ctx context.Context, set edit.Set, warning string) error {
	outcome, err := t.carryOut(ctx, tool.Plan{Edit: set}, warning)
	if err != nil {
		outcome = err.Error()
	}
	t.tell(history.Note, t.capped(fmt.Sprintf("(About your code for %s: %s)", strings.Join(set.Paths(), ", "), outcome)))
	return err
}

// mayRepair counts a try at an edit. After the last it tells the user, and keeps the edit if there is one.
func (t *running) mayRepair(set edit.Set, fault error) bool {
	if t.exchange.repairs++; t.exchange.repairs <= maxRepairs {
		t.notice("The edit cannot be applied: %v. The model is asked to repair it.", fault)
		return true
	}
	if len(set) == 0 {
		t.notice("Nothing was changed: %v.", fault)
		return false
	}
	t.showEdit(set)
	t.keep(history.Proposal, set)
	t.notice("Nothing was changed: %v. If the code is right after all, /apply applies it.", fault)
	return false
}
