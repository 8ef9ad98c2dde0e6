package extractors

import (
	"reflect"
	"slices"
	"strings"
)

// Hoist takes the package clause and the imports off the top of declarations that are to replace
// target. It returns the rest of code, the imports that f lacks, and the offset where they belong.
func (f *File) Hoist(code string, target Span) (rest, imports string, at int) {
	given := Parse(f.Language, code)
	opening := given.openingPreamble()
	declares := slices.ContainsFunc(given.Symbols, func(s *Symbol) bool { return s.Kind == Function || s.Kind == Type })
	at, lead, trail, ok := f.placeForImports(target)
	if opening == 0 || !declares || !ok {
		return code, "", 0
	}
	var last Span
	lacks := func(statement Span) {
		if statement != last && given.Line(statement.Start) < opening {
			imports, last = imports+f.withoutKnownLines(given.TextOf(given.SpanOf(given.LinesOf(statement))))+"\n", statement
		}
	}
	for _, each := range given.Imports {
		if !f.imports(each) {
			lacks(each.Span)
		}
	}
	for _, symbol := range given.Symbols { // as in "const a = require('a')"
		if len(f.Named(symbol.Name)) == 0 {
			lacks(symbol.Span)
		}
	}
	if imports != "" {
		imports = lead + imports + trail
	}
	return code[given.SpanOf(Lines{opening, opening}).Start:], imports, at
}

// placeForImports finds where new imports go, and the empty lines that they need there. There is
// no such place if target includes the top of the file, since its replacement then holds the imports.
func (f *File) placeForImports(target Span) (at int, lead, trail string, ok bool) {
	for _, run := range f.Preamble() {
		switch span := f.SpanOf(run); {
		case len(f.indentAt(f.Trim(span).Start)) > len(f.Margin(target)) || span.Start >= target.End:
		case span.End >= target.Start:
			return 0, "", "", false
		default:
			at, ok = span.End+1, true
		}
	}
	if ok && len(f.Imports) == 0 && f.Namespace != "" {
		lead = "\n"
	} else if !ok && len(f.Symbols) > 0 {
		at, trail = f.SpanOf(f.Extent(f.Symbols[0])).Start, "\n"
		ok = at < f.SpanOf(f.LinesOf(target)).Start
	}
	return at, lead, trail, ok
}

// Margin is the indentation of the top level around a span. It is "" but in a component whose script is indented.
func (f *File) Margin(span Span) string {
	if f.Language == nil || !f.Language.embedded {
		return ""
	}
	for _, statement := range slices.Backward(f.statements) {
		if statement.Start <= f.Trim(span).Start {
			return f.indentAt(statement.Start)
		}
	}
	return ""
}

// WithoutEchoes drops the declarations of code that f holds, word for word, outside target.
func (f *File) WithoutEchoes(code string, target Span) string {
	given, rest := Parse(f.Language, code), code
	for _, symbol := range slices.Backward(given.Symbols) {
		whole := given.SpanOf(given.Extent(symbol))
		alone := !slices.ContainsFunc(given.Symbols, func(s *Symbol) bool { return s != symbol && s.Start < whole.End && s.End > whole.Start })
		if alone && symbol.Kind != Variable && slices.ContainsFunc(f.Named(symbol.Name), func(own *Symbol) bool {
			return (own.End <= target.Start || own.Start >= target.End) && (own.Parent == nil || own.Parent.Start <= target.Start && own.Parent.End > target.Start) &&
				slices.Equal(strings.Fields(f.TextOf(own.Span)), strings.Fields(given.TextOf(symbol.Span)))
		}) {
			rest = rest[:whole.Start] + strings.TrimLeft(rest[whole.End:], "\n")
		}
	}
	if strings.TrimSpace(rest) == "" {
		return code
	}
	return rest
}

func indented(line string) bool { return strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t") }

// openingPreamble is the number of lines before the first that is neither empty nor of the preamble.
func (f *File) openingPreamble() (count int) {
	for _, run := range f.Preamble() {
		if run.First > count && strings.TrimSpace(f.TextOf(f.SpanOf(Lines{count, run.First - 1}))) != "" {
			break
		}
		count = run.Last + 1
	}
	return count
}

func (f *File) imports(wanted Import) bool {
	return slices.ContainsFunc(f.Imports, func(own Import) bool { return own.As == wanted.As && reflect.DeepEqual(own.Target, wanted.Target) })
}

// withoutKnownLines drops from an import of several lines the inner ones that f has already.
func (f *File) withoutKnownLines(statement string) string {
	known := map[string]bool{}
	for _, run := range f.Preamble() {
		for line := range strings.Lines(f.TextOf(f.SpanOf(run))) {
			known[strings.TrimSpace(strings.TrimPrefix(line, "import "))] = true
		}
	}
	return strings.Join(slices.DeleteFunc(strings.Split(statement, "\n"), func(line string) bool {
		return indented(line) && known[strings.TrimSpace(line)]
	}), "\n")
}
