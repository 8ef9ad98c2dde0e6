package assistant

import (
	"fmt"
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
	return r.within(&draft, r.Start+len(imports), r.End+len(imports)), code
}

func (r *rewrite) within(draft *tool.Draft, start, end int) *rewrite {
	return &rewrite{draft: draft, Span: extractors.Span{Start: start, End: end}, onlyAdds: r.onlyAdds}
}

// checkScope refuses a replacement that covers more than its target, and so repeats code, or
// less, and so loses some.
func (r *rewrite) checkScope(next *rewrite) error {
	before, after := r.draft.Outline(), next.draft.Outline()
	added := declaredIn(after, next.Span)

	for symbol := before.Enclosing(before.Trim(r.Span)); symbol != nil; symbol = symbol.Parent {
		if line := heading(before, symbol); symbol.Kind != extractors.Variable && symbol.Name != "" &&
			symbol.Start < r.Start && strings.Contains(squeezed(next.old()), line) && strings.Count(squeezed(after.Text), line) > strings.Count(squeezed(before.Text), line) {
			return fmt.Errorf("it repeats %s, which is around the code to replace", symbol.Name)
		}
	}
	for _, symbol := range added {
		twins := after.Named(symbol.Name)
		if len(twins) > len(before.Named(symbol.Name)) && slices.ContainsFunc(twins, func(twin *extractors.Symbol) bool {
			return !slices.Contains(added, twin) && twin.FullName() == symbol.FullName() && heading(after, twin) == heading(after, symbol)
		}) {
			return fmt.Errorf("it repeats %s, which is outside the code to replace", symbol.Name)
		}
	}
	// A declaration that has been turned into a comment still has its heading.
	if old := declaredIn(before, r.Span); len(old) > 0 && len(added) == 0 && len(after.Named(old[0].Name)) < len(before.Named(old[0].Name)) &&
		!strings.Contains(squeezed(next.old()), heading(before, old[0])) {
		return fmt.Errorf("it leaves out the declaration of %s", old[0].Name)
	}
	if r.onlyAdds {
		return checkKept(before, r.Span, squeezedLines(next.old()))
	}
	return nil
}

// checkKept finds a line of code in span that none of lines starts with. Comments and imports may change.
func checkKept(file *extractors.File, span extractors.Span, lines []string) error {
	free := file.Preamble()
	for symbol := range file.All() {
		free = append(free, file.Comment(symbol))
	}
	own := file.LinesOf(span)
	for line := own.First; line <= own.Last && span.End > span.Start; line++ {
		text := squeezed(file.LineText(line))
		if !slices.ContainsFunc(free, func(run extractors.Lines) bool { return run.First <= line && line <= run.Last }) &&
			!slices.ContainsFunc(lines, func(kept string) bool { return strings.HasPrefix(kept, text) }) {
			return fmt.Errorf("it should only add, but it drops or changes the line %.200q", text)
		}
	}
	return nil
}

// declaredIn lists the functions and types that lie wholly inside span.
func declaredIn(file *extractors.File, span extractors.Span) (found []*extractors.Symbol) {
	for symbol := range file.All() {
		if (symbol.Kind == extractors.Function || symbol.Kind == extractors.Type) && symbol.Start >= span.Start && symbol.End <= span.End {
			found = append(found, symbol)
		}
	}
	return found
}

func heading(file *extractors.File, symbol *extractors.Symbol) string {
	return squeezed(file.Heading(symbol))
}

func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

func squeezedLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, squeezed(line))
	}
	return lines
}
