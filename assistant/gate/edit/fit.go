package edit

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
)

// Source is a text that code is fitted into.
type Source struct {
	text   string
	syntax Syntax
	tokens func() []token
	step   func() string
}

// NewSource prepares text, which is read only once however much is fitted into it.
func NewSource(text string, syntax Syntax) *Source {
	s := &Source{text: text, syntax: syntax}
	s.tokens = sync.OnceValue(func() []token { return syntax.tokens(text) })
	s.step = sync.OnceValue(func() string { return step(codeLines(text, 0, s.tokens())) })
	return s
}

// Replace puts code in the place of the text from start up to end, fitted to it. The result ends
// in a newline there exactly if the replaced text did.
func (s *Source) Replace(start, end int, code string) string {
	code, old := wholeLines(code), s.text[start:end]
	if old == "" {
		return s.text[:start] + code + s.text[end:]
	}
	// The selection's own empty lines, at either end, stay.
	start += len(old) - len(strings.TrimLeft(old, "\n"))
	end = start + len(strings.TrimRight(s.text[start:end], " \t\n"))
	first := lineStart(s.text, start)
	lead := s.text[first:start]
	if blank(lead) {
		code, start = s.fit(s.linesAt(first, end, code), s.lines(first, end)), first
	} else {
		code = indentOf(old) + strings.TrimLeft(s.fit(s.linesAt(start, end, code), s.lines(first, end)), " \t")
	}
	return s.text[:start] + strings.TrimSuffix(code, "\n") + s.text[end:]
}

// AtMargin fits code that is to stand at the top level, which has this margin.
func (s *Source) AtMargin(code, margin string) string {
	return s.fit(codeLines(code, 0, s.syntax.tokens(code)), []codeLine{{text: margin + "top\n"}})
}

// wholeLines drops the empty lines around code, and ends it in a newline.
func wholeLines(code string) string {
	code = strings.TrimRight(code, " \t\n")
	return code[lineStart(code, len(code)-len(strings.TrimLeft(code, " \t\n"))):] + "\n"
}

// lines splits the text from start up to end, which is not past the last line's newline.
func (s *Source) lines(start, end int) []codeLine {
	return codeLines(s.text[start:end]+"\n", start, s.tokens())
}

// linesAt splits code as it would be read between start and end, either of which may lie in a string.
func (s *Source) linesAt(start, end int, code string) []codeLine {
	var before, after string
	if t, inside := tokenAround(s.tokens(), start); inside {
		before = s.text[lineStart(s.text, t.start):start]
	}
	if t, inside := tokenAround(s.tokens(), end); inside {
		after = s.text[end:t.end]
	}
	return codeLines(code, len(before), s.syntax.tokens(before+code+after))
}

// fit gives lines the margin of the old ones that they replace, in the steps that the text uses.
func (s *Source) fit(lines, old []codeLine) string {
	if len(lines) == 0 {
		return ""
	}
	if trimmedAlone(lines, old) {
		lines[0].text = indentOf(old[0].text) + lines[0].text
	}
	have, anyNew := margin(lines)
	want, anyOld := margin(old)
	if !anyNew || !anyOld {
		return joinLines(lines)
	}
	return reindent(lines, old, indentation{have, step(lines)}, indentation{want, s.stepIn(old)})
}

// trimmedAlone reports whether only the first of lines has lost its indentation, as often happens.
func trimmedAlone(lines, old []codeLine) bool {
	first := lines[0]
	rest, _ := margin(lines[1:])
	oldRest, _ := margin(old[1:])
	isBody := endsInAny(first.text, ":") && len(lines) > 1 && indentOf(lines[1].text) == indentOf(old[0].text)
	return indentOf(first.text) == "" && (rest != "" && rest == oldRest && !isBody || first.quoted() && len(lines) == 1)
}

func (s *Source) stepIn(lines []codeLine) string {
	if own := step(lines); own != "" {
		return own
	}
	return s.step()
}

var errDepth = errors.New("the new text is indented less than its place allows: copy the file's indentation exactly")

// fitLike fits code in the place of whole lines, which the model quoted with other white space.
// The code moves as the quotation must move to match, so a change of depth between the two is kept.
func (s *Source) fitLike(start, end int, quotation, code string) (string, error) {
	old, seen, lines := s.lines(start, end), s.linesAt(start, end, wholeLines(quotation)), s.linesAt(start, end, wholeLines(code))
	if quotedFromFirstWord(seen, lines, old) {
		seen[0].text = old[0].text
		if indentOf(lines[0].text) == "" {
			lines[0].text = indentOf(old[0].text) + lines[0].text
		}
	}
	if sameIndentation(seen, old) {
		return joinLines(lines), nil
	}
	if _, anyCode := margin(old); !anyCode { // inside a string, the quotation alone tells how the model moved it
		for _, each := range [][]codeLine{old, seen, lines} {
			for i := range each {
				each[i].inside = token{}
			}
		}
	}
	quoted, _ := margin(seen)
	have, _ := margin(lines)
	want, _ := margin(old)
	from, to := indentation{quoted, cmp.Or(step(seen), step(lines))}, indentation{want, s.stepIn(old)}
	if from.step == "" && strings.HasPrefix(quoted, "\t") {
		from.step = "\t"
	}
	switch outdent, shallower := strings.CutPrefix(quoted, have); {
	case have == quoted:
	case shallower:
		levels := convert(outdent+".", indentation{step: cmp.Or(from.step, stepLike(outdent, to.step))}, indentation{step: to.step})
		kept, possible := strings.CutSuffix(want, indentOf(levels))
		if !possible {
			return "", errDepth
		}
		from.margin, to.margin = have, kept
	case have == want || !strings.HasPrefix(have, quoted): // the code is not laid out as the quotation is
		from.margin = have
	}
	return reindent(lines, old, from, to), nil
}

// stepLike guesses the model's step from an outdent: the text's own if that is of the same characters.
func stepLike(outdent, own string) string {
	if strings.HasPrefix(outdent, own) {
		return own
	}
	return outdent
}

func sameIndentation(a, b []codeLine) bool {
	return slices.EqualFunc(a, b, func(a, b codeLine) bool { return blank(a.text) || indentOf(a.text) == indentOf(b.text) })
}

// quotedFromFirstWord reports whether the model's lines are at the file's depth, but for the indentation of the first.
func quotedFromFirstWord(seen, lines, old []codeLine) bool {
	if indentOf(seen[0].text) != "" {
		return false
	}
	if len(seen) > 1 {
		return len(seen) == len(old) && sameIndentation(seen[1:], old[1:])
	}
	return indentOf(lines[0].text) == "" && continuesAtDepth(lines, indentOf(old[0].text))
}

// continuesAtDepth reports whether the lines after the first are laid out for a first line that is indented by own.
func continuesAtDepth(lines []codeLine, own string) bool {
	skipped := slices.IndexFunc(lines[1:], func(l codeLine) bool { return !l.quoted() && !blank(l.text) })
	if skipped < 0 {
		return false
	}
	first, second := lines[0].text, lines[1+skipped].text
	nested := endsInAny(first, `{:([,\=+&|`) || strings.HasPrefix(strings.TrimSpace(second), ".")
	switch rest, _ := margin(lines[1:]); {
	case rest == "": // the code may go on at the top level, after a closing bracket or two empty lines
		return !nested && (closesBrackets(second) || skipped >= 2 && blank(joinLines(lines[1:1+skipped])))
	case !strings.HasPrefix(rest, own) && !strings.HasPrefix(own, rest):
		return false
	}
	return !nested || width(indentOf(second)) > width(own) || endsInAny(first, ",") && indentOf(second) == own
}
