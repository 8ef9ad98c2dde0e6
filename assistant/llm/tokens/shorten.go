package tokens

import (
	"strings"

	"aiserve/assistant/support/marker"
)

// Shorten cuts the middle out of a text that costs more than limit. A question's point is
// usually at one end of what was pasted.
func Shorten(text string, limit int) (short string, cut bool) {
	limit = max(limit, 0) // A budget may be overdrawn.
	if Estimate(text) <= limit {
		return text, false
	}
	head := Head(text, limit*2/3)
	tail := text[len(text)-min(len(head)/2, len(text)-len(head)):]
	for Estimate(tail) > limit/3 {
		tail = tail[len(tail)/4+1:]
	}
	return head + "\n" + marker.MiddleCut + "\n" + strings.ToValidUTF8(tail, ""), true
}
