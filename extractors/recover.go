package extractors

import (
	"slices"
	"strings"
)

// recover wins back the declarations that a syntax error has swallowed. One unclosed brace can
// take the rest of a file with it, but people indent even unfinished code, so each damaged
// stretch is parsed again in pieces that begin at unindented lines.
func (f *File) recover() {
	var lines []Lines
	for _, span := range f.damage {
		lines = append(lines, Lines{f.Line(span.Start), f.Line(span.End) + 1})
	}
	for _, run := range Merge(lines) {
		stretch := f.SpanOf(run)
		for _, statement := range f.statements {
			if statement.Start < stretch.End && statement.End > stretch.Start {
				stretch = Span{min(stretch.Start, statement.Start), max(stretch.End, statement.End)}
			}
		}
		if pieces := f.pieces(stretch); len(pieces) > 1 {
			f.replaceIfRicher(stretch, pieces)
		}
	}
}

func (f *File) pieces(stretch Span) (pieces []Span) {
	lines, start := f.LinesOf(stretch), stretch.Start
	for line := lines.First + 1; line <= lines.Last; line++ {
		text, above := f.LineText(line), f.LineText(line-1)
		opens := text != "" && (isName(text[:1]) && text[0] != '#' || text[0] == '@') && !strings.HasPrefix(text, "end")
		parted := above == "" || strings.HasPrefix(above, "}") || strings.HasSuffix(above, "*/") ||
			slices.ContainsFunc(f.Language.comments, func(prefix string) bool { return prefix != "@" && strings.HasPrefix(above, prefix) })
		if at := f.starts()[line]; opens && parted {
			pieces, start = append(pieces, Span{start, at}), at
		}
	}
	return append(pieces, Span{start, stretch.End})
}

func (f *File) replaceIfRicher(stretch Span, pieces []Span) {
	var joined File
	for _, piece := range pieces {
		part := f.outlinePart(f.Text, piece)
		if part == nil {
			return
		}
		joined.Symbols, joined.Imports = append(joined.Symbols, part.Symbols...), append(joined.Imports, part.Imports...)
		joined.statements = append(joined.statements, part.statements...)
	}
	before := File{Symbols: slices.DeleteFunc(slices.Clone(f.Symbols), func(s *Symbol) bool { return !stretch.Contains(s.Span) })}
	if len(slices.Collect(joined.All())) > len(slices.Collect(before.All())) {
		f.Symbols, f.Imports, f.statements = f.withPart(stretch, &joined, 0)
	}
}
