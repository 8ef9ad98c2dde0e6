package gather

import (
	"cmp"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/predict"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/llm/tokens"
	"aiserve/extractors"
)

const predictedReason = "likely to be needed"

// Similar code from other files may take this percentage of the tokens for predictions, up to a limit.
// A whole body needs more declarations than a line does.
const (
	editExampleShare       = 10
	completionExampleShare = 35
	maxExampleTokens       = 600
)

// addPredictions lists what the code that is asked for is likely to use. Code that exists already
// leaves half of the budget for what explains it.
func (g *gatherer) addPredictions() {
	f := g.Focus
	site := predict.SiteAt(f.Source, f.Span.End)
	unwritten := isUnwritten(site)
	if g.Purpose == Reading && !unwritten {
		return
	}
	site.Instruction, site.ForTests, site.Edited = g.Question, g.Purpose == WritingTests, editedFiles(g.files)
	if site.Function == nil {
		site.Span.Start = min(site.Span.Start, max(f.Span.Start, site.Cursor-4*g.budget))
	}
	result := predict.Ranker{}.Rank(g.files, g.resolver, site)
	limit := g.left / 2
	if unwritten {
		limit = g.left * 19 / 20
	}
	examples, cost := fitExamples(result.Examples, min(maxExampleTokens, limit*editExampleShare/100))
	for _, each := range examples {
		g.add(each.Source, slice.Slice{Reason: "similar code", Detail: slice.Excerpt}, []extractors.Lines{each.Lines}, g.left)
	}
	missing := slices.DeleteFunc(result.Predictions, func(each predict.Prediction) bool {
		sheet := g.sheets[each.Source]
		return sheet != nil && sheet.price(each.Source.Signature(each.Symbol), 0) == 0
	})
	var own []*entry
	for _, each := range list(missing, limit-cost) {
		if each.Source == f.Source {
			own = each.chosen()
		} else {
			g.addListing(each)
		}
	}
	// The focus's own file is shown once, with its line numbers.
	slices.SortStableFunc(own, func(a, b *entry) int { return cmp.Compare(b.mass, a.mass) })
	for _, e := range own {
		g.add(f.Source, slice.Slice{Reason: predictedReason, Detail: slice.Outline}, f.Signature(e.symbol), g.left)
	}
}

// isUnwritten reports whether the site is in a function that has no body yet, or only a line in place of one.
func isUnwritten(site predict.Site) bool {
	if site.Function == nil {
		return false
	}
	if !site.Function.HasBody() { // a prototype needs none, but an indented block that is empty does not parse as one
		return strings.HasSuffix(site.Source.TextOf(site.Function.Span), ":")
	}
	body := site.Source.Text[site.Source.BodyStart(site.Function):site.Function.End]
	body = strings.ToLower(strings.Trim(body, " \t\n};"))
	return !strings.Contains(body, "\n") && (len(body) <= len("pass") || strings.Contains(body, "todo") || strings.Contains(body, "implemented"))
}

// fitExamples keeps the first examples that fit a budget, and returns their cost.
func fitExamples(examples []predict.Example, budget int) (kept []predict.Example, total int) {
	for _, each := range examples {
		if cost := tokens.Estimate(each.Source.Path+each.Text()) + headingCost; total+cost <= budget {
			kept, total = append(kept, each), total+cost
		}
	}
	return kept, total
}

// editedFiles lists the files with unsaved or uncommitted changes.
func editedFiles(files *index.Snapshot) []string {
	unsaved := slices.DeleteFunc(files.OpenFiles(), func(name string) bool { return !files.Buffer(name).Unsaved() })
	changed, _ := files.ChangedFiles() // An older list ranks about as well.
	return append(unsaved, changed...)
}

// addListing adds a listing as a note, because its lines are shortened: a later turn must not count on them.
func (g *gatherer) addListing(l *listing) {
	g.masker.Learn(l.Text)
	text := l.render()
	note := slice.Slice{Path: l.Path, Reason: predictedReason, Detail: slice.Note, Tokens: tokens.Estimate(text) + l.headingTokens(), Digest: digestOf(text)}
	var lines []extractors.Lines
	for _, e := range l.chosen() {
		lines = append(lines, e.lines)
	}
	for _, run := range extractors.Merge(lines) {
		note.Lines = append(note.Lines, [2]int{run.First + 1, run.Last + 1})
	}
	g.items = append(g.items, &item{Slice: note, heading: l.Path + g.encodingRemark(l.Path, text), text: text})
	g.left -= note.Tokens
}
