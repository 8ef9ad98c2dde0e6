package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Replacement asks for the one place where Old stands to hold New.
type Replacement struct {
	Old, New string
	All      bool // every exact occurrence of Old is replaced
}

var errNoMatch = errors.New("the text to replace is not in the file as it is now: read the file again")

// maxFaults bounds the work of explaining a set of replacements that is wrong throughout.
const maxFaults = 10

// Substitute makes replacements in order. Where an old text stands nowhere exactly, lines that
// differ only in white space match. It never chooses between two places. Its error covers every
// replacement that has failed.
func Substitute(text string, syntax Syntax, replacements ...Replacement) (string, error) {
	var news strings.Builder
	starts := make([]int, len(replacements))
	for i, r := range replacements {
		starts[i] = news.Len()
		news.WriteString(Squeeze(r.New) + "\n")
	}
	written := searcher{text: news.String()}

	current, first := newBatch(text, syntax), 0
	var faults []error
	for i, r := range replacements {
		if blank(r.Old) {
			return "", errors.New("the text to replace is empty")
		}
		if r.All {
			if replaced := current.result(); strings.Contains(replaced, r.Old) {
				current, first = newBatch(strings.ReplaceAll(replaced, r.Old, r.New), syntax), i+1
				continue
			}
		}
		splice, err := current.locate(r)
		// The text is rebuilt only for a replacement that may depend on an earlier one.
		if i > first && (err != nil || current.touches(splice) ||
			slices.ContainsFunc(written.find(Squeeze(r.Old)), func(at int) bool { return starts[first] <= at && at < starts[i] })) {
			current, first = newBatch(current.result(), syntax), i
			splice, err = current.locate(r)
		}
		if errors.Is(err, errNoMatch) {
			err = explainMismatch(current.text, r.Old)
		}
		if err == nil {
			current.add(splice)
			continue
		}
		if len(replacements) > 1 {
			err = fmt.Errorf("replacement %d: %w", i+1, err)
		}
		faults = append(faults, err)
		if len(faults) == maxFaults {
			break
		}
	}
	if len(faults) > 0 {
		return "", errors.Join(faults...)
	}
	return current.result(), nil
}

// batch collects replacements that do not touch each other, all found in one version of a text.
type batch struct {
	*Source
	exact   searcher
	loose   func() *lineSearcher
	splices []Splice // in order
}

func newBatch(text string, syntax Syntax) *batch {
	loose := sync.OnceValue(func() *lineSearcher { return newLineSearcher(text) })
	return &batch{Source: NewSource(text, syntax), exact: searcher{text: text}, loose: loose}
}

func (b *batch) locate(r Replacement) (Splice, error) {
	switch places := b.exact.find(r.Old); len(places) {
	case 0:
		return b.locateLines(r)
	case 1:
		return b.exactly(places[0], r)
	default:
		return Splice{}, b.ambiguous(places)
	}
}

// exactly takes the new text as it is, unless it has several lines and the model left out the old one's indentation.
func (b *batch) exactly(at int, r Replacement) (Splice, error) {
	verbatim := Splice{at, at + len(r.Old), r.New}
	before := strings.TrimRight(b.text[:at], " \t")
	indented := len(before) < at && (before == "" || strings.HasSuffix(before, "\n"))
	if !indented || !strings.Contains(r.New, "\n") || blank(r.New) || strings.HasPrefix(strings.TrimLeft(r.Old, " \t"), "\n") {
		return verbatim, nil
	}
	// Later lines that match show that the model knows the file's indentation. In a string, white space is data.
	knowsDepth := strings.Contains(strings.TrimSpace(r.Old), "\n") && indentOf(r.New) == indentOf(r.Old)
	if around, _ := tokenAround(b.tokens(), at); knowsDepth || around.kind == stringToken {
		return verbatim, nil
	}
	return b.fitted(len(before), at+len(r.Old), r)
}

func (b *batch) locateLines(r Replacement) (Splice, error) {
	places := b.loose().findLines(wholeLines(r.Old))
	switch {
	case len(places) == 0:
		return Splice{}, errNoMatch
	case len(places) > 1:
		var starts []int
		for _, place := range places {
			starts = append(starts, place[0])
		}
		return Splice{}, b.ambiguous(starts)
	case blank(r.New):
		return Splice{Start: places[0][0], End: places[0][1]}, nil
	}
	return b.fitted(places[0][0], places[0][1], r)
}

// fitted replaces the text from the start of a line up to end, but for the white space that ends it.
func (b *batch) fitted(start, end int, r Replacement) (Splice, error) {
	end = start + len(strings.TrimRight(b.text[start:end], " \t\n"))
	code, err := b.fitLike(start, end, r.Old, r.New)
	return Splice{start, end, strings.TrimSuffix(code, "\n")}, err
}

func (b *batch) ambiguous(offsets []int) error {
	const listed = 8
	var lines []string
	for _, offset := range offsets[:min(len(offsets), listed)] {
		lines = append(lines, fmt.Sprint(strings.Count(b.text[:offset], "\n")+1))
	}
	return fmt.Errorf(`the text to replace is in %d places (lines %s): include more of the lines around it, or set "all"`, len(offsets), strings.Join(lines, ", "))
}

// position is the index of the first splice that ends after offset.
func (b *batch) position(offset int) int {
	i, _ := slices.BinarySearchFunc(b.splices, offset+1, func(s Splice, end int) int { return s.End - end })
	return i
}

func (b *batch) touches(splice Splice) bool {
	i := b.position(splice.Start)
	return i < len(b.splices) && b.splices[i].Start < splice.End
}

func (b *batch) add(splice Splice) {
	b.splices = slices.Insert(b.splices, b.position(splice.Start), splice)
}

func (b *batch) result() string { return Apply(b.text, b.splices) }
