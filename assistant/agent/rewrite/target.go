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
	target, err := AtSpan(env, focus, focus.SpanOf(focus.Extent(focus.Symbol)))
	target.declaration = focus.Symbol
	return target, err
}

// AtTests aims at the whole of the file that holds the focus's tests, or in Rust at the end of its own.
func AtTests(env tool.Env, focus *gather.Focus) (*Target, error) {
	if focus.Language == nil {
		return nil, fmt.Errorf("aiserve does not know where the tests of %s go: ask for them in a question instead", focus.Path)
	}
	draft, err := env.Draft(focus.Language.TestFile(focus.Path))
	if err != nil {
		return nil, err
	}
	target := &Target{Draft: draft, Span: extractors.Span{End: len(draft.Text)}}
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

// Replace returns the edit that puts code in the target's place, and the target as it then is.
func (t *Target) Replace(env tool.Env, code string) (edit.Set, *Target, error) {
	code, err := env.Unmask(t.Draft, code)
	if err != nil {
		return nil, nil, err
	}
	t, code = t.placed(code)
	next := *t.Draft
	next.Text = edit.Replace(t.Draft.Text, t.Start, t.End, code)
	set, err := tool.Finish(&next)
	end := len(next.Text) - (len(t.Draft.Text) - t.End)
	return set, t.within(next.After(set), min(t.Start, end), end), err
}
