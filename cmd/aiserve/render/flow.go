package render

import (
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// longestWord keeps text with no spaces from being held back for ever.
const longestWord = 2000

// flow breaks one paragraph into rows, between words.
type flow struct {
	out   *strings.Builder
	width func() int // asked for each word, so that a resize takes effect at once
	hang  string     // starts each row after the first

	column int
	spaces int
	word   []piece // not yet placed
	size   int     // of word, in bytes
}

type piece struct {
	text  string
	style Style
}

// begin writes what stands before the first word.
func (f *flow) begin(marker, hang string) {
	f.out.WriteString(marker)
	f.column, f.hang = Width(marker), hang
}

func (f *flow) add(text string, style Style) {
	for _, r := range text {
		space := r == ' ' || r == '\t'
		if space || f.size > longestWord || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) {
			f.place()
		}
		if space {
			f.spaces++
			continue
		}
		if len(f.word) == 0 || f.word[len(f.word)-1].style != style {
			f.word = append(f.word, piece{style: style})
		}
		f.word[len(f.word)-1].text += string(r)
		f.size += len(string(r))
	}
}

// place leaves a word that is longer than a row to the terminal, so that an address can be copied whole.
func (f *flow) place() {
	if len(f.word) == 0 {
		return
	}
	var painted string
	cells, width := 0, f.width()
	for _, each := range f.word {
		painted, cells = painted+each.style.paint(each.text), cells+uniseg.StringWidth(each.text)
	}
	if f.column+f.spaces+cells > width && f.column > Width(f.hang) {
		f.out.WriteString("\n")
		f.begin(f.hang, f.hang)
		f.spaces = 0
	}
	f.out.WriteString(strings.Repeat(" ", f.spaces) + painted)
	f.column, f.spaces, f.word, f.size = f.column+f.spaces+cells, 0, f.word[:0], 0
}

// held is what has been added and not placed.
func (f *flow) held() string {
	text := strings.Repeat(" ", f.spaces)
	for _, each := range f.word {
		text += each.text
	}
	return text
}

func (f *flow) end() {
	f.place()
	f.out.WriteString("\n")
	f.column, f.spaces = 0, 0
}
