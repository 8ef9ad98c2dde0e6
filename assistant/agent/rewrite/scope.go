package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/gate/edit"
	"aiserve/extractors"
)

// CheckScope refuses a replacement that covers more than its target, and so repeats code, or
// less, and so loses some.
func (t *Target) CheckScope(next *Target) error {
	before, after := t.Draft.Outline(), next.Draft.Outline()
	added, code := declaredIn(after, next.Span), edit.Squeeze(next.Old())
	more := func(text string) bool {
		return strings.Count(edit.Squeeze(after.Text), text) > strings.Count(edit.Squeeze(before.Text), text)
	}
	for symbol := before.Enclosing(before.Trim(t.Span)); symbol != nil; symbol = symbol.Parent {
		around := symbol.Start < t.Start && symbol.Kind != extractors.Variable && symbol.Name != ""
		if text := heading(before, symbol); around && strings.Contains(code, text) && more(text) {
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
	if old := declaredIn(before, t.Span); len(old) > 0 && len(added) == 0 && len(after.Named(old[0].Name)) < len(before.Named(old[0].Name)) &&
		!strings.Contains(code, heading(before, old[0])) {
		return fmt.Errorf("it leaves out the declaration of %s", old[0].Name)
	}
	if t.OnlyAdds {
		return checkKept(before, t.Span, edit.SqueezeLines(next.Old()))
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
		text := edit.Squeeze(file.LineText(line))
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
		if (symbol.Kind == extractors.Function || symbol.Kind == extractors.Type) && span.Contains(symbol.Span) {
			found = append(found, symbol)
		}
	}
	return found
}

func heading(file *extractors.File, symbol *extractors.Symbol) string {
	return edit.Squeeze(file.Heading(symbol))
}
