package extractors

import "strings"

// cMask hides what only a preprocessor understands. No macro is expanded: each is known by its
// spelling and its place. This file deals with directives, and lang_c_macros.go with declarations.
type cMask struct {
	text string
	code []byte
}

func maskC(text string, code []byte) {
	m := cMask{text, code}
	m.declarations(m.directives(cTokens(text)))
}

func (m cMask) blank(tokens ...cToken) {
	for _, token := range tokens {
		fill(m.code, token.span(), ' ')
	}
}

// cBranch is one branch of a conditional.
type cBranch struct {
	directive cToken
	first     int // the index of its first token
}

// directives blanks the lines of each conditional, because the grammar reads those only between whole
// statements. It returns the tokens that remain, without any directives.
func (m cMask) directives(tokens []cToken) []cToken {
	var open [][]cBranch
	kept := tokens[:0]
	for _, token := range tokens {
		if token.text[0] != '#' {
			kept = append(kept, token)
			continue
		}
		innermost, branch := len(open)-1, cBranch{token, len(kept)}
		switch rest := strings.TrimLeft(token.text, "# \t"); {
		case strings.HasPrefix(rest, "define"):
			m.uncomment(token)
		case strings.HasPrefix(rest, "if"):
			open = append(open, []cBranch{branch})
		case strings.HasPrefix(rest, "el") && innermost >= 0:
			open[innermost] = append(open[innermost], branch)
		case strings.HasPrefix(rest, "endif") && innermost >= 0:
			kept = m.flatten(append(open[innermost], branch), kept)
			open = open[:innermost]
		}
	}
	return kept
}

// flatten keeps every branch of a conditional if they can follow one another, and otherwise only
// the first. The last of branches is the #endif. It returns the tokens that remain.
func (m cMask) flatten(branches []cBranch, tokens []cToken) []cToken {
	allWhole := true
	for i, branch := range branches {
		m.blank(branch.directive)
		if i > 0 && len(branches) > 2 {
			allWhole = allWhole && wholeStatements(tokens[branches[i-1].first:branch.first])
		}
	}
	if allWhole {
		return tokens
	}
	m.blank(tokens[branches[1].first:]...)
	return tokens[:branches[1].first]
}

// wholeStatements reports whether tokens close every bracket that they open, and stop at the end of
// a statement, an item or a macro.
func wholeStatements(tokens []cToken) bool {
	depth := 0
	for _, token := range tokens {
		switch token.text {
		case "(", "{":
			depth++
		case ")", "}":
			depth--
		}
	}
	if len(tokens) == 0 || depth != 0 {
		return depth == 0
	}
	last := tokens[len(tokens)-1].text
	return strings.Contains(";},:", last) || macroLike(last)
}

// uncomment makes the comments inside a macro's body a part of it. The grammar ends the body at the first.
func (m cMask) uncomment(define cToken) {
	for at, end := define.start, define.span().End; at < end; at++ {
		if strings.HasPrefix(m.text[at:end], "/*") {
			comment := at + cCommentLength(m.text[at:end])
			m.code[at] = ' '
			for ; at < comment-1; at++ {
				if m.code[at] == '\n' && m.code[at-1] != '\\' {
					m.code[at] = ' '
				}
			}
			m.code[at] = ' '
		}
	}
}
