package render

import (
	"strings"

	"github.com/rivo/uniseg"
)

// Style is a list of SGR parameters. Only the terminal's own palette is used, so that it suits any theme.
type Style string

// The styles.
const (
	Plain     Style = ""
	Bold      Style = "1"
	Dim       Style = "2"
	italic    Style = "3"
	underline Style = "4"
	Reverse   Style = "7"
	struck    Style = "9"
	Red       Style = "31"
	green     Style = "32"
	Yellow    Style = "33"
	blue      Style = "34"
	magenta   Style = "35"
	Cyan      Style = "36"
)

func (s Style) with(other Style) Style { return Style(strings.Trim(string(s+";"+other), ";")) }

// paint sets the style for this text alone, so that none is ever left on.
func (s Style) paint(text string) string {
	if s == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[m"
}

// Width is the number of cells that painted text takes.
func Width(text string) (cells int) {
	for text != "" {
		shown, rest, _ := strings.Cut(text, "\x1b[")
		_, text, _ = strings.Cut(rest, "m")
		cells += uniseg.StringWidth(shown)
	}
	return cells
}

// Clip returns as much of the start of unpainted text as fits in one row of so many cells.
func Clip(text string, cells int) string {
	text = strings.NewReplacer("\t", "    ", "\n", " ").Replace(text[:min(len(text), 32*max(cells, 0))])
	for graphemes := uniseg.NewGraphemes(text); graphemes.Next(); {
		if cells -= graphemes.Width(); cells < 0 {
			end, _ := graphemes.Positions()
			return text[:end]
		}
	}
	return text
}
