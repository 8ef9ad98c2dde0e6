package predict

import (
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// Site is a place where code is about to be written.
type Site struct {
	Source      *index.Source
	Cursor      int
	Function    *extractors.Symbol // the function that is being written, or nil
	Span        extractors.Span    // that function, or else the lines around the cursor
	Instruction string             // what the user has asked for
	ForTests    bool               // the code will test Function, rather than be part of it
	Edited      []string           // the files that the user has changed lately
}

// looseLines is how many lines before a cursor that is in no function stand in for one.
const looseLines = 20

// SiteAt finds the function around a cursor.
func SiteAt(source *index.Source, cursor int) Site {
	site := Site{Source: source, Cursor: cursor, Function: functionAt(source, cursor)}
	if site.Function != nil {
		site.Span = extractors.Span{Start: min(site.Function.Start, cursor), End: max(site.Function.End, cursor)}
		return site
	}
	line := source.Line(cursor)
	site.Span = extractors.Span{Start: source.SpanOf(extractors.Lines{First: line - looseLines, Last: line}).Start, End: cursor}
	return site
}

// functionAt also finds a function that is ended by indentation, when the cursor is on an empty line below it.
func functionAt(source *index.Source, cursor int) *extractors.Symbol {
	symbol := source.Enclosing(extractors.Span{Start: cursor, End: cursor})
	if symbol != nil && symbol.Kind == extractors.Function {
		return symbol
	}
	before := source.Text[:cursor]
	end := len(strings.TrimRight(before, " \t\n"))
	symbol = source.Enclosing(extractors.Span{Start: end, End: end})
	if symbol != nil && symbol.Kind == extractors.Function &&
		indentation(before[strings.LastIndexByte(before, '\n')+1:]) > indentation(source.LineText(source.Line(symbol.Start))) {
		return symbol
	}
	return nil
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// placeholder stands for the name that is about to be typed.
const placeholder = "_"

// TypingAt is SiteAt for text that is being typed, where a syntax error is the rule and can hide the
// function. It closes the open brackets, and fills in a member's name or an empty block. From then on, the snapshot
// gives that text for the file.
func TypingAt(files *index.Snapshot, name, languageID, text string, cursor int) Site {
	language := extractors.Detect(name, languageID, text)
	if language == nil {
		return SiteAt(files.Adopt(name, languageID, text), cursor)
	}
	var repaired strings.Builder
	repaired.WriteString(text[:cursor])
	if _, afterDot := MemberAccess(text[:cursor]); afterDot || opensIndentedBlock(text[:cursor]) {
		repaired.WriteString(placeholder)
	}
	restOfLine, _, _ := strings.Cut(text[cursor:], "\n")
	repaired.WriteString(restOfLine)
	if unclosed := len(openBrackets(language, text)); unclosed > 0 {
		open := openBrackets(language, text[:cursor+len(restOfLine)])
		for i := range min(len(open), unclosed) {
			repaired.WriteByte(closers[strings.IndexByte(openers, open[len(open)-1-i])])
		}
	}
	repaired.WriteString(text[cursor+len(restOfLine):])
	return SiteAt(files.Adopt(name, languageID, repaired.String()), cursor)
}

// opensIndentedBlock reports whether text ends on an empty line below one that ends in a colon.
func opensIndentedBlock(text string) bool {
	code := strings.TrimRight(text, " \t\n")
	return strings.HasSuffix(code, ":") && strings.Contains(text[len(code):], "\n")
}

const openers, closers = "([{", ")]}"

// openBrackets lists the brackets that code leaves open, the outermost first.
func openBrackets(language *extractors.Language, code string) (open []byte) {
	for at := 0; at < len(code); at = skip(code, at, language.CommentPrefix()) {
		if strings.IndexByte(openers, code[at]) >= 0 {
			open = append(open, code[at])
		} else if strings.IndexByte(closers, code[at]) >= 0 && len(open) > 0 {
			open = open[:len(open)-1]
		}
	}
	return open
}

// MemberAccess reports whether text ends in "value." and perhaps the start of a name. It returns the offset of that name.
func MemberAccess(text string) (name int, found bool) {
	name = len(text)
	for name > 0 && inName(text[name-1]) {
		name--
	}
	operator := name - operatorBefore(text, name)
	return name, operator < name && operator > 0 && text[operator-1] != ' '
}
