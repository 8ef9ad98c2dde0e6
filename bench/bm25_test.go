package bench

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

// bm25 is the baseline: chunks of 40 lines, each under its path, with names split into their words.
type bm25 struct {
	chunks     []chunk
	holders    map[string]float64
	meanLength float64
}

type chunk struct {
	text          string
	counts        map[string]float64
	length, score float64
}

var (
	acronymEnd  = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)
	wordPattern = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
)

func countWords(text string) (counts map[string]float64, total float64) {
	counts = map[string]float64{}
	for _, word := range wordPattern.FindAllString(acronymEnd.ReplaceAllString(text, "$1 $2"), -1) {
		counts[strings.ToLower(word)]++
		total++
	}
	return counts, total
}

// chunksByText spares splitting a file again for each commit.
var chunksByText = map[[2]string][]chunk{}

func chunksOf(name, text string) []chunk {
	chunks, known := chunksByText[[2]string{name, text}]
	if known {
		return chunks
	}
	for lines := range slices.Chunk(strings.Split(text, "\n"), 40) {
		c := chunk{text: name + "\n" + strings.Join(lines, "\n")}
		c.counts, c.length = countWords(c.text)
		chunks = append(chunks, c)
	}
	chunksByText[[2]string{name, text}] = chunks
	return chunks
}

func newBM25(texts map[string]string) *bm25 {
	m := &bm25{holders: map[string]float64{}}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		for _, c := range chunksOf(name, texts[name]) {
			for word := range c.counts {
				m.holders[word]++
			}
			m.chunks = append(m.chunks, c)
			m.meanLength += c.length
		}
	}
	m.meanLength /= float64(len(m.chunks))
	return m
}

// best returns the 40 best chunks, in order.
func (m *bm25) best(question string) (text string) {
	words, _ := countWords(question)
	ranked := slices.Clone(m.chunks)
	for word := range words {
		rarity := math.Log(1 + (float64(len(ranked))-m.holders[word]+0.5)/(m.holders[word]+0.5))
		for i, c := range ranked {
			ranked[i].score += rarity * c.counts[word] / (c.counts[word] + 1.2*(0.25+0.75*c.length/m.meanLength))
		}
	}
	slices.SortStableFunc(ranked, func(a, b chunk) int { return cmp.Compare(b.score, a.score) })
	for _, c := range ranked[:min(len(ranked), 40)] {
		text += c.text + "\n"
	}
	return text
}
