package gather

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/predict"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/support/marker"
	"aiserve/extractors"
)

const (
	// leastWorth is the probability for each token below which a declaration is not sent, whatever the budget.
	leastWorth = 0.00005
	// commentWorth is what a declaration's comment is taken to be worth, as a share of its signature.
	commentWorth = 0.08
	// maxListed bounds the declarations that are priced.
	maxListed = 700
)

// listing is some declarations of one file, a line each. It has no line numbers, bodies or
// attributes, which makes room for the less likely declarations.
type listing struct {
	*index.Source
	entries map[*extractors.Symbol]*entry
	mass    float64 // the sum of its entries' probabilities
	opened  bool    // its heading has been paid for
}

// entry is one declaration of a listing.
type entry struct {
	listing *listing
	symbol  *extractors.Symbol
	parent  *entry
	lines   extractors.Lines
	text    string
	tokens  int
	mass    float64 // its probability, with those of its members

	chosen  bool
	comment string // set once it is chosen
}

// offer is something that may be added to a listing: an entry, or its comment.
type offer struct {
	*entry
	isComment bool
	worth     float64 // probability for each token
}

// list chooses the declarations that give the most probability for the budget. The likeliest file comes last.
func list(predictions []predict.Prediction, budget int) []*listing {
	const commentTokens = 15
	predictions = predictions[:min(len(predictions), maxListed)]
	bySource, all := map[*index.Source]*listing{}, []*listing(nil)
	for _, each := range predictions {
		if bySource[each.Source] == nil {
			bySource[each.Source] = &listing{Source: each.Source, entries: map[*extractors.Symbol]*entry{}}
			all = append(all, bySource[each.Source])
		}
		bySource[each.Source].mass += each.Probability
		for e := bySource[each.Source].entry(each.Symbol); e != nil; e = e.parent {
			e.mass += each.Probability
		}
	}
	var offers []offer
	for _, each := range predictions {
		e := bySource[each.Source].entries[each.Symbol]
		offers = append(offers, offer{e, false, each.Probability / e.sharedCost(each.Probability)},
			offer{e, true, each.Probability * commentWorth / max(commentTokens, float64(e.tokens))})
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(b.worth, a.worth) })
	for _, each := range offers {
		if each.worth >= leastWorth {
			budget -= each.take(budget)
		}
	}
	all = slices.DeleteFunc(all, func(l *listing) bool { return !l.opened })
	slices.SortStableFunc(all, func(a, b *listing) int { return cmp.Compare(a.mass, b.mass) })
	return all
}

func (l *listing) entry(symbol *extractors.Symbol) *entry {
	if symbol == nil || l.entries[symbol] != nil {
		return l.entries[symbol]
	}
	parent := symbol.Parent
	if parent != nil && parent.Kind == extractors.Function {
		parent = parent.Parent // a field belongs to its type, not to the method that assigns it
	}
	e := &entry{listing: l, symbol: symbol, parent: l.entry(parent)}
	var cut bool
	e.text, e.lines, cut = l.Synopsis(symbol)
	if cut {
		e.text += " " + marker.Cut
	}
	e.tokens = tokens.Estimate(e.text) + 1
	l.entries[symbol] = e
	return e
}

func (l *listing) headingTokens() int { return headingCost/2 + tokens.Estimate(l.Path) }

// sharedCost is an entry's tokens, with its share of those of its parents and of its file's heading.
func (e *entry) sharedCost(probability float64) float64 {
	cost := float64(e.tokens) + float64(e.listing.headingTokens())*probability/e.listing.mass
	for parent := e.parent; parent != nil; parent = parent.parent {
		cost += float64(parent.tokens) * probability / parent.mass
	}
	return cost
}

// take adds the offer if it fits, and returns what it cost.
func (o offer) take(budget int) (cost int) {
	if o.isComment {
		if !o.chosen {
			return 0
		}
		comment := o.listing.FirstSentence(o.symbol)
		cost = tokens.Estimate(comment) + 2
		if comment == "" || cost > budget || len(comment) > maxLineBytes/4 {
			return 0
		}
		o.comment = comment
		return cost
	}
	if !o.listing.opened {
		cost = o.listing.headingTokens()
	}
	for e := o.entry; e != nil && !e.chosen; e = e.parent {
		if len(e.text) > maxLineBytes/4 {
			return 0
		}
		cost += e.tokens
	}
	if cost > budget {
		return 0
	}
	for e := o.entry; e != nil; e = e.parent {
		e.chosen, e.listing.opened = true, true
	}
	return cost
}

// chosen returns the entries that are sent, in the order of the file.
func (l *listing) chosen() []*entry {
	entries := slices.DeleteFunc(slices.Collect(maps.Values(l.entries)), func(e *entry) bool { return !e.chosen })
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(a.symbol.Start-b.symbol.Start, b.symbol.End-a.symbol.End, strings.Compare(a.symbol.Name, b.symbol.Name))
	})
	return entries
}

// render writes the chosen entries, with the members of a type indented below it.
func (l *listing) render() string {
	var lines []string
	var last *entry
	for _, e := range l.chosen() {
		indent := ""
		for parent := e.parent; parent != nil; parent = parent.parent {
			indent += "\t"
		}
		if last != nil && last.lines == e.lines { // several declarations on one line
			if len(e.text) > len(last.text) {
				lines[len(lines)-1] = strings.Replace(lines[len(lines)-1], last.text, e.text, 1)
				last = e
			}
			continue
		}
		if e.comment != "" {
			lines = append(lines, indent+l.Language.CommentPrefix()+" "+e.comment)
		}
		lines, last = append(lines, indent+e.text), e
	}
	return strings.Join(lines, "\n")
}
