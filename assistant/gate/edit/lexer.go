package edit

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

type tokenKind uint8

const (
	noToken tokenKind = iota
	commentToken
	stringToken
	docstringToken // a comment in the form of a string
	scalarToken    // a string that must be indented with the code, as in YAML
)

// token is a comment or a string, from start up to end.
type token struct {
	kind       tokenKind
	start, end int
}

// rule reads the token that starts at text[at], if there is one of its kind.
type rule func(text string, at int) token

// openers holds the first character of every token.
const openers = "\"'`/#<-;%[{(=$@|>"

// tokens lists the comments and strings of text, in order.
func (s Syntax) tokens(text string) (tokens []token) {
	for at := 0; at < len(text); at++ {
		if text[at] == '\\' {
			at++
			continue
		}
		if strings.IndexByte(openers, text[at]) < 0 {
			continue
		}
		for _, read := range s.rules {
			if t := read(text, at); t.kind != noToken {
				tokens, at = append(tokens, t), t.end-1
				break
			}
		}
	}
	return tokens
}

// tokenAround finds the token that starts before offset and ends after it.
func tokenAround(tokens []token, offset int) (token, bool) {
	i, _ := slices.BinarySearchFunc(tokens, offset, func(t token, offset int) int { return t.start - offset })
	if i == 0 || tokens[i-1].end <= offset {
		return token{}, false
	}
	return tokens[i-1], true
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd is the offset of the newline that follows at, or the length of text.
func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(text)
}

func lineComment(open string) rule {
	return func(text string, at int) token {
		if !strings.HasPrefix(text[at:], open) {
			return token{}
		}
		return token{commentToken, at, lineEnd(text, at)}
	}
}

// spacedComment opens only after white space, unlike the sign in "$#" or in a URL. "#[" opens an attribute.
func spacedComment(open string) rule {
	read := lineComment(open)
	return func(text string, at int) token {
		if at > 0 && text[at-1] > ' ' || strings.HasPrefix(text[at:], "#[") {
			return token{}
		}
		return read(text, at)
	}
}

func blockComment(open, closing string) rule { return delimited(commentToken, open, closing) }

func rawString(open, closing string) rule { return delimited(stringToken, open, closing) }

func delimited(kind tokenKind, open, closing string) rule {
	return func(text string, at int) token {
		if !strings.HasPrefix(text[at:], open) {
			return token{}
		}
		return token{kind, at, endOf(text, at+len(open), closing)}
	}
}

// endOf is the offset after the next closing delimiter, or the length of text.
func endOf(text string, from int, closing string) int {
	if i := strings.Index(text[from:], closing); i >= 0 {
		return from + i + len(closing)
	}
	return len(text)
}

// shortString ends on its line, unless a backslash continues it.
func shortString(quote string) rule { return escapedString(quote, "\n") }

func longString(quote string) rule { return escapedString(quote, "") }

// escapedString reads a string with backslash escapes. A quote that is not closed before a forbidden character opens none.
func escapedString(quote, forbidden string) rule {
	return func(text string, at int) token {
		if !strings.HasPrefix(text[at:], quote) {
			return token{}
		}
		for i := at + len(quote); i < len(text) && strings.IndexByte(forbidden, text[i]) < 0; i++ {
			if text[i] == '\\' {
				i++
			} else if strings.HasPrefix(text[i:], quote) {
				return token{stringToken, at, i + len(quote)}
			}
		}
		return token{}
	}
}

// templateString reads JavaScript's template, whose substitutions may hold more templates.
func templateString(text string, at int) token {
	if text[at] != '`' {
		return token{}
	}
	open := []byte{'`'}
	for i := at + 1; i < len(text); i++ {
		switch c, inText := text[i], open[len(open)-1] == '`'; {
		case c == '\\':
			i++
		case c == '`' && inText, c == '}' && !inText:
			open = open[:len(open)-1]
		case c == '`', c == '{' && (!inText || text[i-1] == '$'):
			open = append(open, c)
		}
		if len(open) == 0 {
			return token{stringToken, at, i + 1}
		}
	}
	return token{}
}

// regexpLiteral keeps the quotes in a regular expression from opening a string. Division follows a value.
func regexpLiteral(text string, at int) token {
	if text[at] != '/' {
		return token{}
	}
	if before := strings.TrimRight(text[:at], " "); before != "" && !strings.Contains("(,=:[!&|?~", before[len(before)-1:]) {
		return token{}
	}
	return shortString("/")(text, at)
}

// docstring reads Python's string that is a statement of its own, at the start of a block or of the file.
func docstring(text string, at int) token {
	quote := text[at:min(at+3, len(text))]
	if quote != `"""` && quote != "'''" {
		return token{}
	}
	lead := strings.TrimRight(text[:at], "rRuU")
	above := strings.TrimSpace(lead)
	if above != "" && (!strings.HasSuffix(above, ":") || !blank(lead[lineStart(lead, len(lead)):])) {
		return token{}
	}
	t := longString(quote)(text, at)
	if t.kind == noToken || strings.HasPrefix(text[t.end:], ",") {
		return token{}
	}
	return token{docstringToken, len(lead), t.end}
}

func rustRawString(text string, at int) token {
	if at == 0 || text[at-1] != 'r' {
		return token{}
	}
	hashes := text[at : len(text)-len(strings.TrimLeft(text[at:], "#"))]
	return rawString(hashes+`"`, `"`+hashes)(text, at)
}

func cppRawString(text string, at int) token {
	const longestTag = 16
	if at == 0 || text[at-1:at+1] != `R"` {
		return token{}
	}
	tag, _, found := strings.Cut(text[at+1:min(at+2+longestTag, len(text))], "(")
	if !found {
		return token{}
	}
	return token{stringToken, at, endOf(text, at+1, ")"+tag+`"`)}
}

// csharpRawString reads a verbatim string, in which quotes are doubled, or one in three quotes or more.
func csharpRawString(text string, at int) token {
	if rest, verbatim := strings.CutPrefix(text[at:], "@"); verbatim && strings.HasPrefix(strings.TrimPrefix(rest, "$"), `"`) {
		end := endOf(text, endOf(text, at, `"`), `"`)
		for strings.HasPrefix(text[end:], `"`) {
			end = endOf(text, end+1, `"`)
		}
		return token{stringToken, at, end}
	}
	if quotes := text[at : len(text)-len(strings.TrimLeft(text[at:], `"`))]; len(quotes) >= 3 {
		return rawString(quotes, quotes)(text, at)
	}
	return token{}
}

func luaLongString(text string, at int) token {
	if text[at] != '[' {
		return token{}
	}
	level := text[at+1 : len(text)-len(strings.TrimLeft(text[at+1:], "="))]
	return rawString("["+level+"[", "]"+level+"]")(text, at)
}

var (
	characterPattern = lazyPattern(`^'(?:\\.[^'\n]{0,8}|[^'\\\n])'`)
	percentPattern   = lazyPattern(`^%[qQ]?[({\[]`)
	scalarPattern    = lazyPattern(`^[|>][-+0-9]{0,2}(?: +#.*| *)\n`)
	heredocPattern   = lazyPattern(`^<<[-<~]? ?["'\\]?([A-Za-z_][\w-]*)`)
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// character tells a character in quotes from a lifetime, and from a separator of digits.
func character(text string, at int) token {
	if text[at] == '\'' {
		if match := characterPattern().FindString(text[at:]); match != "" {
			return token{stringToken, at, at + len(match)}
		}
	}
	return token{}
}

// percentString reads Ruby's %q(…), in which brackets nest.
func percentString(text string, at int) token {
	if text[at] != '%' || !percentPattern().MatchString(text[at:]) {
		return token{}
	}
	from := at + len(percentPattern().FindString(text[at:]))
	open := text[from-1]
	closing := ")}]"[strings.IndexByte("({[", open)]
	for i, depth := from, 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case open:
			depth++
		case closing:
			depth--
		}
		if depth == 0 {
			return token{stringToken, at, i + 1}
		}
	}
	return token{}
}

// heredoc reads up to the line that holds the tag. With no such line, the signs were a shift.
func heredoc(text string, at int) token {
	if !strings.HasPrefix(text[at:], "<<") {
		return token{}
	}
	const longestHeader = 400 // so that a line of minified code is not read again for each shift in it
	header, _, whole := strings.Cut(text[at:min(at+longestHeader, len(text))], "\n")
	if !whole {
		return token{}
	}
	end := at + len(header)
	for i := range len(header) { // one line may open several
		match := heredocPattern().FindStringSubmatch(header[i:])
		if match == nil || i > 0 && header[i-1] == '<' {
			continue
		}
		offset := end
		for line := range strings.Lines(text[end:]) {
			rest, tagged := strings.CutPrefix(strings.TrimSpace(line), match[1])
			if tagged && (rest == "" || strings.Contains(";,)]", rest[:1])) {
				end = offset + len(indentOf(line)) + len(match[1])
				break
			}
			offset += len(line)
		}
	}
	if end == at+len(header) {
		return token{}
	}
	return token{stringToken, at, end}
}

// blockScalar reads YAML's "|" or ">", with the lines below it that are indented as far as the first.
func blockScalar(text string, at int) token {
	if at == 0 || text[at-1] != ' ' || text[at] != '|' && text[at] != '>' || !scalarPattern().MatchString(text[at:]) {
		return token{}
	}
	end, least := lineEnd(text, at)+1, len(indentOf(text[lineStart(text, at):]))+1
	first := true
	for line := range strings.Lines(text[end:]) {
		if !blank(line) {
			if len(indentOf(line)) < least {
				break
			}
			if first {
				least, first = len(indentOf(line)), false
			}
		}
		end += len(line)
	}
	return token{scalarToken, at, end}
}
