package extractors

import (
	"slices"
	"strings"
)

const (
	maxSynopsisBytes = 160 // the lines of a signature that end past this are left out
	maxValueBytes    = 40  // a variable's value is left out if it is longer
)

// Synopsis is a declaration's signature on one line, without attributes, comments or body. It
// also returns the lines that it was made from, and whether it had to leave some of them out.
// No line is cut inside a value, since half a secret would not be masked.
func (f *File) Synopsis(symbol *Symbol) (text string, lines Lines, cut bool) {
	lines = f.header(symbol)
	for lines.Count() > 1 && (!strings.Contains(f.LineText(lines.First), symbol.Name) || f.isAttribute(lines.First)) {
		lines.First++
	}
	for line := lines.First; line <= lines.Last; line++ {
		span := f.SpanOf(Lines{line, line})
		if symbol.headerEnd > span.Start {
			span.End = min(span.End, symbol.headerEnd)
		}
		part := f.Language.withoutComment(strings.Join(strings.Fields(f.TextOf(span)), " "))
		if text != "" && len(text)+len(part) > maxSynopsisBytes {
			lines.Last, cut = line-1, true
			break
		}
		if text != "" && part != "" && !strings.HasSuffix(text, "(") && part[0] != ')' {
			text += " "
		}
		text += part
	}
	if name, value, assigned := strings.Cut(text, " = "); assigned && symbol.Kind == Variable &&
		(len(value) > maxValueBytes || lines.Last < f.LinesOf(symbol.Span).Last) {
		text, cut = name, false
	}
	if opening := f.Line(symbol.Start - symbol.group); symbol.group > 0 && opening < lines.First && strings.HasSuffix(f.LineText(opening), "(") {
		text = strings.Trim(f.LineText(opening), " \t(") + " " + text // the keyword of a group such as "const ("
	}
	return strings.TrimRight(text, " {;"), lines, cut
}

// isAttribute reports whether a line holds only a decorator or an annotation.
func (f *File) isAttribute(line int) bool {
	text := strings.TrimSpace(f.LineText(line))
	return strings.HasPrefix(text, "@") && (strings.HasSuffix(text, ")") || !strings.Contains(text, " "))
}

// withoutComment drops the comment that ends a line, unless a quote before it may have begun a string.
func (l *Language) withoutComment(line string) string {
	at := strings.Index(" "+line, " "+l.CommentPrefix()+" ")
	if at < 0 || strings.ContainsAny(line[:at], "\"`") || strings.Count(line[:at], "'")%2 == 1 {
		return line
	}
	return strings.TrimSpace(line[:at])
}

// CommentPrefix starts a comment that runs to the end of its line.
func (l *Language) CommentPrefix() string {
	if len(l.comments) == 0 {
		return "//"
	}
	return l.comments[0]
}

// FirstSentence is the start of a symbol's comment or docstring as plain text. It may be empty.
func (f *File) FirstSentence(symbol *Symbol) string {
	var parts []string
	comment := f.Comment(symbol)
	for line := comment.First; line <= comment.Last && len(parts) < 2; line++ {
		raw := strings.TrimSpace(f.LineText(line))
		text := strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(strings.TrimLeft(strings.TrimPrefix(raw, `r"`), "/*#!-\"'"), "*/"), `"""`))
		if text == "" || text[0] == '@' || text[0] == '[' {
			if len(parts) > 0 {
				break
			}
			continue
		}
		sentence, _, ended := strings.Cut(text+" ", ". ")
		parts = append(parts, strings.TrimSpace(sentence))
		if ended {
			break
		}
	}
	return strings.Join(parts, " ")
}

// BodyStart is the offset after a function's signature and any docstring.
func (f *File) BodyStart(function *Symbol) int {
	if !function.HasBody() {
		return function.End
	}
	start := function.headerEnd
	if comment := f.Comment(function); comment.Count() > 0 {
		start = max(start, f.SpanOf(comment).End)
	}
	return min(start, function.End)
}

// Modifiers lists the words before a symbol's name on its line, such as "private" and "static".
func (f *File) Modifiers(symbol *Symbol) []string {
	before, _, _ := strings.Cut(f.Heading(symbol), symbol.Name)
	return slices.Collect(strings.FieldsSeq(before[strings.LastIndexByte(before, '\n')+1:]))
}
