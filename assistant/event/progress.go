package event

import (
	"strings"
	"time"

	"aiserve/assistant/support/marker"
	"aiserve/assistant/support/textutil"
)

// Progress picks what a front end that can only append shows of a running command: its first
// lines, then its latest line from time to time, and at last its end. The zero value is ready for use.
type Progress struct {
	id      string
	opening string // the first lines, which were all shown
	skipped int    // since the last line that was shown
	gapped  bool   // some line has been left out
	shownAt time.Time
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
	p.skipped += output.Skipped
	latest := ""
	for line := range strings.Lines(output.Text) {
		if p.gapped = p.gapped || p.skipped > 0 || strings.Count(p.opening, "\n") >= openingLines; p.gapped {
			latest = line
			p.skipped++
		} else {
			shown, p.opening, p.shownAt = shown+line, p.opening+line, time.Now()
		}
	}
	if latest == "" || time.Since(p.shownAt) < sampleInterval {
		return shown
	}
	if p.skipped > 1 {
		shown += marker.LinesBefore(p.skipped-1) + "\n"
	}
	p.skipped, p.shownAt = 0, time.Now()
	return shown + latest
}

// Rest returns the last lines of an update's remark, without those that Next began with.
func (p *Progress) Rest(update ToolUpdate) string {
	remark := update.Remark()
	if update.ID == p.id {
		remark = strings.TrimPrefix(strings.TrimLeft(remark, "\n"), strings.Trim(p.opening, "\n")+"\n")
	}
	return textutil.LastLines(remark)
}
