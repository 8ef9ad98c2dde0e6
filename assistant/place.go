package assistant

import (
	"slices"
	"strings"
	"unicode"

	"aiserve/assistant/edit"
	"aiserve/assistant/tool"
	"aiserve/extractors"
)

// placed returns the target and the code as they should meet. Models often send more than was
// asked for: the whole function around the target, the whole file, its neighbours, or imports.
func (r *rewrite) placed(code string) (*rewrite, string) {
	code = strings.TrimPrefix(code, r.draft.Path+"\n")
	file, words := r.draft.Outline(), strings.Fields(code)
	var around []extractors.Span
	for symbol := file.Enclosing(file.Trim(r.Span)); symbol != nil; symbol = symbol.Parent {
		around = append(around, file.SpanOf(file.LinesOf(symbol.Span)), file.SpanOf(file.Extent(symbol)))
	}
	for _, span := range append(around, extractors.Span{End: len(file.Text)}) {
		above, below := file.Text[min(span.Start, r.Start):r.Start], file.Text[r.End:max(span.End, r.End)]
		head, tail := strings.Fields(above), strings.Fields(below)
		if strings.ContainsFunc(above+below, unicode.IsLetter) && len(words) > len(head)+len(tail) &&
			slices.Equal(words[:len(head)], head) && slices.Equal(words[len(words)-len(tail):], tail) {
			return r.within(r.draft, min(span.Start, r.Start), max(span.End, r.End)), code
		}
	}
	code, imports, at := file.Hoist(code, r.Span)
	code, imports = file.WithoutEchoes(code, r.Span), edit.Reindent(imports, "import\n", file.Text)
	draft := *r.draft
	draft.Text = draft.Text[:at] + imports + draft.Text[at:]
	return r.within(&draft, r.startFor(code)+len(imports), r.End+len(imports)), code
}

// startFor leaves a declaration's comment in place if code has forgotten it. Code that changes nothing else means to drop it.
func (r *rewrite) startFor(code string) int {
	if r.declaration == nil {
		return r.Start
	}
	file := r.draft.Outline()
	start := file.SpanOf(file.LinesOf(r.declaration.Span)).Start
	if start > r.Start && (r.onlyAdds || edit.Squeeze(code) != edit.Squeeze(file.Text[start:r.End])) {
		if commented, declares := file.Declares(code, r.declaration); declares && !commented {
			return start
		}
	}
	return r.Start
}

func (r *rewrite) within(draft *tool.Draft, start, end int) *rewrite {
	return &rewrite{draft: draft, Span: extractors.Span{Start: start, End: end}, onlyAdds: r.onlyAdds}
}
