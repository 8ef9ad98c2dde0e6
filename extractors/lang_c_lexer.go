package extractors

import "strings"

// cToken is a word, a literal, a punctuation mark or a whole preprocessor directive.
type cToken struct {
	text  string
	start int
}

func (t cToken) span() Span { return Span{t.start, t.start + len(t.text)} }

// cTokens splits C or C++ into tokens, without its comments.
func cTokens(text string) []cToken {
	tokens := make([]cToken, 0, len(text)/8)
	for at := 0; at < len(text); {
		rest := text[at:]
		if rest[0] <= ' ' {
			at++
			continue
		}
		length := cCommentLength(rest)
		if length == 0 {
			length = cTokenLength(rest)
			if rest[0] == '#' {
				length = cDirectiveLength(rest)
			}
			tokens = append(tokens, cToken{rest[:length], at})
		}
		at += length
	}
	return tokens
}

// cCommentLength measures the comment at the start of text. It is 0 if there is none.
func cCommentLength(text string) int {
	switch {
	case strings.HasPrefix(text, "//"):
		line, _, _ := strings.Cut(text, "\n")
		return len(line)
	case strings.HasPrefix(text, "/*"):
		return lengthThrough(text, 2, "*/")
	}
	return 0
}

func cTokenLength(text string) int {
	switch first := text[0]; {
	case strings.HasPrefix(text, `R"`):
		opening := lengthThrough(text, 2, "(")
		return lengthThrough(text, opening, ")"+strings.TrimSuffix(text[2:opening], "(")+`"`)
	case first == '"' || first == '\'':
		length := 1
		for ; length < len(text) && text[length] != first && text[length] != '\n'; length++ {
			if text[length] == '\\' {
				length++
			}
		}
		if length < len(text) && text[length] == first {
			length++
		}
		return min(length, len(text))
	case isWordByte(first):
		length := 1
		for length < len(text) && (isWordByte(text[length]) || isDigit(first) && text[length] == '\'') {
			length++
		}
		return length
	case strings.HasPrefix(text, "::") || strings.HasPrefix(text, "->"):
		return 2
	}
	return 1
}

// cDirectiveLength measures a directive with its continuation lines, but without a comment at its end.
func cDirectiveLength(text string) (length int) {
	for at := 0; at < len(text) && text[at] != '\n'; {
		switch comment := cCommentLength(text[at:]); {
		case comment > 0:
			at += comment
		case strings.HasPrefix(text[at:], "\\\n"):
			at += 2
		case text[at] <= ' ':
			at++
		default:
			at += cTokenLength(text[at:])
			length = at
		}
	}
	return length
}

// cClosing returns the index of the bracket that closes tokens[open]. If none does, it returns open.
func cClosing(tokens []cToken, open int) int {
	// No real parameter list is longer, and the bound keeps many unclosed brackets from taking quadratic time.
	const maxTokens = 1000
	opener, depth := tokens[open].text, 0
	kind := strings.Index("([<", opener)
	for i := open; i < min(len(tokens), open+maxTokens); i++ {
		switch tokens[i].text {
		case opener:
			depth++
		case ")]>"[kind : kind+1]:
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return open
}
