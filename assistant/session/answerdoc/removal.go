package answerdoc

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"aiserve/assistant/gate/edit"
)

// Removal takes one turn out of a document. It removes only text that aiserve wrote for the turn,
// so whatever the user has typed stays, even in the middle of the answer.
type Removal struct {
	Turn string              // the turn's Markdown
	Kept []string            // the Markdown of the conversation's other turns
	Mask func(string) string // a buffer holds the model's words unmasked, and the history holds them masked
}

// line is one line of a document.
type line struct {
	text   string // as it stands
	masked string // trimmed, for comparing
}

// section is a range of lines that may be a turn's.
type section struct{ start, end int }

// lineSet counts the lines of a turn that are not blank.
type lineSet map[string]int

// Apply returns the document without the turn. It leaves the footer and what is below it alone.
func (r Removal) Apply(document string) string {
	anchor := Anchor(document)
	lines := r.split(document[:anchor])
	turn, found := r.locate(lines)
	if !found {
		return document
	}
	// A note in the section may have a heading of its own, so the turn's lines decide what goes.
	rest := r.lineSet(r.Turn)
	own := rest.take(lines[turn.start:turn.end])
	var kept []string
	for i, each := range lines {
		if i >= turn.start && i < turn.end && each.masked != "" {
			if own[i-turn.start] {
				each.text = ""
			} else {
				each.text = rest.withoutRemains(each.text)
			}
			if strings.TrimSpace(each.text) == "" {
				kept = withoutTrailingBlanks(kept)
				continue
			}
		}
		kept = append(kept, each.text)
	}
	return strings.TrimLeft(strings.Join(kept, "\n"), "\n") + document[anchor:]
}

func (r Removal) split(text string) (lines []line) {
	plain := strings.Split(text, "\n")
	for i, masked := range strings.SplitN(r.Mask(text), "\n", len(plain)) { // Masking keeps every line where it was.
		lines = append(lines, line{plain[i], strings.TrimSpace(masked)})
	}
	return lines
}

func (r Removal) lineSet(markdown string) lineSet {
	set := lineSet{}
	for _, each := range r.split(markdown) {
		set[each.masked]++
	}
	delete(set, "")
	return set
}

// locate finds the turn's section. Several turns may have its title, and the document may lack any of them.
func (r Removal) locate(lines []line) (best section, found bool) {
	own, heading := r.lineSet(r.Turn), headingOf(r.Turn)
	sections := r.sections(lines, func(l line) bool { return l.masked == heading })
	for _, other := range r.Kept {
		if headingOf(other) != heading {
			continue
		}
		theirs := r.lineSet(other)
		if i := slices.IndexFunc(sections, func(s section) bool { return theirs.count(lines, s) >= own.count(lines, s) }); i >= 0 {
			sections = slices.Delete(sections, i, i+1)
		}
	}
	most := 1
	if len(sections) == 0 {
		// The user may have changed the heading. Then most of the turn's other lines must be there.
		sections, most = r.sections(lines, r.onlyInTurn()), len(own)/2+1
	}
	for _, each := range sections {
		if count := own.count(lines, each); count >= most {
			best, found, most = each, true, count
		}
	}
	return best, found
}

// sections returns a section for each first line that starts reports, up to the heading of the next turn.
func (r Removal) sections(lines []line, starts func(line) bool) (sections []section) {
	own, headings := r.lineSet(r.Turn), map[string]bool{}
	for _, other := range r.Kept {
		headings[headingOf(other)] = true
	}
	heading, open := headingOf(r.Turn), false
	for i, each := range lines {
		// An answer may have a heading that is also a turn's title, or its own.
		repeats := each.masked == heading && own[heading] == 1
		another := (headings[each.masked] || strings.HasPrefix(each.masked, headingStart+"/")) && own[each.masked] == 0
		if open && (repeats || another) {
			sections[len(sections)-1].end, open = i, false
		}
		if !open && starts(each) {
			sections, open = append(sections, section{i, len(lines)}), true
		}
	}
	return sections
}

// onlyInTurn returns a test for lines that the turn has, and no other turn.
func (r Removal) onlyInTurn() func(line) bool {
	own := r.lineSet(r.Turn)
	for _, other := range r.Kept {
		for text := range r.lineSet(other) {
			delete(own, text)
		}
	}
	return func(l line) bool { return own[l.masked] > 0 }
}

func headingOf(markdown string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(markdown), "\n")
	return first
}

// take removes lines from the set, and reports for each line whether the set had it.
func (s lineSet) take(lines []line) (taken []bool) {
	for _, each := range lines {
		taken = append(taken, s[each.masked] > 0)
		if s[each.masked]--; s[each.masked] <= 0 {
			delete(s, each.masked)
		}
	}
	return taken
}

// count is how many of a section's lines the set has.
func (s lineSet) count(lines []line, in section) int {
	return len(slices.DeleteFunc(maps.Clone(s).take(lines[in.start:in.end]), func(taken bool) bool { return !taken }))
}

// withoutRemains returns what the user has typed into one of the set's lines, if text is such a line. Otherwise it returns text.
func (s lineSet) withoutRemains(text string) string {
	const shortestRemains = 12 // Less may be shared by chance.
	trimmed := strings.TrimSpace(text)
	typed := trimmed
	for written := range s {
		start := edit.SharedStart(trimmed, written)
		end := len(trimmed) - edit.SharedEnd(trimmed[start:], written[start:])
		shared := start + len(trimmed) - end
		// The line was typed in, or it was split or cut short, and only a part of it stands here.
		edited := shared == len(written) || 2*shared > len(written) || start == end
		if shared >= shortestRemains && edited && end-start < len(typed) && utf8.ValidString(trimmed[start:end]) {
			typed = trimmed[start:end]
		}
	}
	if typed == trimmed {
		return text
	}
	return strings.TrimSpace(typed)
}

func withoutTrailingBlanks(lines []string) []string {
	for len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// Emptied returns the document of a deleted conversation. Only a question that is still unsent stays.
func Emptied(document string) string {
	if anchor := Anchor(document); strings.Contains("\n"+document[:anchor], "\n"+headingStart) {
		return document[anchor:]
	}
	return document // It was emptied before, so any text in it is the user's.
}
