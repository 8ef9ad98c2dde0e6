package gather

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/extractors"
)

// hit is a declaration that matches the question, or a file that has none.
type hit struct {
	resolve.Declaration
	score float64
	named bool // the question has its name, as code
}

func (g *gatherer) bestHits(terms []index.Term, names []string, matches []*index.File, byNameOnly bool) (hits []hit) {
	words := strings.FieldsFunc(g.Question, func(r rune) bool { return !inWord(r) || r == '.' })
	for _, match := range matches {
		source, err := g.files.Load(match.Path)
		if err != nil {
			continue
		}
		weight, lower := index.Prominence(match), lowerASCII(source.Text)
		if len(source.Symbols) == 0 && !byNameOnly {
			hits = append(hits, hit{Declaration: resolve.Declaration{Source: source}, score: weight * score(terms, nil, "", lower, match.Path)})
		}
		for symbol := range source.All() {
			name, share := index.Parts(symbol.FullName()), shareOf(terms, index.Parts(symbol.Name))
			named := slices.Contains(names, symbol.Name)
			spelled := named || len(symbol.Name) > 3 && symbol.Name != strings.ToLower(symbol.Name) && slices.Contains(words, symbol.Name)
			if symbol.Kind == extractors.Namespace || symbol.Kind == extractors.Extension || symbol.Required() ||
				byNameOnly && share < 0.4 && !spelled || share == 0 && symbol.Kind == extractors.Variable && symbol.Parent != nil {
				continue
			}
			body, comment := lower[symbol.Start:symbol.End], ""
			if lines := source.Comment(symbol); lines.Count() > 0 {
				span := source.SpanOf(lines)
				comment = lower[span.Start:span.End]
			}
			if slices.ContainsFunc(symbol.Members, func(m *extractors.Symbol) bool { return m.HasBody() }) {
				body = "" // its methods compete for themselves
			}
			found := hit{resolve.Declaration{Source: source, Symbol: symbol}, weight * score(terms, name, comment, body, match.Path), named && (symbol.Kind != extractors.Variable || symbol.TopLevel())}
			if symbol.Kind == extractors.Variable {
				found.score *= 0.7
			}
			if spelled {
				found.score *= 1.5
			}
			hits = append(hits, found)
		}
	}
	return shortlist(hits)
}

// shortlist keeps the hits that the question names, then those that are not far behind the best.
func shortlist(hits []hit) (kept []hit) {
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(b.score, a.score) })
	var others []hit
	perName := map[string]int{}
	for _, each := range hits {
		if each.named && perName[each.Name] < filesPerName {
			perName[each.Name]++
			kept = append(kept, each)
		} else if each.score > 0 && each.score >= hits[0].score*0.4 {
			others = append(others, each)
		}
	}
	kept = append(kept, others...)
	return kept[:min(len(kept), maxMatches)]
}

// shareOf is how much of the question's weight lies in the stems of a name.
func shareOf(terms []index.Term, name []string) float64 {
	named, all := 0.0, 0.0
	for _, term := range terms {
		if all += term.Weight; slices.Contains(name, term.Stem) {
			named += term.Weight
		}
	}
	return named / all
}

// score rewards each term most in the name, then in the comment, then in the body.
func score(terms []index.Term, name []string, comment, body, file string) (total float64) {
	for _, term := range terms {
		// As in BM25, repetition counts for less and less, and so does a long text.
		count := float64(strings.Count(body, term.Stem))
		strength := 1.5 * count / (count + 0.8 + math.Sqrt(float64(len(body)))/60)
		if strings.Contains(comment, term.Stem) {
			strength++
		}
		if slices.Contains(name, term.Stem) {
			strength += 1.5 + 2/float64(len(name))
		}
		if strength > 0 && strings.Contains(strings.ToLower(file), term.Stem) {
			strength += 0.7
		}
		total += term.Weight * math.Sqrt(strength)
	}
	return total * total
}

func bestLine(source *index.Source, lines extractors.Lines, terms []index.Term) int {
	best, most := lines.First, 0.0
	for line := lines.First; line <= lines.Last; line++ {
		text, total := lowerASCII(source.LineText(line)), 0.0
		for _, term := range terms {
			if strings.Contains(text, term.Stem) {
				total += term.Weight
			}
		}
		if total > most {
			best, most = line, total
		}
	}
	return best
}

// lowerASCII keeps every offset, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if c >= 'A' && c <= 'Z' {
			lower[i] = c | 0x20
		}
	}
	return string(lower)
}
