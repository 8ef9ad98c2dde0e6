// Package predict ranks the declarations that code which is not written yet is likely to use.
//
// It reads a bounded set of files around the place, and takes their declarations as candidates. Two
// kinds of evidence are gathered for each: how similar code uses its name (usage.go), and whether
// the values in scope lead to it (reach.go). A small fitted model turns the evidence into a
// probability. The package knows no language, and no budget.
package predict

import (
	"cmp"
	"slices"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
)

// rounds is how often the candidates are scored. Between rounds, the likely ones lend weight to
// the members of the types that they give, so each round looks one call further.
const rounds = 3

// Prediction is a declaration, and the probability that the rest of the function uses it.
type Prediction struct {
	resolve.Declaration
	Probability float64
}

// Result is what the code at a site is likely to need.
type Result struct {
	Predictions []Prediction // the likeliest first
	Examples    []Example    // the most similar first
}

// Ranker makes predictions. The zero value uses the weights that are built in.
type Ranker struct {
	Model *Model
	// Observe, if set, is shown each candidate's features in each round. It must not keep the slice.
	Observe func(candidate resolve.Declaration, features []float32)
}

// predictor holds the evidence for one site.
type predictor struct {
	Site
	files    *index.Snapshot
	resolver *resolve.Resolver
	query    *query
	usage    usageTable

	nearby      []*index.File // the files that are searched, the most relevant first
	loaded      []*loadedFile
	fileOf      map[*index.Source]*loadedFile
	paths       map[string]bool // of the loaded files
	loadedBytes int

	candidates []*candidate
	types      map[string][]*candidate // by name
}

// Rank predicts what will be written at a site.
func (r Ranker) Rank(files *index.Snapshot, resolver *resolve.Resolver, site Site) Result {
	if site.Source.Language == nil {
		return Result{}
	}
	p := newPredictor(files, resolver, site)
	imports := resolver.Imports(site.Source)
	p.query = newQuery(site, imports)
	p.load(site.Source).example = true
	p.markScope()
	p.markReceiver()
	p.markImports(imports)
	p.loadUnusedLibraries(imports)
	p.loadNeighbours()
	similar := p.countUsage()
	p.markUsesOf(first(similar, resolved))
	p.loadModules(imports)
	p.loadUnexplained()
	for round := range rounds {
		p.propagate()
		r.score(p, round)
	}
	return Result{p.predictions(), p.examples(similar)}
}

func newPredictor(files *index.Snapshot, resolver *resolve.Resolver, site Site) *predictor {
	return &predictor{
		Site: site, files: files, resolver: resolver,
		fileOf: map[*index.Source]*loadedFile{}, paths: map[string]bool{}, types: map[string][]*candidate{},
	}
}

func (r Ranker) score(p *predictor, round int) {
	model := cmp.Or(r.Model, builtIn())
	values := make([]float32, len(features))
	for _, c := range p.candidates {
		c.round = round
		if !c.described {
			p.describe(c)
		}
		if !c.plausible() {
			continue
		}
		if r.Observe != nil {
			r.Observe(c.Declaration, c.measure(features, values))
		}
		if !c.weighed {
			c.weighed, c.fixed = true, model.accumulate(model.Bias, 0, c.measure(fixedFeatures, values))
		}
		c.next = model.probability(model.accumulate(c.fixed, len(fixedFeatures), c.measure(propagatedFeatures, values)))
	}
	for _, c := range p.candidates {
		c.probability = c.next
	}
}

func (p *predictor) predictions() (predictions []Prediction) {
	const negligible = 0.0005
	for _, c := range p.candidates {
		if probability := c.adjusted(); probability > negligible {
			predictions = append(predictions, Prediction{c.Declaration, probability})
		}
	}
	slices.SortStableFunc(predictions, func(a, b Prediction) int { return cmp.Compare(b.Probability, a.Probability) })
	return predictions
}
