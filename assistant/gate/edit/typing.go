package edit

import "slices"

// DropsTyping reports whether after has lost a line that was typed into saved to make unsaved. A line of which
// any new word is left does not count, since a formatter or a substitution has only revised it.
func DropsTyping(saved, unsaved, after string) bool {
	old, before, now := tally(words(saved)), tally(words(unsaved)), tally(words(after))
	for _, h := range hunksOf(linesOf(saved), linesOf(unsaved)) {
		for _, line := range h.lines {
			typed := slices.DeleteFunc(words(line), func(word string) bool { return before[word] <= old[word] })
			if len(typed) > 0 && !slices.ContainsFunc(typed, func(word string) bool { return now[word] > old[word] }) {
				return true
			}
		}
	}
	return false
}
