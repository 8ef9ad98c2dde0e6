// Package rewrite puts a code block from a reply in the place of a selection or a declaration. It needs no tools.
package rewrite

import (
	"fmt"
	"strings"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/support/textutil"
	"aiserve/extractors"
)

// Target is the text that a reply's code block will replace.
type Target struct {
	Draft *tool.Draft
	extractors.Span
	OnlyAdds    bool               // the reply must keep the existing code, as documentation and tests do
	Elsewhere   bool               // it is in another file than the selection, so the user has yet to see it
	Request     string             // the user's own words, which may ask for a decorator to go
	restored    []string           // the decorators that the last replacement left out, and that were put back
	declaration *extractors.Symbol // set if the user placed the cursor in it and selected nothing
}

// Aim finds the text that a command rewrites.
type Aim func(env tool.Env, focus *gather.Focus) (*Target, error)

// AtSelection aims at the selection, or with only a cursor at the declaration around it.
func AtSelection(env tool.Env, focus *gather.Focus) (*Target, error) {
	if focus.Span.Start == focus.Span.End {
		return AtDeclaration(env, focus)
	}
	// A secret is known only whole and in its setting, so it is never divided.
	env.Masker.Learn(focus.Text)
	if lines := focus.SpanOf(focus.LinesOf(focus.Span)); env.Masker.Mask(focus.TextOf(lines)) != focus.TextOf(lines) {
		return AtSpan(env, focus, lines)
	}
	return AtSpan(env, focus, focus.Selected)
}

// AtDeclaration aims at the declaration around the cursor, unless several lines are selected.
func AtDeclaration(env tool.Env, focus *gather.Focus) (*Target, error) {
	lines := focus.LinesOf(focus.Span)
	if focus.Symbol == nil || lines.Count() > 1 {
		return AtSpan(env, focus, focus.SpanOf(lines))
	}
	// Some grammars leave decorators outside the symbol, and its extent finds only those of one line.
	whole := *focus.Symbol
	if decorators := focus.DecoratorsOf(focus.Symbol); len(decorators) > 0 {
		whole.Start = min(whole.Start, decorators[0].Start)
	}
	target, err := AtSpan(env, focus, focus.SpanOf(focus.Extent(&whole)))
	target.declaration = focus.Symbol
	return target, err
}

// AtTests aims at the whole of the file that holds the focus's tests, or in Rust at the end of its own.
func AtTests(env tool.Env, focus *gather.Focus) (*Target, error) {
	if focus.Language == nil {
		return nil, fmt.Errorf("aiserve does not know where the tests of %s go: ask for them in a question instead", focus.Path)
	}
	draft, err := env.Draft(testFileFor(env.Files, focus.Language, focus.Path))
	if err != nil {
		return nil, err
	}
	target := &Target{Draft: draft, Span: extractors.Span{End: len(draft.Text)}, Elsewhere: draft.Path != focus.Path}
	if draft.Path == focus.Path {
		draft.Text = strings.TrimRight(draft.Text, "\n") + "\n\n"
		target.Start, target.End = len(draft.Text), len(draft.Text)
		for _, module := range focus.Named("tests") {
			draft.Text, target.Span = focus.Text, focus.SpanOf(focus.Extent(module))
		}
	}
	return target, nil
}

// AtSpan aims at a span of the focus's file.
func AtSpan(env tool.Env, focus *gather.Focus, span extractors.Span) (*Target, error) {
	draft, err := env.Draft(focus.Path)
	if err == nil && draft.Text != focus.Text {
		err = fmt.Errorf("%s cannot be edited, or has just changed", focus.Path)
	}
	return &Target{Draft: draft, Span: span}, err
}

// Old is the text that will be replaced.
func (t *Target) Old() string { return t.Draft.Text[t.Start:t.End] }

// Instruction asks the model for the replacement.
func (t *Target) Instruction() string {
	if strings.TrimSpace(t.Old()) == "" {
		return fmt.Sprintf("\n\nReply with one fenced code block, which will be put at line %d of %s.", strings.Count(t.Draft.Text[:t.Start], "\n")+1, t.Draft.Path)
	}
	rule := prompt.Text("rewrite")
	if !t.OnlyAdds && len(declaredIn(t.Draft.Outline(), t.Span)) > 0 {
		rule += " Start the block with any import that the file lacks."
	}
	return fmt.Sprintf("\n\n%s\n\n%s\n%s", rule, t.Draft.Path, textutil.Fenced("", strings.TrimSuffix(t.Old(), "\n")))
}

// RestoredNotice tells the user of the decorators that were put back into the target, or is "".
func (t *Target) RestoredNotice() string {
	if len(t.restored) == 0 {
		return ""
	}
	return fmt.Sprintf("Kept what the reply left out: %s. To remove a decorator, name it in your instruction.", textutil.SomeOf(t.restored))
}

// Replace returns the edit that puts code in the target's place, and the target as it then is.
func (t *Target) Replace(env tool.Env, code string) (edit.Set, *Target, error) {
	code, err := env.Unmask(t.Draft, code)
	if err != nil {
		return nil, nil, err
	}
	asked := t
	t, code = t.placed(code)
	draft := *t.Draft
	replacement := func() extractors.Span {
		end := len(draft.Text) - (len(t.Draft.Text) - t.End)
		return extractors.Span{Start: min(t.Start, end), End: end}
	}
	draft.Text = edit.NewSource(draft.Text, draft.Syntax()).Replace(t.Start, t.End, code)
	decorators := t.restoreDecorators(draft.Text, replacement())
	draft.Text = edit.Apply(draft.Text, decorators.splices)
	set, err := tool.Finish(&draft)
	if len(set) > 0 {
		err = tool.WithRemovals(err, decorators.lost...)
	}
	next := t.within(draft.After(set), replacement().Start, replacement().End)
	next.restored = decorators.restored
	if tool.IsRemoval(err) { // the user may overrule it, so has to hear all that is wrong
		if fault := asked.CheckScope(next); fault != nil {
			err = fmt.Errorf("%w; %w", err, fault)
		}
	}
	return set, next, err
}
