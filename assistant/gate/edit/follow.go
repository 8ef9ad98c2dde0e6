package edit

import "strings"

// FollowSpan returns where the text from start to end of before is in after. If that text has been
// changed, the span holds what has replaced it. ok is false if it has gone, along with the text around it or alone.
func FollowSpan(before, after string, start, end int) (newStart, newEnd int, ok bool) {
	newStart, newEnd, ok = start, end, true
	shift := 0
	for _, splice := range Splices(before, after) {
		grown := len(splice.Text) - (splice.End - splice.Start)
		switch {
		case splice.End <= start:
			newStart = start + shift + grown
		case splice.Start < start:
			newStart = splice.Start + shift
		}
		switch {
		case splice.End <= start || splice.Start < end && splice.End <= end:
			newEnd = end + shift + grown
		case splice.Start < end:
			newEnd = splice.End + shift + grown
		}
		if start == end && splice.Start < start && end < splice.End {
			return newStart, newStart, splice.Text != ""
		}
		if splice.Start <= start && end <= splice.End && splice.End-splice.Start > end-start {
			ok = false
		}
		shift += grown
	}
	// Lines such as "}" repeat, so a diff may tear apart a span that is still there.
	switch selected := before[start:end]; {
	case strings.HasPrefix(after[newStart:], selected):
		return newStart, newStart + len(selected), true
	case strings.HasSuffix(after[:newEnd], selected):
		return newEnd - len(selected), newEnd, true
	case strings.Count(before, selected) == 1 && strings.Count(after, selected) == 1:
		at := strings.Index(after, selected)
		return at, at + len(selected), true
	}
	return newStart, newEnd, ok && strings.TrimSpace(after[newStart:newEnd]) != ""
}
