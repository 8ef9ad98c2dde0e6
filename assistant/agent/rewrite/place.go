package rewrite

import (
	"slices"
	"strings"
	"unicode"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/gate/edit"
	"aiserve/extractors"
)

// placed returns the target and the code as they should meet. Models often send more than was
// asked for: the whole function around the target, the whole file, its neighbours, or imports.
func (t *Target) placed(code string) (*Target, string) {
	code = strings.TrimPrefix(code, t.Draft.Path+"\n")
	file, words := t.Draft.Outline(), strings.Fields(code)
	var around []extractors.Span
	for symbol := file.Enclosing(file.Trim(t.Span)); symbol != nil; symbol = symbol.Parent {
		around = append(around, file.SpanOf(file.LinesOf(symbol.Span)), file.SpanOf(file.Extent(symbol)))
	}
	for _, span := range append(around, extractors.Span{End: len(file.Text)}) {
		above, below := file.Text[min(span.Start, t.Start):t.Start], file.Text[t.End:max(span.End, t.End)]
		head, tail := strings.Fields(above), strings.Fields(below)
		if strings.ContainsFunc(above+below, unicode.IsLetter) && len(words) > len(head)+len(tail) &&
			slices.Equal(words[:len(head)], head) && slices.Equal(words[len(words)-len(tail):], tail) {
			return t.within(t.Draft, min(span.Start, t.Start), max(span.End, t.End)), code
		}
	}
	code, imports, at := file.Hoist(code, t.Span)
	code, imports = file.WithoutEchoes(code, t.Span), edit.NewSource(file.Text, t.Draft.Syntax()).AtMargin(imports, file.Margin(t.Span))
	draft := *t.Draft
	draft.Text = draft.Text[:at] + imports + draft.Text[at:]
	return t.within(&draft, t.startFor(code)+len(imports), t.End+len(imports)), code
}

// startFor leaves a declaration's comment in place if code has forgotten it. Code that changes nothing else means to drop it.
func (t *Target) startFor(code string) int {
	if t.declaration == nil {
		return t.Start
	}
	file := t.Draft.Outline()
	start := t.commentEnd()
	if start > t.Start && (t.OnlyAdds || edit.Squeeze(code) != edit.Squeeze(file.Text[start:t.End])) {
		if commented, declares := file.Declares(code, t.declaration); declares && (!commented || opensWithDecorators(file.Language, code)) {
			return start
		}
	}
	return t.Start
}

// commentEnd is the start of the declaration's first line, or of the decorators that lie between that and its comment.
func (t *Target) commentEnd() int {
	file := t.Draft.Outline()
	line := file.Line(t.declaration.Start)
	for _, decorator := range slices.Backward(file.DecoratorsOf(t.declaration)) {
		if lines := file.LinesOf(decorator.Span); lines.Last == line-1 {
			line = lines.First
		}
	}
	return file.SpanOf(extractors.Lines{First: line, Last: line}).Start
}

// opensWithDecorators reports whether all that stands above the declaration in code is decorators.
func opensWithDecorators(language *extractors.Language, code string) bool {
	given := extractors.Parse(language, code)
	declarations := given.Declarations(extractors.Span{End: len(code)}).Members
	if len(declarations) == 0 {
		return strings.HasPrefix(strings.TrimSpace(code), "@") // a method parses only inside its class
	}
	above := code[:declarations[0].Subject]
	for _, decorator := range declarations[0].Decorators {
		above = strings.Replace(above, given.TextOf(decorator.Span), "", 1)
	}
	return strings.TrimSpace(above) == ""
}

func (t *Target) within(draft *tool.Draft, start, end int) *Target {
	return &Target{Draft: draft, Span: extractors.Span{Start: start, End: end}, OnlyAdds: t.OnlyAdds, Request: t.Request}
}
