package assistant

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"aiserve/extractors"
)

// widenedFor aims at the whole file if that is what code is: models often send more than was asked for.
func (r *rewrite) widenedFor(code string) *rewrite {
	head, tail, words := strings.Fields(r.draft.Text[:r.Start]), strings.Fields(r.draft.Text[r.End:]), strings.Fields(code)
	around := len(head) + len(tail)
	if len(words) <= around || !slices.Equal(words[:len(head)], head) || !slices.Equal(words[len(words)-len(tail):], tail) ||
		!strings.ContainsFunc(r.draft.Text[:r.Start]+r.draft.Text[r.End:], unicode.IsLetter) {
		return r
	}
	return &rewrite{r.draft, extractors.Span{End: len(r.draft.Text)}}
}

// checkScope refuses a replacement that covers more than its target, and so repeats a
// declaration, or less, and so leaves a body with no head.
func (r *rewrite) checkScope(next *rewrite) error {
	before, after := r.draft.Outline(), next.draft.Outline()
	added := declaredIn(after, next.Span)
	for _, symbol := range added {
		for _, twin := range after.Named(symbol.Name) {
			if !slices.Contains(added, twin) && twin.FullName() == symbol.FullName() && sameWords(after.TextOf(twin.Span), after.TextOf(symbol.Span)) &&
				len(after.Named(symbol.Name)) > len(before.Named(symbol.Name)) {
				return fmt.Errorf("it repeats %s, which is outside the code to replace", symbol.Name)
			}
		}
	}
	if old := declaredIn(before, r.Span); len(old) > 0 && len(added) == 0 && !strings.Contains(next.old(), old[0].Name) {
		return fmt.Errorf("it leaves out the declaration of %s", old[0].Name)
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

func sameWords(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }
