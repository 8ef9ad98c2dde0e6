package gather

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/code/slice"
	"aiserve/extractors"
)

const (
	maxTerms        = 48
	maxSearchFiles  = 12
	maxNames        = 4
	filesPerName    = 4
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
	question := g.Question[:min(len(g.Question), maxQuestionScan)]
	stems := slices.DeleteFunc(index.Parts(question), func(stem string) bool {
		return len(stem) < 2 || slices.Contains(stopWords(), stem)
	})
	slices.Sort(stems)
	names := codeNames(question)
	stems = slices.Compact(stems)
	searching := len(stems)+len(names) > 0
	if searching {
		g.files.CatchUp()
	}
	// A follow-up is most often about what is there already, so only a declaration that it names is added.
	followUp := slices.ContainsFunc(g.Earlier, func(s slice.Slice) bool { return s.Detail != slice.Note })
	files := g.files.Files()
	if !followUp && len(files) > 0 {
		g.addNote("map", "the workspace's layout", "The workspace's files", g.treeOf(files, ".", min(mapTokens, g.share(15))), g.share(20))
	}
	terms, matches := g.files.Search(stems[:min(len(stems), maxTerms)], maxSearchFiles)
	for _, name := range names {
		for _, file := range g.files.Declarers(name, filesPerName) {
			if !slices.Contains(matches, file) {
				matches = append(matches, file)
			}
		}
	}
	hits := g.bestHits(terms, names, matches, followUp)
	if searching && g.files.Partial() {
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

var namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`?[A-Za-z_]\\w+(?:\\(|`)?") })

// codeNames finds the first few words that are written as only code is: maxRetries, max_retries, retry() or `retry`.
func codeNames(question string) (names []string) {
	for _, word := range namePattern().FindAllString(question, -1) {
		name := strings.Trim(word, "`(")
		camel := strings.ContainsFunc(name[1:], unicode.IsUpper) && strings.ContainsFunc(name, unicode.IsLower)
		if (camel || name != word || strings.Contains(name, "_")) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names[:min(len(names), maxNames)]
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
