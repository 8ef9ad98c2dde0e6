package inline

import (
	"strings"
	"unicode"

	"aiserve/assistant/code/predict"
)

// region is the part of a document in which typing keeps the same signatures: a function's body, or
// else one line. It is known by the text around it, so that a keystroke needs no parsing.
type region struct {
	document      uint64 // see workspace.Document.Serial
	before, after string // the text on each side
	inBody        bool
	indent        int // of the function
	outdented     int // how many lines of the body could start another declaration
	firstLine     int // where the signatures were predicted
}

func regionOf(at keystroke, site predict.Site) region {
	r := region{firstLine: strings.Count(at.before, "\n")}.movedTo(at)
	function, source := site.Function, site.Source
	if function == nil || !function.HasBody() || source.Line(source.BodyStart(function)) >= source.Line(site.Cursor) {
		return r
	}
	r.inBody, r.indent = true, len(indentOf(source.LineText(source.Line(function.Start))))
	r.before = at.before[:source.BodyStart(function)]
	// The site's text has been repaired at the cursor, so the function's end is counted from the end.
	_, r.after, _ = strings.Cut(at.after[max(0, len(at.after)-(len(source.Text)-function.End)):], "\n")
	r.outdented = r.countOutdented(at)
	return r
}

// movedTo returns the region that is the cursor's line.
func (r region) movedTo(at keystroke) region {
	_, after, _ := strings.Cut(at.after, "\n")
	return region{
		document: at.document.Serial, before: at.before[:strings.LastIndexByte(at.before, '\n')+1], after: after, firstLine: r.firstLine,
	}
}

// holds reports whether the cursor is in the region, and nothing outside it has changed.
func (r region) holds(at keystroke) bool {
	if at.document.Serial != r.document || !strings.HasPrefix(at.before, r.before) || !strings.HasSuffix(at.after, r.after) {
		return false
	}
	if r.inBody {
		return r.countOutdented(at) <= r.outdented
	}
	return !strings.Contains(at.before[len(r.before):], "\n")
}

// adjoins reports whether the user has only typed on for a few lines in code that is in no function,
// such as the callback of a test.
func (r region) adjoins(at keystroke, site predict.Site) bool {
	const lines = 20
	return !r.inBody && site.Function == nil && at.document.Serial == r.document && strings.HasPrefix(at.before, r.before) &&
		strings.Count(at.before, "\n") < r.firstLine+lines
}

// countOutdented counts the lines between the region's start and the cursor that begin with a word,
// and are indented no more than the function.
func (r region) countOutdented(at keystroke) (count int) {
	_, body, _ := strings.Cut(at.before[len(r.before):], "\n")
	for line := range strings.Lines(body) {
		if indent := len(indentOf(line)); indent <= r.indent && indent < len(line) && unicode.IsLetter(rune(line[indent])) {
			count++
		}
	}
	return count
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
