package notebook

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Offsets maps a selection in the JSON to the script. An end that lies outside every source moves
// to the nearest edge of its cell's source.
func (n *Notebook) Offsets(start, end int) (from, to int) {
	script, starts := n.render()
	if len(n.cells) == 0 {
		return len(script), len(script)
	}
	first := slices.IndexFunc(n.cells, func(c cell) bool { return c.end > start })
	if first < 0 {
		first = len(n.cells) - 1
	}
	last := first
	for last+1 < len(n.cells) && n.cells[last+1].start < end {
		last++
	}
	return starts[first] + n.offsetIn(n.cells[first], start), starts[last] + n.offsetIn(n.cells[last], end)
}

// offsetIn maps an offset in the JSON to one from the start of a cell's first line in the script.
func (n *Notebook) offsetIn(c cell, at int) (offset int) {
	var before strings.Builder
	for _, literal := range c.literals {
		if at > literal.start {
			// gjson reads a string up to an escape that is cut short.
			before.WriteString(gjson.Parse(n.text[literal.start:min(at, literal.end-1)] + `"`).Str)
		}
	}
	left := len(withNewlines(before.String()))
	for _, line := range c.lines() {
		if left == 0 {
			break
		}
		if left <= len(line) {
			return offset + len(c.prefix(line)) + len(strings.ToValidUTF8(line[:left], ""))
		}
		offset += len(c.prefix(line)) + len(line) + 1
		left -= len(line) + 1
	}
	return offset
}
