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
	code, imports = file.WithoutEchoes(code, t.Span), edit.Reindent(imports, "import\n", file.Text)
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
	start := file.SpanOf(file.LinesOf(t.declaration.Span)).Start
	if start > t.Start && (t.OnlyAdds || edit.Squeeze(code) != edit.Squeeze(file.Text[start:t.End])) {
		if commented, declares := file.Declares(code, t.declaration); declares && !commented {
			return start
		}
	}
	return t.Start
}

func (t *Target) within(draft *tool.Draft, start, end int) *Target {
	return &Target{Draft: draft, Span: extractors.Span{Start: start, End: end}, OnlyAdds: t.OnlyAdds}
}
