package console

import (
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// buffer is the text being written. The cursor is a byte offset, and moves by whole characters
// as a reader sees them, so an accent or an emoji is never split.
type buffer struct {
	text   string
	cursor int
	cut    string
}

func (b *buffer) set(text string) { b.text, b.cursor = text, len(text) }

// replace puts text in the place of all between the cursor and other, and returns what was there.
func (b *buffer) replace(other int, text string) (removed string) {
	start, end := min(b.cursor, other), max(b.cursor, other)
	removed = b.text[start:end]
	b.text, b.cursor = b.text[:start]+text+b.text[end:], start+len(text)
	return removed
}

// edit carries out a key that only moves or changes text.
func (b *buffer) edit(pressed key) {
	switch motion, cuts := strings.CutPrefix(pressed.name, "cut-"); {
	case pressed.name == "":
		b.replace(b.cursor, pressed.text)
	case pressed.name == "newline":
		b.replace(b.cursor, "\n")
	case pressed.name == "put":
		b.replace(b.cursor, b.cut)
	case pressed.name == "backspace":
		b.replace(b.after("left"), "")
	case pressed.name == "delete" || pressed.name == "leave":
		b.replace(b.after("right"), "")
	case cuts && b.after(motion) != b.cursor:
		b.cut = b.replace(b.after(motion), "")
	default:
		b.cursor = b.after(motion)
	}
}

// after returns where a motion would leave the cursor.
func (b *buffer) after(motion string) int {
	before, rest := b.text[:b.cursor], b.text[b.cursor:]
	home := strings.LastIndexByte(before, '\n') + 1
	inWord := func(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || r == '_' }
	between := func(r rune) bool { return !inWord(r) }
	switch motion {
	case "home":
		return home
	case "end":
		return b.cursor + strings.IndexByte(rest+"\n", '\n')
	case "word-left":
		return len(strings.TrimRightFunc(strings.TrimRightFunc(before, between), inWord))
	case "word-right":
		return len(b.text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(rest, between), inWord))
	case "right":
		character, _, _, _ := uniseg.FirstGraphemeClusterInString(rest, -1)
		return b.cursor + len(character)
	case "left":
		last := max(home-1, 0)
		for characters := uniseg.NewGraphemes(before[home:]); characters.Next(); {
			start, _ := characters.Positions()
			last = home + start
		}
		return last
	}
	return b.cursor
}

// row is the part of the text that one row of the screen shows.
type row struct{ start, end int }

// shown is text as the screen has it.
func shown(text string) string { return strings.ReplaceAll(text, "\t", "    ") }

// rows breaks the text at so many cells, after a space if there is one, and returns the row and cell of the cursor too.
func (b *buffer) rows(width int) (rows []row, at, cell int) {
	rows = []row{{}}
	used := 0
	for characters := uniseg.NewGraphemes(b.text); characters.Next(); {
		start, end := characters.Positions()
		cells := uniseg.StringWidth(shown(characters.Str()))
		if characters.Str() == "\n" {
			rows, used = append(rows, row{end, end}), 0
			continue
		}
		for last := &rows[len(rows)-1]; used+cells > width && used > 0; last = &rows[len(rows)-1] {
			if space := strings.LastIndexByte(b.text[last.start:start], ' '); space >= 0 {
				last.end = last.start + space + 1
			}
			rows, used = append(rows, row{last.end, start}), uniseg.StringWidth(shown(b.text[last.end:start]))
		}
		rows[len(rows)-1].end, used = end, used+cells
	}
	for at+1 < len(rows) && rows[at+1].start <= b.cursor {
		at++
	}
	return rows, at, uniseg.StringWidth(shown(b.text[rows[at].start:b.cursor]))
}

// climb moves the cursor up or down a row, and reports whether there was one.
func (b *buffer) climb(by, width int) bool {
	rows, at, cell := b.rows(width)
	if at += by; at < 0 || at >= len(rows) {
		return false
	}
	last := rows[at].end
	if at+1 < len(rows) && rows[at+1].start == last {
		last-- // the end of a broken row is the start of the next
	}
	for b.cursor = rows[at].start; b.cursor < last && b.after("right") <= last; b.cursor = b.after("right") {
		if uniseg.StringWidth(shown(b.text[rows[at].start:b.after("right")])) > cell {
			break
		}
	}
	return true
}
