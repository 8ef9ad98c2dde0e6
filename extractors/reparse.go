package extractors

import (
	"slices"
	"sort"
)

// Reparse outlines a new version of f's text. After a small edit it parses only the
// top-level statements that changed, and gives what Parse would.
func (f *File) Reparse(language *Language, text string) *File {
	if language == f.Language && text == f.Text {
		return f
	}
	if language != nil && language == f.Language && !f.Broken && len(text) <= MaxParseBytes && !minified(text) {
		if spliced := f.splice(text); spliced != nil {
			return spliced
		}
	}
	return Parse(language, text)
}

// splice reparses the changed statements with one untouched neighbour on each side. If those
// neighbours come out as they were, the edit cannot have reached further. Else it returns nil.
func (f *File) splice(text string) *File {
	code := f.Language.masked(text)
	changed, growth := changedSpan(f.code, code), len(text)-len(f.Text)
	first := sort.Search(len(f.statements), func(i int) bool { return f.statements[i].End >= changed.Start }) - 1
	last := sort.Search(len(f.statements), func(i int) bool { return f.statements[i].Start > changed.End })
	if first < 1 {
		return nil
	}
	old := Span{f.statements[first].Start, len(f.Text)}
	if last < len(f.statements) {
		old.End = f.statements[last].End
	}
	if f.Text[old.Start-1] != '\n' || f.namespaceAt >= old.Start {
		return nil
	}

	part := f.outlinePart(code, Span{old.Start, old.End + growth})
	if part == nil || part.Broken || part.Namespace != "" {
		return nil
	}
	if fresh := part.statements; len(fresh) == 0 || fresh[0] != f.statements[first] ||
		last < len(f.statements) && fresh[len(fresh)-1] != f.statements[last].moved(growth) {
		return nil
	}
	spliced := &File{Text: text, Language: f.Language, code: code, Namespace: f.Namespace, namespaceAt: f.namespaceAt}
	spliced.Symbols, spliced.Imports, spliced.statements = f.withReplacement(old, part, growth)
	return spliced
}

// outlinePart parses a span of masked code on its own.
func (f *File) outlinePart(code string, span Span) *File {
	part := &File{Language: f.Language}
	if !part.outline(f.Language.standalone(code, span)) {
		return nil
	}
	part.statements = slices.DeleteFunc(part.statements, func(s Span) bool { return s.Start < span.Start })
	return part
}

// standalone returns a text that parses as a span of top-level statements does in code, and the offset of that text.
func (l *Language) standalone(code string, span Span) (text string, offset int) {
	if span.Start == 0 {
		return code[:span.End], 0
	}
	return l.prelude + code[span.Start:span.End], span.Start - len(l.prelude)
}

// withReplacement is f's outline with part in the place of old, and what follows moved by growth.
func (f *File) withReplacement(old Span, part *File, growth int) ([]*Symbol, []Import, []Span) {
	symbols := replaceSpan(f.Symbols, old, part.Symbols, func(s *Symbol) (Span, *Symbol) {
		if s.Start < old.End {
			return s.Span, s
		}
		return s.Span, s.movedCopy(growth, nil)
	})
	imports := replaceSpan(f.Imports, old, part.Imports, func(i Import) (Span, Import) {
		moved := i
		moved.Span = i.moved(growth)
		return i.Span, moved
	})
	return symbols, imports, replaceSpan(f.statements, old, part.statements, func(s Span) (Span, Span) { return s, s.moved(growth) })
}

// replaceSpan swaps the items inside old for fresh ones. locate gives an item's span and its moved copy.
func replaceSpan[T any](items []T, old Span, fresh []T, locate func(T) (Span, T)) []T {
	var before, after []T
	for _, item := range items {
		if span, moved := locate(item); span.Start < old.Start {
			before = append(before, item)
		} else if span.Start >= old.End {
			after = append(after, moved)
		}
	}
	return slices.Concat(before, fresh, after)
}

func (s *Symbol) movedCopy(by int, parent *Symbol) *Symbol {
	moved := *s
	moved.Span, moved.Parent, moved.Members = s.moved(by), parent, nil
	if s.headerEnd > 0 {
		moved.headerEnd += by
	}
	for _, member := range s.Members {
		moved.Members = append(moved.Members, member.movedCopy(by, &moved))
	}
	return &moved
}

// changedSpan is the span of old outside the longest prefix and suffix that it shares with text.
func changedSpan(old, text string) Span {
	const block = 256
	start, limit := 0, min(len(old), len(text))
	for start+block <= limit && old[start:start+block] == text[start:start+block] {
		start += block
	}
	for start < limit && old[start] == text[start] {
		start++
	}
	kept := 0
	for kept < limit-start && old[len(old)-1-kept] == text[len(text)-1-kept] {
		kept++
	}
	return Span{start, len(old) - kept}
}
