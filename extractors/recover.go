package extractors

import (
	"slices"
	"strings"
)

// recoverDeclarations restores the declarations that a syntax error has hidden. One unclosed brace can hide
// the rest of a file. People indent even unfinished code, so each damaged
// region is parsed again in pieces that begin at unindented lines.
func (f *File) recoverDeclarations() {
	var lines []Lines
	for _, span := range f.errorSpans {
		lines = append(lines, Lines{f.Line(span.Start), f.Line(span.End) + 1})
	}
	for _, run := range Merge(lines) {
		region := f.SpanOf(run)
		for _, statement := range f.statements {
			if statement.Start < region.End && statement.End > region.Start {
				region = Span{min(region.Start, statement.Start), max(region.End, statement.End)}
			}
		}
		if pieces := f.pieces(region); len(pieces) > 1 {
			f.replaceIfMoreSymbols(region, pieces)
		}
	}
}

// pieces splits a region at the unindented lines that seem to start a declaration.
func (f *File) pieces(region Span) (pieces []Span) {
	lines, start := f.LinesOf(region), region.Start
	for line := lines.First + 1; line <= lines.Last; line++ {
		text, above := f.LineText(line), f.LineText(line-1)
		opens := text != "" && (isName(text[:1]) && text[0] != '#' || text[0] == '@') && !strings.HasPrefix(text, "end")
		separated := above == "" || strings.HasPrefix(above, "}") || strings.HasSuffix(above, "*/") ||
			slices.ContainsFunc(f.Language.comments, func(prefix string) bool { return prefix != "@" && strings.HasPrefix(above, prefix) })
		if opens && separated {
			at := f.starts()[line]
			pieces, start = append(pieces, Span{start, at}), at
		}
	}
	return append(pieces, Span{start, region.End})
}

// replaceIfMoreSymbols outlines each piece separately, and uses the result if it has more symbols.
func (f *File) replaceIfMoreSymbols(region Span, pieces []Span) {
	var joined File
	for _, piece := range pieces {
		part := f.outlinePart(f.code, piece)
		if part == nil {
			return
		}
		joined.Symbols, joined.Imports = append(joined.Symbols, part.Symbols...), append(joined.Imports, part.Imports...)
		joined.statements = append(joined.statements, part.statements...)
	}
	before := File{Symbols: slices.DeleteFunc(slices.Clone(f.Symbols), func(s *Symbol) bool { return !region.Contains(s.Span) })}
	if len(slices.Collect(joined.All())) > len(slices.Collect(before.All())) {
		f.Symbols, f.Imports, f.statements = f.withReplacement(region, &joined, 0)
	}
}
