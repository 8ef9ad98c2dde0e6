package edit

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"aiserve/assistant/support/marker"
)

// CheckMarkers refuses a new text that gains one of aiserve's own markers for text that was left out.
func CheckMarkers(before, after string) error {
	known := tally(marker.FindAll(before))
	for _, found := range marker.FindAll(after) {
		if !known.take(found) {
			return fmt.Errorf("%s is aiserve's marker for text that was left out, not the text itself: read that text, and write it in full", found)
		}
	}
	return nil
}

// Elision is a remark that stands where code has vanished.
type Elision struct {
	Remark      string
	First, Last int // the lines of the old text that are gone, from 1
}

// Elisions finds the new remarks and empty statements that take the place of code. Code has not
// vanished if it was moved, turned into a comment, or written another way.
func Elisions(before, after string, syntax Syntax) (found []Elision) {
	if before == "" {
		return nil
	}
	old, oldRemarks := syntax.statements(before)
	now, remarks := syntax.statements(after)
	remarks = newRemarks(remarks, oldRemarks)
	if len(remarks) == 0 {
		return nil
	}
	gaps := gapsBetween(old, now)
	remarks = dropSurvivors(gaps, remarks)
	for _, g := range gaps {
		own := remarks[sort.Search(len(remarks), func(i int) bool { return remarks[i].next >= g.start }):]
		own = own[:sort.Search(len(own), func(i int) bool { return own[i].next > g.end })]
		if elision, is := g.elision(now, own); is {
			found = append(found, elision)
		}
	}
	return found
}

// gap is a hunk of statements: those that were removed, in whose place stand the new text's from start up to end.
type gap struct {
	removed, added []statement
	start, end     int
}

func gapsBetween(old, now []statement) (gaps []gap) {
	codes := func(statements []statement) (codes []string) {
		for _, s := range statements {
			codes = append(codes, s.code)
		}
		return codes
	}
	shift := 0
	for _, h := range hunksOf(codes(old), codes(now)) {
		start, end := h.start+shift, h.start+shift+len(h.lines)
		gaps = append(gaps, gap{slices.Clone(old[h.start:h.end]), now[start:end], start, end})
		shift = end - h.end
	}
	return gaps
}

// newRemarks drops the remarks that the old text had, word for word or nearly so.
func newRemarks(remarks, old []remark) (fresh []remark) {
	texts := func(remarks []remark) (texts []string) {
		for _, r := range remarks {
			texts = append(texts, r.text)
		}
		return texts
	}
	shift := 0
	for _, h := range hunksOf(texts(old), texts(remarks)) {
		for i, r := range remarks[h.start+shift:][:len(h.lines)] {
			reworded := h.start+i < h.end && !refersBack(r) && similarity(statement{code: r.text}, statement{code: old[h.start+i].text}) > similar
			if !reworded {
				fresh = append(fresh, r)
			}
		}
		shift += len(h.lines) - (h.end - h.start)
	}
	return fresh
}

// dropSurvivors takes the code that was moved or commented out off the gaps. It returns the remarks that are no such code.
func dropSurvivors(gaps []gap, remarks []remark) []remark {
	key := func(text string) string { return strings.Join(words(text), " ") }
	// A line that is commented out may have a comment of its own.
	uncommented := func(r remark) string {
		return key(ownComment().ReplaceAllString(strings.TrimLeft(r.text, "/#-*;%<! "), ""))
	}
	written, survived := counts{}, counts{}
	for _, g := range gaps {
		for _, s := range g.added {
			written[key(s.code)]++
		}
	}
	for _, r := range remarks {
		if !r.trailing {
			written[uncommented(r)]++
		}
	}
	for i := range gaps {
		gaps[i].removed = slices.DeleteFunc(gaps[i].removed, func(s statement) bool {
			moved := written.take(key(s.code))
			if moved {
				survived[key(s.code)]++
			}
			return moved
		})
	}
	return slices.DeleteFunc(remarks, func(r remark) bool { return !r.trailing && survived.take(uncommented(r)) })
}

// similar is the similarity past which one line is taken for a revision of another.
const similar = 0.5

// elision finds the first of the gap's remarks that stands for its removed code. now is the whole new text.
func (g gap) elision(now []statement, remarks []remark) (Elision, bool) {
	if len(remarks) == 0 || len(g.removed) == 0 {
		return Elision{}, false
	}
	revised := g.trimRevisions(remarks[0].next, remarks[len(remarks)-1].next)
	if len(g.removed) == 0 {
		return Elision{}, false
	}
	lost, written := wordsOf(g.removed...), wordsOf(g.added...)
	rewritten := mostlyIn(lost, written, revised)
	// A few lines may give way to as many others with no word in common.
	const fewLines = 2
	shrunk := len(g.removed) > g.end-g.start || len(g.removed) > fewLines
	for _, r := range remarks {
		introducesNewCode := r.trailing && !r.empty || r.heading && r.next < g.end && !r.empty
		var stands bool
		switch {
		case r.empty && !refersBack(r):
			inNewBlock := r.next > g.start && r.next <= g.end && endsInAny(now[r.next-1].code, ":{")
			stands = shrunk && !rewritten && !inNewBlock && (len(g.removed) > 1 || !emptyStatement().MatchString(r.text))
		case introducesNewCode:
			stands = refersBack(r) && (shrunk && !rewritten || bareRemark().MatchString(r.text))
		case refersBack(r):
			stands = shrunk || !rewritten
		case r.heading:
			stands = shrunk && !rewritten && len(g.removed) > 1 && !describes(r, now[r.next], lost)
		default:
			stands = shrunk && !rewritten
		}
		if stands {
			return Elision{r.text, g.removed[0].line + 1, g.removed[len(g.removed)-1].line + 1}, true
		}
	}
	return Elision{}, false
}

// trimRevisions narrows the gap by the lines that were only revised, before the statement at
// first and from the one at last. It returns their old words.
func (g *gap) trimRevisions(first, last int) wordSet {
	var revised []statement
	from, to := 0, len(g.added)
	for g.start+from < first && from < to && len(g.removed) > 0 && similarity(g.removed[0], g.added[from]) > similar {
		revised, g.removed, from = append(revised, g.removed[0]), g.removed[1:], from+1
	}
	for g.start+to > last && from < to && len(g.removed) > 0 {
		// A line that gains a call, or is as much like the one above, may do the work of those above.
		n := len(g.removed) - 1
		likeness := similarity(g.removed[n], g.added[to-1])
		gainsCall := strings.Count(g.added[to-1].code, "(") > strings.Count(g.removed[n].code, "(")
		if likeness <= similar || gainsCall || n > 0 && similarity(g.removed[n-1], g.added[to-1]) >= likeness {
			break
		}
		revised, g.removed, to = append(revised, g.removed[n]), g.removed[:n], to-1
	}
	g.start, g.end = g.start+from, g.start+to
	return wordsOf(revised...)
}

// mostlyIn reports whether written has half of the lost words, not counting those that are to be ignored.
func mostlyIn(lost, written, ignored wordSet) bool {
	all, found := 0, 0
	for word := range lost {
		if !ignored[word] {
			all++
			if written[word] {
				found++
			}
		}
	}
	return found > 1 && 2*found >= all
}

// describes reports whether a remark is about the next statement: it names the function there, or something that the lost code did not have.
func describes(r remark, next statement, lost wordSet) bool {
	const shortestName = 4 // shorter words, such as "if" and "for", are in any sentence
	named, own := wordsOf(next), words(r.text)
	if len(own) > 0 && strings.Contains(" "+strings.ToLower(next.code), " "+own[0]+"(") {
		return true
	}
	return slices.ContainsFunc(own, func(word string) bool {
		return len(word) >= shortestName && named[word] && !lost[word] && word != "return"
	})
}

var (
	ownComment    = lazyPattern(` (?://|#|--|/\*) .*`)
	backReference = lazyPattern(`(?i)\b(?:(?:existing|original|previous|remaining|other|rest of|remainder of)\b.*\b(?:code|logic|implementation|function|method|class|file|body|steps|lines)s?|` +
		`unchanged|omitted|no changes?|as (?:before|above)|the rest|(?:stays?|remains?) the same)\b|原有|现有|不变|省略|其余`)
)

// refersBack reports whether a remark trails off, or speaks of the code that was there. It settles
// only what structure cannot: a remark above new code looks just like that code's comment.
func refersBack(r remark) bool {
	return hasEllipsis(r.text) && (!r.heading && !r.trailing || r.empty || !hasWord(r.text) || bareRemark().MatchString(r.text)) || backReference().MatchString(r.text)
}

// counts is a multiset.
type counts map[string]int

func tally(texts []string) counts {
	c := counts{}
	for _, text := range texts {
		c[text]++
	}
	return c
}

// take removes one of text, if there is one.
func (c counts) take(text string) bool {
	if c[text] == 0 {
		return false
	}
	c[text]--
	return true
}
