package edit

import (
	"strings"
	"unicode"
)

// statement is the code of one line, without its comments and with its white space squeezed.
type statement struct {
	code string
	line int // from 0
}

// remark is a line's comment, or an empty statement such as "pass".
type remark struct {
	text     string
	line     int  // from 0
	next     int  // the index of the first statement on a later line
	empty    bool // it is an empty statement
	trailing bool // it follows code on its line
	heading  bool // code of the same block follows it directly
}

var (
	emptyStatement = lazyPattern(`^(?:pass|;|(?:todo|unimplemented)!\(.*\);?|raise NotImplementedError\b.*|throw new NotImplementedException\(.*)$`)
	emptyBody      = lazyPattern(`(?:[{(\[] ?(?:\.{3}|…) ?[})\]][;,)]*|(?::|=>?) (?:\.{3}|…|pass)[;,]?)$`)
	emptyBraces    = lazyPattern(`\{ ?\}[;,)]*$`)
	// These are remarks wherever they stand, as in a string or in Markdown's code.
	bareRemark  = lazyPattern(`^(?:(?://|#|--|/\*|<!--) ?)?[(\[<]?(?:\.{3}|…)(?:$|[ .…)\]>])`)
	proseRemark = lazyPattern(`^[*_]*(?:\([^()]*\)|\[[^\[\]]*\]|（.*）)[*_]*$`)
)

// statements divides text into code and remarks. Lines of mere punctuation are neither, since a
// diff would match them by chance.
func (s Syntax) statements(text string) (statements []statement, remarks []remark) {
	lines, comments := linesOf(text), s.commentsByLine(text)
	waiting := 0 // the first remark of the run that is just above
	for number, line := range lines {
		code, comment := Squeeze(comments[number].code), Squeeze(comments[number].text)
		r := remark{text: comment, line: number, next: len(statements)}
		switch {
		case s.isPlaceholder(code):
			r.text, r.empty = Squeeze(line), true
		case hasWord(code):
			for i := waiting; i < len(remarks); i++ {
				remarks[i].heading = width(indentOf(line)) >= width(indentOf(lines[remarks[i].line]))
			}
			statements = append(statements, statement{code, number})
			r.next, r.trailing = len(statements), true
			if mayBeEmpty(code) && (emptyBody().MatchString(code) || comment != "" && emptyBraces().MatchString(code)) {
				r.text, r.empty = Squeeze(line), true
			}
		}
		if r.text != "" {
			remarks = append(remarks, r)
		}
		if r.text == "" || r.trailing {
			waiting = len(remarks)
		}
	}
	return statements, remarks
}

// mayBeEmpty spares most lines the patterns.
func mayBeEmpty(code string) bool {
	return hasEllipsis(code) || strings.Contains(code, " pass") || strings.Contains(code, "{}") || strings.Contains(code, "{ }")
}

func (s Syntax) isPlaceholder(code string) bool {
	return emptyStatement().MatchString(code) || hasEllipsis(code) && (!hasWord(code) && !closesBrackets(code) || bareRemark().MatchString(code)) ||
		s.prose && proseRemark().MatchString(code)
}

func closesBrackets(code string) bool { return strings.IndexAny(code, ")]}") == 0 }

type dividedLine struct{ code, text string }

// commentsByLine gives the code and the comments of each line of text.
func (s Syntax) commentsByLine(text string) (lines []dividedLine) {
	tokens, start := s.tokens(text), 0
	for line := range strings.Lines(text) {
		var code, comment strings.Builder
		done, end := start, start+len(line)
		for len(tokens) > 0 && tokens[0].start < end {
			t := tokens[0]
			if t.kind == commentToken || t.kind == docstringToken {
				from, to := max(t.start, done), min(t.end, end)
				code.WriteString(text[done:from])
				comment.WriteString(text[from:to])
				done = to
			}
			if t.end > end {
				break
			}
			tokens = tokens[1:]
		}
		lines, start = append(lines, dividedLine{code.String() + text[done:end], comment.String()}), end
	}
	return lines
}

func hasEllipsis(text string) bool {
	return strings.Contains(text, "...") || strings.Contains(text, "…")
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }

func hasWord(text string) bool { return strings.ContainsFunc(text, inWord) }

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !inWord(r) })
}

type wordSet map[string]bool

func wordsOf(statements ...statement) wordSet {
	set := wordSet{}
	for _, s := range statements {
		for _, word := range words(s.code) {
			set[word] = true
		}
	}
	return set
}

// similarity is the share of their words that two lines have in common, from 0 to 1.
func similarity(a, b statement) float64 {
	first, second, shared := wordsOf(a), wordsOf(b), 0
	for word := range first {
		if second[word] {
			shared++
		}
	}
	return float64(2*shared) / float64(max(1, len(first)+len(second)))
}
