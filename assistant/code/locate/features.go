package locate

import (
	"math"
	"path"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// Feature is one kind of evidence about a passage.
type Feature int

// The features.
const (
	fileWords        Feature = iota // how densely its file has the question's words
	filePairs                       // and pairs
	fileLiterals                    // and literals
	pathWords                       // the words in its file's path
	pathPairs                       // and the pairs
	fileNameShare                   // how much of its file's name is in the question
	fileLength                      // the log of its file's passages
	declarationWords                // how densely its declaration has the words
	namePairs                       // the pairs in its declaration's name
	nameShare                       // how much of that name is in the question
	nameAsCode                      // the question writes that name as code
	inFunction                      // its declaration is a function
	opening                         // it is the start of its declaration
	preamble                        // it lies above every declaration
	nearbyWords                     // the words in and around it
	ownWords                        // the words in it that its file's path lacks
	ownLiterals                     // the literals in it
	substance                       // the log of its lines that are not short
	featureCount
)

// Features has a value, or a weight, for each feature.
type Features [featureCount]float64

// Dot is the score of these values under some weights.
func (f *Features) Dot(weights *Features) (sum float64) {
	for i, value := range f {
		sum += value * weights[i]
	}
	return sum
}

// prominenceWeight holds tests, documents and vendored code back. It is not fitted, since a
// commit's task is always about source code, and a question need not be.
const prominenceWeight = 4

func (s search) prominence(file *index.File) float64 {
	prominence := index.Prominence(file)
	if slices.Contains(s.question.stems, "test") && index.IsTest(file.Path) {
		return min(1, 2*prominence)
	}
	return prominence
}

// scoreFile estimates the score of a file's best passage, without outlining the file.
func (s search) scoreFile(c *candidate) {
	const passageBytes = 400
	name := strings.TrimSuffix(c.Path, path.Ext(c.Path))
	inPath, size := s.match(name), float64(len(c.text))
	c.features[fileWords] = s.scale * c.matches.words.bm25(s.words, 3+size/1000)
	c.features[filePairs] = s.scale * c.matches.pairs.bm25(s.pairs, 1)
	c.features[fileLiterals] = s.scale * c.matches.literals.bm25(s.literals, 1)
	c.features[pathWords] = s.scale * inPath.words.coverage(s.words)
	c.features[pathPairs] = s.scale * inPath.pairs.coverage(s.pairs)
	c.features[fileNameShare] = s.shareOf(path.Base(name))

	best, weights := c.features, s.without(inPath.words)
	for i, first := range c.matches.words {
		end := i + 1
		for end < len(c.matches.words) && c.matches.words[end].at < first.at+passageBytes {
			end++
		}
		best[ownWords] = max(best[ownWords], s.scale*c.matches.words[i:end].coverage(weights))
	}
	best[ownLiterals] = s.scale * c.matches.literals.coverage(s.literals)
	c.score = best.Dot(&fitted) + prominenceWeight*math.Log(s.prominence(c.File))
}

// shareOf is how many of a name's parts are in the question, from 0 to 1.
func (s search) shareOf(name string) float64 {
	found := len(s.findWords(name))
	if found == 0 {
		return 0
	}
	return min(1, float64(found)/float64(max(1, len(index.Parts(name)))))
}

// scorePassages returns the passages of a file for which there is any evidence.
func (s search) scorePassages(c *candidate, source *index.Source) (scored []Passage) {
	const nearbyBytes = 500
	passages := passagesOf(source)
	inside := make([]matches, len(passages))
	for i, p := range passages {
		inside[i] = c.matches.within(source.SpanOf(p.Lines))
	}
	local, beyondPath := s.among(inside), s.without(s.findWords(c.Path))
	prominence := s.prominence(c.File)
	ofFile := c.features
	ofFile[fileLength] = math.Log(float64(len(passages)))
	ofDeclaration := map[*extractors.Symbol]Features{}
	for i, p := range passages {
		span := source.SpanOf(p.Lines)
		f, known := ofDeclaration[p.Symbol]
		switch {
		case p.Symbol == nil:
			f = ofFile
			f[declarationWords] = s.scale * inside[i].words.bm25(local, 0.7)
			f[preamble] = flag(len(source.Symbols) > 0 && span.End <= source.Symbols[0].Start)
		case !known:
			f = s.withDeclaration(ofFile, source, p.Symbol, c.matches.words, local)
			ofDeclaration[p.Symbol] = f
		}
		if f[declarationWords]+f[pathWords] == 0 && len(inside[i].literals) == 0 {
			continue
		}
		f[opening] = flag(p.Symbol != nil && span.Start <= p.Symbol.Start)
		f[nearbyWords] = s.scale * c.matches.words.within(extractors.Span{Start: span.Start - nearbyBytes, End: span.End + nearbyBytes}).bm25(local, 1)
		f[ownWords] = s.scale * inside[i].words.coverage(beyondPath)
		f[ownLiterals] = s.scale * inside[i].literals.coverage(s.literals)
		f[substance] = math.Log(0.3 + longLines(source.TextOf(span)))
		p.Features, p.Secondary = f, prominence < 1
		p.Score = f.Dot(&fitted) + prominenceWeight*math.Log(prominence)
		scored = append(scored, p)
	}
	return scored
}

// withDeclaration adds the features that all the passages of a declaration share.
func (s search) withDeclaration(f Features, source *index.Source, symbol *extractors.Symbol, words occurrences, weights []float64) Features {
	span := source.SpanOf(source.Extent(symbol))
	f[declarationWords] = s.scale * words.within(span).bm25(weights, 0.5+float64(span.End-span.Start)/1000)
	f[namePairs] = s.scale * s.pairsAmong(s.findWords(symbol.FullName())).coverage(s.pairs)
	f[nameShare] = s.shareOf(symbol.Name)
	f[nameAsCode] = flag(slices.Contains(s.question.names, symbol.Name))
	f[inFunction] = flag(symbol.Kind == extractors.Function)
	return f
}

func longLines(text string) (count float64) {
	const shortLine = 18
	for line := range strings.Lines(text) {
		count += flag(len(strings.TrimSpace(line)) > shortLine)
	}
	return count
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
