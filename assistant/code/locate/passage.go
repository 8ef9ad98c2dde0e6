package locate

import (
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// A passage ends at an empty line once it has minLines, and in any case at maxLines.
const (
	minLines = 5
	maxLines = 12
)

// Passage is a few lines of one declaration, or of the text between declarations.
type Passage struct {
	Source    *index.Source
	Symbol    *extractors.Symbol // nil between declarations
	Lines     extractors.Lines
	Secondary bool // it is in a test, a document or vendored code
	Features  Features
	Score     float64 // the log of its odds, up to a constant
}

// Text is the passage as its file has it.
func (p Passage) Text() string { return p.Source.TextOf(p.Source.SpanOf(p.Lines)) }

// passagesOf divides a file.
func passagesOf(source *index.Source) (passages []Passage) {
	owners := ownersOf(source)
	blank := func(line int) bool { return strings.TrimSpace(source.LineText(line)) == "" }
	for first := 0; first < len(owners); first++ {
		if blank(first) {
			continue
		}
		end := first + 1 // of the lines with this owner, as far as it matters
		for end < len(owners) && owners[end] == owners[first] && end-first <= maxLines+minLines/2 {
			end++
		}
		last := end - 1
		if end-first > maxLines+minLines/2 { // otherwise too little would be left over
			last = first + minLines - 1
			for last+1 < first+maxLines && !blank(last+1) {
				last++
			}
		}
		for blank(last) {
			last--
		}
		passages = append(passages, Passage{Source: source, Symbol: owners[first], Lines: extractors.Lines{First: first, Last: last}})
		first = last
	}
	return passages
}

// ownersOf gives the innermost declaration of each line. Fields stay with their type, and a run of
// short variables has no owner, since one of them alone says little.
func ownersOf(source *index.Source) []*extractors.Symbol {
	owners := make([]*extractors.Symbol, source.LineCount())
	for symbol := range source.All() {
		small := source.LinesOf(symbol.Span).Count() < minLines
		if symbol.Kind == extractors.Namespace || symbol.Name == "" || small && (symbol.Kind == extractors.Variable || symbol.Parent != nil && !symbol.HasBody()) {
			continue
		}
		extent := source.Extent(symbol)
		for line := extent.First; line <= extent.Last; line++ {
			owners[line] = symbol
		}
	}
	return owners
}
