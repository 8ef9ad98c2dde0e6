package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Substitute replaces the one place where old stands in text. If it stands nowhere exactly,
// lines that differ only in white space match. It never chooses between two places.
func Substitute(text, old, replacement string) (string, error) {
	if blank(old) {
		return "", errors.New("the text to replace is empty")
	}
	if at := strings.Index(text, old); at >= 0 && strings.LastIndex(text, old) != at {
		return "", ambiguous(max(2, strings.Count(text, old)))
	} else if lead := text[strings.LastIndexByte(text[:max(at, 0)], '\n')+1 : max(at, 0)]; at >= 0 && (lead == "" || !blank(lead) || !strings.Contains(replacement, "\n")) {
		return text[:at] + replacement + text[at+len(old):], nil
	} else if at >= 0 && !blank(replacement) {
		return Replace(text, at, at+len(old), replacement), nil // its indentation was left out
	}

	lines, wanted := linesOf(text), SqueezeLines(strings.Trim(old, "\n"))
	have := SqueezeLines(text)
	var places []int
	for i := range max(0, len(have)-len(wanted)+1) {
		if slices.Equal(have[i:i+len(wanted)], wanted) {
			places = append(places, i)
		}
	}
	if len(places) == 0 {
		return "", errors.New("the text to replace is not in the file as it is now: read the file again")
	} else if len(places) > 1 {
		return "", ambiguous(len(places))
	}
	start := len(strings.Join(lines[:places[0]], ""))
	end := start + len(strings.Join(lines[places[0]:][:len(wanted)], ""))
	if blank(replacement) {
		return text[:start] + text[end:], nil
	}
	return Replace(text, start, end, replacement), nil
}

// Squeeze makes texts equal that differ only in white space.
func Squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// SqueezeLines squeezes each line of text.
func SqueezeLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, Squeeze(line))
	}
	return lines
}

func ambiguous(places int) error {
	return fmt.Errorf("the text to replace is in %d places: include more of the lines around it", places)
}
