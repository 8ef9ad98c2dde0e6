package locate

import (
	"math"
	"slices"

	"aiserve/assistant/code/index"
)

// termWeights says how telling each of a question's words, pairs and literals is.
type termWeights struct {
	words, pairs, literals []float64
	total                  float64 // of the words
	scale                  float64 // makes the sums of a long question and a short one comparable
}

// weigh takes a word's rarity from the index. That of a pair or a literal is counted in the files that were read.
func weigh(q Question, terms []index.Term, candidates []*candidate) (w termWeights) {
	const changeWordShare = 0.3
	for _, term := range terms {
		if slices.Contains(changeWords(), term.Stem) {
			term.Weight *= changeWordShare
		}
		w.words = append(w.words, term.Weight)
		w.total += term.Weight
	}
	w.scale = 2 / math.Pow(max(w.total, 1), 0.7)
	pairs, literals := make([]float64, len(q.pairs)), make([]float64, len(q.literals))
	for _, c := range candidates {
		c.matches.pairs.countOnce(pairs)
		c.matches.literals.countOnce(literals)
	}
	for i, pair := range q.pairs {
		w.pairs = append(w.pairs, index.Rarity(len(candidates), pairs[i])*min(1, w.words[pair[0]], w.words[pair[1]]))
	}
	for _, holders := range literals {
		w.literals = append(w.literals, index.Rarity(len(candidates), holders))
	}
	return w
}

// without returns the weights of the words, with 0 for those that were found. A word in a file's
// path has chosen the file, and does not say where in the file to look.
func (w termWeights) without(found occurrences) []float64 {
	weights := slices.Clone(w.words)
	for _, each := range found {
		weights[each.term] = 0
	}
	return weights
}

// among weighs each word also by how few of one file's passages have it.
func (w termWeights) among(passages []matches) []float64 {
	holders := make([]float64, len(w.words))
	for _, each := range passages {
		each.words.countOnce(holders)
	}
	weights := make([]float64, len(w.words))
	for term, weight := range w.words {
		weights[term] = math.Sqrt(weight) * math.Log(float64(len(passages)+1)/(holders[term]+0.5))
	}
	return weights
}
