package event

import (
	"slices"
	"strings"
	"time"

	"aiserve/assistant/support/marker"
	"aiserve/assistant/support/textutil"
)

// Progress picks what a front end that can only append shows of a running command: its first
// lines, then its latest line from time to time, and at last its end. The zero value is ready for use.
type Progress struct {
	id      string
	seen    int // the lines so far, from the first that is not empty
	shown   int // the number of the latest line that was shown, from 1
	shownAt time.Time

	// The final output lacks the empty lines at its end, so only a line with text shows where to go on.
	anchor       string // the latest such line that was shown, without its line break
	anchorNumber int
}

const (
	openingLines   = 40
	sampleInterval = 2 * time.Second
)

// Next returns the lines to show for a piece of output, which may be none.
func (p *Progress) Next(output Output) (shown string) {
	if output.ID != p.id {
		*p = Progress{id: output.ID}
	}
	p.seen += output.Skipped
	lines := slices.Collect(strings.Lines(output.Text))
	for i, line := range lines {
		if p.seen == 0 && line == "\n" {
			continue
		}
		p.seen++
		skipped := p.seen - 1 - p.shown
		isOpening, isSample := skipped == 0 && p.seen <= openingLines, i == len(lines)-1 && time.Since(p.shownAt) >= sampleInterval
		if !isOpening && !isSample {
			continue
		}
		if skipped > 0 {
			shown += marker.LinesBefore(skipped) + "\n"
		}
		shown, p.shown, p.shownAt = shown+line, p.seen, time.Now()
		if line != "\n" {
			p.anchor, p.anchorNumber = strings.TrimSuffix(line, "\n"), p.seen
		}
	}
	return shown
}

// Rest returns the last lines of an update's remark, without those that Next has shown.
func (p *Progress) Rest(update ToolUpdate) string {
	remark := update.Remark()
	if update.ID != p.id || p.anchorNumber == 0 {
		return textutil.LastLines(remark)
	}
	lines := strings.Split(strings.TrimLeft(remark, "\n"), "\n")
	next := p.anchorNumber
	if next > len(lines) || lines[next-1] != p.anchor { // The remark has lost its middle, or has a note in front.
		next = slices.Index(lines, p.anchor) + 1
	}
	for empty := p.shown - p.anchorNumber; empty > 0 && next < len(lines) && lines[next] == ""; empty-- {
		next++
	}
	return textutil.LastLines(strings.Join(lines[next:], "\n"))
}
