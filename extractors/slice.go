package extractors

import (
	"slices"
	"strings"
)

const (
	maxHeaderLines  = 14 // the most lines shown of a signature
	maxValueLines   = 4  // the most lines of a variable that is shown whole
	maxSummaryLines = 4  // the most lines shown of a comment's first paragraph
)

// Signature is the lines that say what symbol is, with the headers of its parents.
func (f *File) Signature(symbol *Symbol) []Lines {
	lines := append(f.Parents(symbol), f.header(symbol))
	if last := f.LinesOf(symbol.Span).Last; symbol.Kind == Type && symbol.HasBody() && strings.Contains(f.LineText(last), symbol.Name) {
		lines = append(lines, Lines{last, last}) // as in "typedef struct { } name;"
	}
	return Merge(lines)
}

// Summary is the signature with the first paragraph of the symbol's comment or docstring.
func (f *File) Summary(symbol *Symbol) []Lines {
	comment := f.Comment(symbol)
	last := comment.First - 1
	for seen := false; last < comment.Last && last-comment.First+1 < maxSummaryLines; last++ {
		words := strings.Trim(f.LineText(last+1), " \t/*#-\"'")
		if seen && (words == "" || words[0] == '@') {
			break
		}
		seen = seen || words != ""
	}
	if last+1 == comment.Last {
		last++ // the line that closes it
	}
	return Merge(append(f.Signature(symbol), Lines{comment.First, last}))
}

// Whole is all of symbol, with its comment and the headers of its parents.
func (f *File) Whole(symbol *Symbol) []Lines {
	return Merge(append(f.Parents(symbol), f.Extent(symbol)))
}

// Extent is symbol's own lines, with its comment.
func (f *File) Extent(symbol *Symbol) Lines {
	return Lines{f.commentStart(symbol), f.LinesOf(symbol.Span).Last}
}

// Body is all of symbol, but only the summary of a comment above it.
func (f *File) Body(symbol *Symbol) []Lines {
	return Merge(append(f.Summary(symbol), f.LinesOf(symbol.Span)))
}

// Interface is the summary of a type with the signatures of its members.
func (f *File) Interface(symbol *Symbol) []Lines {
	lines := f.Summary(symbol)
	for _, member := range symbol.Members {
		lines = append(lines, f.header(member))
	}
	if last := f.LinesOf(symbol.Span).Last; len(strings.TrimSpace(f.LineText(last))) <= len("end") {
		lines = append(lines, Lines{last, last})
	}
	return Merge(lines)
}

// Parents is the headers of the declarations and the group around symbol.
func (f *File) Parents(symbol *Symbol) (lines []Lines) {
	for ; symbol != nil; symbol = symbol.Parent {
		if symbol.group > 0 {
			line := f.Line(symbol.Start - symbol.group)
			lines = append(lines, Lines{line, line})
		}
		if symbol.Parent != nil && symbol.Parent.Kind != Function { // a field belongs to its type, not to the method that assigns it
			lines = append(lines, f.header(symbol.Parent))
		}
	}
	return lines
}

// Preamble is the lines that name the file's package and its imports.
func (f *File) Preamble() (lines []Lines) {
	if f.Namespace != "" {
		lines = append(lines, Lines{f.Line(f.namespaceAt), f.Line(f.namespaceAt)})
	}
	for _, each := range f.Imports {
		if each.Only != Outwards {
			lines = append(lines, f.LinesOf(each.Span))
		}
	}
	for _, symbol := range f.Symbols {
		if symbol.Required() {
			lines = append(lines, f.LinesOf(symbol.Span))
		}
	}
	return Merge(lines)
}

// Required reports whether the symbol only names a module or a part of one, as in
// "const { a } = require('b')".
func (s *Symbol) Required() bool {
	e := s.Type
	for e != nil && e.Op == Member {
		e = e.X
	}
	return s.Kind == Variable && e != nil && e.Op == Module
}

// Heading is the text of a declaration up to its body, which tells overloads apart.
func (f *File) Heading(symbol *Symbol) string {
	if symbol.headerEnd > symbol.Start {
		return f.Text[symbol.Start:symbol.headerEnd]
	}
	return f.TextOf(symbol.Span)
}

func (f *File) header(symbol *Symbol) Lines {
	lines := f.LinesOf(symbol.Span)
	switch {
	case symbol.headerEnd > symbol.Start:
		lines.Last = f.Line(symbol.headerEnd - 1)
	case symbol.Kind == Variable && lines.Count() > maxValueLines:
		lines.Last = lines.First
	}
	// Long decorators are dropped first, since the name comes after them.
	for lines.Count() > maxHeaderLines && !strings.Contains(f.LineText(lines.First), symbol.Name) {
		lines.First++
	}
	lines.Last = min(lines.Last, lines.First+maxHeaderLines-1)
	return lines
}

// Comment is the lines of symbol's docstring, or else of the comment above it. It may be empty.
func (f *File) Comment(symbol *Symbol) Lines {
	if symbol.headerEnd > 0 && f.Text[symbol.headerEnd-1] == ':' {
		body := strings.TrimLeft(f.Text[symbol.headerEnd:symbol.End], " \t\nr")
		if quote := body[:min(3, len(body))]; quote == `"""` || quote == "'''" {
			start := symbol.End - len(body)
			return f.LinesOf(Span{start, start + 4 + strings.Index(body[3:], quote)})
		}
	}
	return Lines{f.commentStart(symbol), f.Line(symbol.Start) - 1}
}

// commentStart is the first line of the comments and attributes directly above symbol.
func (f *File) commentStart(symbol *Symbol) int {
	line := f.Line(symbol.Start)
	for line > 0 {
		above := strings.TrimSpace(f.LineText(line - 1))
		if strings.HasSuffix(above, "*/") {
			opening := strings.LastIndex(f.Text[:f.starts()[line]], "/*")
			if opening < 0 || len(f.indentAt(opening)) != opening-f.starts()[f.Line(opening)] {
				break
			}
			line = f.Line(opening)
		} else if slices.ContainsFunc(f.Language.comments, func(prefix string) bool { return strings.HasPrefix(above, prefix) }) {
			line--
		} else {
			break
		}
	}
	return line
}
