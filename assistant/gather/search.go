package gather

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"aiserve/assistant/index"
	"aiserve/assistant/resolve"
	"aiserve/assistant/slice"
	"aiserve/extractors"
)

const (
	maxTerms        = 48
	maxSearchFiles  = 12
	maxMatches      = 10
	mapTokens       = 400
	maxQuestionScan = 4000 // bytes
	longestGreeting = 16   // bytes
	matched         = "matches the question"
)

// stopWords say nothing about where to look.
var stopWords = sync.OnceValue(func() []string {
	return index.Parts(`a about again all also am an and any are as at be been but by can code codebase could did do does done each
		explain find for from function get give go had handle happen has have hello help here hey hi how i if implement in into is it
		its just like look make me mean method more my need no not now of ok okay on one or our please project repo repository say see
		shall should show so some tell than thank that the their them then there these they this those to try up us use want was we
		were what when where which who why will with work would yes you your 什么 哪里 怎么 如何 这个 是什 在哪 为什 一下 代码 你好`)
})

// addMatches serves a question with no selection: a map of the workspace, and the declarations
// that its words point to.
func (g *gatherer) addMatches() {
	if g.files.Root == "" {
		return
	}
	stems := slices.DeleteFunc(index.Parts(g.Question[:min(len(g.Question), maxQuestionScan)]), func(stem string) bool {
		return len(stem) < 2 || slices.Contains(stopWords(), stem)
	})
	slices.Sort(stems)
	if stems = slices.Compact(stems); len(stems) > 0 {
		g.files.CatchUp()
	}
	// A follow-up is most often about what is there already, so only a declaration that it names is added.
	followUp := slices.ContainsFunc(g.Earlier, func(s slice.Slice) bool { return s.Detail != slice.Note })
	files := g.files.Files()
	if !followUp && len(files) > 0 {
		g.addNote("map", "the workspace's layout", "The workspace's files", g.treeOf(files, ".", min(mapTokens, g.share(15))), g.share(20))
	}
	terms, matches := index.Rank(files, stems[:min(len(stems), maxTerms)], maxSearchFiles)
	hits := g.bestHits(terms, matches, followUp)
	if len(stems) > 0 && g.files.Partial() {
		g.notice("Some files may not have been searched: the workspace is very large, or is still being indexed.")
	}
	if len(hits) == 0 && !followUp && len(g.Question) > longestGreeting {
		g.addReadme(files)
	}
	for _, hit := range hits {
		if hit.Symbol != nil {
			g.introduce(resolve.Reference{Declaration: hit.Declaration}, matched, shortBody)
		}
	}
	for i, hit := range hits {
		limit := g.share(max(25-5*i, 6))
		if hit.Symbol != nil && g.show(resolve.Reference{Declaration: hit.Declaration}, slice.Body, matched, limit) {
			continue
		}
		about, whole := slice.Slice{Reason: matched}, extractors.Lines{Last: hit.Source.LineCount() - 1}
		if limit = min(limit, longBody); hit.Symbol != nil {
			about.Symbol, whole = hit.FullName(), hit.Source.LinesOf(hit.Span)
		}
		if line := bestLine(hit.Source, whole, terms); limit > shortBody/2 {
			g.addCut(hit.Source, about, whole, extractors.Lines{First: line, Last: line}, limit)
		}
	}
}

// addReadme serves a question that points at no code, such as "What does this project do?".
func (g *gatherer) addReadme(files []*index.File) {
	for _, file := range files {
		if strings.HasPrefix(strings.ToLower(file.Path), "readme") && !strings.Contains(file.Path, "/") {
			if source, err := g.files.Load(file.Path); err == nil {
				g.addCut(source, slice.Slice{Reason: "the workspace's README"}, extractors.Lines{Last: source.LineCount() - 1}, extractors.Lines{}, g.share(10))
			}
			return
		}
	}
}

// hit is a declaration that matches the question, or a file that has none.
type hit struct {
	resolve.Declaration
	score float64
}

func (g *gatherer) bestHits(terms []index.Term, matches []*index.File, byNameOnly bool) (hits []hit) {
	words := strings.FieldsFunc(g.Question, func(r rune) bool { return !inWord(r) || r == '.' })
	for _, match := range matches {
		source, err := g.files.Load(match.Path)
		if err != nil {
			continue
		}
		weight, lower := index.Prominence(match), lowerASCII(source.Text)
		if len(source.Symbols) == 0 && !byNameOnly {
			hits = append(hits, hit{resolve.Declaration{Source: source}, weight * score(terms, nil, "", lower, match.Path)})
		}
		for symbol := range source.All() {
			name, share := index.Parts(symbol.FullName()), shareOf(terms, index.Parts(symbol.Name))
			// Written as code is, a name is no chance word.
			spelled := len(symbol.Name) > 3 && slices.Contains(words, symbol.Name) &&
				(strings.ContainsAny(symbol.Name, "_") || symbol.Name != strings.ToLower(symbol.Name) || strings.Contains(g.Question, "`"+symbol.Name))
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
			found := hit{resolve.Declaration{Source: source, Symbol: symbol}, weight * score(terms, name, comment, body, match.Path)}
			if symbol.Kind == extractors.Variable {
				found.score *= 0.7
			}
			if spelled {
				found.score *= 1.5
			}
			hits = append(hits, found)
		}
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(b.score, a.score) })
	for i, each := range hits {
		if i == maxMatches || each.score == 0 || each.score < hits[0].score*0.4 {
			return hits[:i]
		}
	}
	return hits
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
