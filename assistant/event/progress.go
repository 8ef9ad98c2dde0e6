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
	id       string
	seen     int    // the lines so far, from the first that is not empty
	shown    int    // the number of the latest line that was shown, from 1
	lastLine string // that line
	shownAt  time.Time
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
		shown, p.shown, p.lastLine, p.shownAt = shown+line, p.seen, line, time.Now()
	}
	return shown
}

// Rest returns the last lines of an update's remark. It leaves out what Next has shown, unless the remark has been cut before that.
func (p *Progress) Rest(update ToolUpdate) string {
	remark := update.Remark()
	lines := slices.Collect(strings.Lines(strings.TrimLeft(remark, "\n")))
	if update.ID == p.id && p.shown > 0 && p.shown <= len(lines) && lines[p.shown-1] == p.lastLine {
		remark = strings.Join(lines[p.shown:], "")
	}
	return textutil.LastLines(remark)
}
