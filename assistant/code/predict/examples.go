package predict

import (
	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

const (
	maxExamples  = 6
	exampleLines = 14
	// exampleCandidates is how many of the most similar passages are searched for examples.
	exampleCandidates = 16
)

// Example is some lines of another file that are like the code being written. A signature says
// what may be called, and an example shows how this project calls it.
type Example struct {
	Source *index.Source
	extractors.Lines
}

// Text is the example's lines.
func (e Example) Text() string { return e.Source.TextOf(e.Source.SpanOf(e.Lines)) }

// examples picks the stretches of the similar passages that have most in common with the site, and
// with what it is likely to use. What one example shows counts for less in the next.
func (p *predictor) examples(similar []match) (examples []Example) {
	wanted := mix(weighted{p.query.written, 1}, weighted{p.query.signature, 0.3})
	for _, c := range p.candidates {
		if c.probability >= likely {
			wanted[c.spelled] += 2 * c.probability
		}
	}
	for k := range wanted {
		wanted[k] *= p.usage.rarity(k)
	}
	var passages []matchedLines
	for _, m := range first(keep(similar, func(m match) bool { return !m.file.own }), exampleCandidates) {
		passages = append(passages, matchLines(m, wanted))
	}
	for len(examples) < maxExamples {
		best, bestLines, bestScore := -1, extractors.Lines{}, float32(0)
		for i, each := range passages {
			if lines, score := each.bestWindow(wanted); score > bestScore {
				best, bestLines, bestScore = i, lines, score
			}
		}
		if best < 0 {
			break
		}
		examples = append(examples, Example{passages[best].source, bestLines})
		for _, hit := range passages[best].hits {
			if hit.line >= bestLines.First && hit.line <= bestLines.Last {
				wanted[hit.key] *= 0.6
			}
		}
		passages[best].hits = nil
	}
	return examples
}

// matchedLines is where a passage has the wanted keys.
type matchedLines struct {
	source *index.Source
	extractors.Lines
	hits []hit // in the order of the text
}

type hit struct {
	line int
	key  key
}

func matchLines(m match, wanted terms) matchedLines {
	const mostHits = 300
	found := matchedLines{source: m.file.Source, Lines: m.file.LinesOf(m.Span)}
	if m.function != nil {
		found.Lines = m.file.LinesOf(m.function.Span)
	}
	for w := range wordsIn(m.file.File, m.Span) {
		if wanted[w.key()] > 0 && len(found.hits) < mostHits {
			found.hits = append(found.hits, hit{m.file.Line(w.offset), w.key()})
		}
	}
	return found
}

// bestWindow finds the lines whose distinct keys weigh the most. They start at a hit, since what
// follows a match is what the site has yet to write.
func (m matchedLines) bestWindow(wanted terms) (best extractors.Lines, bestScore float32) {
	counts, score, end := map[key]int{}, float32(0), 0
	for _, start := range m.hits {
		for ; end < len(m.hits) && m.hits[end].line < start.line+exampleLines; end++ {
			if k := m.hits[end].key; counts[k] == 0 {
				score += wanted[k]
			}
			counts[m.hits[end].key]++
		}
		if score > bestScore {
			best, bestScore = extractors.Lines{First: start.line, Last: min(m.Last, start.line+exampleLines-1)}, score
		}
		counts[start.key]--
		if counts[start.key] == 0 {
			score -= wanted[start.key]
		}
	}
	return best, bestScore
}
