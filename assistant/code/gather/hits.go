package gather

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/locate"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/code/slice"
	"aiserve/extractors"
)

const matched = "matches the question"

// addNamed adds the declarations that the question names, those that it writes as code first.
// Every one gets its signature before any gets its body.
func (g *gatherer) addNamed(all []locate.Named) {
	const maxNamed = 10
	var asCode, others []resolve.Reference
	perName := map[string]int{}
	for _, each := range all {
		perName[each.Symbol.Name]++
		switch reference := referenceTo(each.Source, each.Symbol); {
		case perName[each.Symbol.Name] > locate.FilesPerName:
		case each.AsCode:
			asCode = append(asCode, reference)
		default:
			others = append(others, reference)
		}
	}
	named := slices.Concat(asCode, others)
	named = named[:min(len(named), maxNamed)]
	for _, reference := range named {
		g.introduce(reference, matched, shortBody)
	}
	for i, reference := range named {
		g.show(reference, slice.Body, matched, g.share(max(25-5*i, 6)))
	}
}

func referenceTo(source *index.Source, symbol *extractors.Symbol) resolve.Reference {
	return resolve.Reference{Declaration: resolve.Declaration{Source: source, Symbol: symbol}}
}

// addPassages adds the declaration of the best passage, then the passages that promise the most for
// their length. Tests and documents repeat the code's words, so at first they get only a small share.
func (g *gatherer) addPassages(passages []locate.Passage) {
	best := passages[0]
	if best.Symbol != nil {
		g.show(referenceTo(best.Source, best.Symbol), slice.Body, matched, g.share(15))
	}
	passages = promising(passages)
	secondaryLeft := g.share(5)
	if best.Secondary {
		secondaryLeft = g.share(30)
	}
	var waiting []locate.Passage
	for _, p := range passages {
		before := g.left
		switch {
		case !p.Secondary:
			g.addPassage(p, g.left)
		case g.addPassage(p, min(g.left, secondaryLeft)):
			secondaryLeft -= before - g.left
		default:
			waiting = append(waiting, p)
		}
	}
	for _, p := range waiting {
		g.addPassage(p, g.left)
	}
}

// promising drops the passages that are far behind the best, and orders the rest by their worth for their length.
func promising(passages []locate.Passage) []locate.Passage {
	const maxPassages, maxGap, headingBytes = 200, 10, 60
	floor := passages[0].Score - maxGap
	passages = slices.DeleteFunc(passages[:min(len(passages), maxPassages)], func(p locate.Passage) bool { return p.Score < floor })
	worth := func(p locate.Passage) float64 {
		return p.Score - math.Log(float64(len(p.Text())+headingBytes))/2
	}
	slices.SortStableFunc(passages, func(a, b locate.Passage) int { return cmp.Compare(worth(b), worth(a)) })
	return passages
}

// addPassage adds a passage under the names of the declarations around it, and reports whether it fitted.
func (g *gatherer) addPassage(p locate.Passage, limit int) bool {
	about, lines := slice.Slice{Reason: matched, Detail: slice.Excerpt, Line: p.Lines.First + 1}, []extractors.Lines{p.Lines}
	if p.Symbol != nil {
		if p.Lines == p.Source.Extent(p.Symbol) {
			return g.show(referenceTo(p.Source, p.Symbol), slice.Whole, matched, limit)
		}
		about.Symbol = p.Symbol.FullName()
	}
	for symbol := p.Symbol; symbol != nil; symbol = symbol.Parent {
		line := nameLine(p.Source, symbol)
		lines = append(lines, extractors.Lines{First: line, Last: line})
	}
	return g.add(p.Source, about, extractors.Merge(lines), limit)
}

// nameLine is the line of a declaration that has its name. Decorators may come before it.
func nameLine(source *index.Source, symbol *extractors.Symbol) int {
	return source.Line(symbol.Start + max(0, strings.Index(source.Heading(symbol), symbol.Name)))
}
