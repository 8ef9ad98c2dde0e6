// Package render draws a turn on a terminal: Markdown as it streams, code, diffs and notes.
//
// It only adds to its output, except at the end of the last row, so scrolling and resizing cannot
// spoil it. Markdown libraries cannot do that, because they parse whole documents, in which later
// text changes earlier text. Colours come from the grammars that are linked anyway, since a
// highlighter would build its tables at every start of the language server.
package render

import (
	"fmt"
	"io"
	"strings"

	"aiserve/assistant/support/textutil"
)

// Ability is how much a terminal may be asked to do.
type Ability int

// The abilities.
const (
	Dumb       Ability = iota // text alone
	Monochrome                // the cursor moves, and Markdown keeps its marks
	Colour
)

// Page only ever adds to the screen, except for a tail at the end of the last row, which shows
// what is not settled yet. So it needs no idea of the rows above, and neither scrolling nor a
// resize can put it wrong. All text loses its control characters here.
type Page struct {
	Ability
	out    io.Writer
	buffer strings.Builder
	flow   flow
	answer markdown

	started bool   // something has been drawn
	gap     bool   // an empty row comes before the next
	erase   string // takes the tail away
	folded  string // the latest diff, if only its summary was drawn
}

// NewPage draws on out, whose columns width gives.
func NewPage(out io.Writer, ability Ability, width func() int) *Page {
	p := &Page{Ability: ability, out: out}
	// The last column stays empty, since terminals differ in where it leaves the cursor.
	p.flow = flow{out: &p.buffer, width: func() int { return max(width()-1, 1) }}
	p.answer.Page = p
	return p
}

// Paint styles text, if the terminal has styles.
func (a Ability) Paint(style Style, text string) string {
	if a < Colour {
		return text
	}
	return style.paint(text)
}

// Markdown adds a piece of an answer.
func (p *Page) Markdown(text string) {
	if text = textutil.Printable(text); p.Ability == Colour {
		p.answer.write(text)
	} else {
		p.verbatim(text)
	}
	p.Wait("")
}

func (p *Page) verbatim(text string) {
	for line := range strings.Lines(text) {
		if p.flow.column == 0 && line == "\n" {
			p.gap = true
			continue
		} else if p.flow.column == 0 {
			p.beginRow()
		}
		p.buffer.WriteString(line)
		if p.flow.column += max(1, Width(line)+7*strings.Count(line, "\t")); strings.HasSuffix(line, "\n") {
			p.flow.column = 0
		}
	}
}

// Wait shows status, such as a spinner, until anything else is drawn.
func (p *Page) Wait(status string) {
	held := p.flow.held() + p.answer.pending[:min(len(p.answer.pending), 4096)]
	if status != "" && (held != "" || p.flow.column > 0) {
		status, _, _ = strings.Cut(status, " ")
		status = " " + status
	}
	room := p.flow.width() - p.flow.column
	held = Clip(held, room)
	p.flush(held + p.Paint(Dim, Clip(textutil.Printable(status), room-Width(held))))
}

// Note draws a paragraph of aiserve's own, after a marker.
func (p *Page) Note(style Style, marker, text string) {
	p.endAnswer()
	hang := strings.Repeat(" ", Width(marker))
	if p.Ability < Colour {
		style = Plain
	}
	for line := range strings.Lines(textutil.Printable(text)) {
		p.beginRow()
		p.flow.begin(style.paint(marker), hang)
		p.flow.add(strings.TrimSuffix(line, "\n"), style)
		p.flow.end()
		marker = hang
	}
	p.flush("")
}

// Gap ends the answer so far, and has an empty row come before whatever follows.
func (p *Page) Gap() {
	p.endAnswer()
	p.gap = true
	p.flush("")
}

// Yield leaves the cursor at the start of a row, for someone else to draw there.
func (p *Page) Yield() {
	p.endAnswer()
	p.beginRow()
	p.flush("")
}

// NewAnswer counts code blocks from 1 again.
func (p *Page) NewAnswer() { p.answer.blocks = 0 }

func (p *Page) endAnswer() {
	if p.answer.end(); p.flow.column > 0 {
		p.flow.end()
	}
}

func (p *Page) beginRow() {
	if p.gap && p.started {
		p.buffer.WriteString("\n")
	}
	p.gap, p.started = false, true
}

func (p *Page) row(painted string) {
	p.beginRow()
	p.buffer.WriteString(painted + "\n")
}

// flush replaces the tail with what has been drawn since, and a new tail, in one write.
func (p *Page) flush(tail string) {
	if p.Ability == Dumb {
		tail = ""
	}
	_, _ = io.WriteString(p.out, p.erase+p.buffer.String()+tail) // a terminal that has gone sends a hang-up
	p.buffer.Reset()
	switch {
	case Width(tail) == 0:
		p.erase = ""
	case p.flow.column == 0: // this takes an echoed ^C with it
		p.erase = "\r\x1b[K"
	default:
		p.erase = fmt.Sprintf("\x1b[%dD\x1b[K", Width(tail))
	}
}
