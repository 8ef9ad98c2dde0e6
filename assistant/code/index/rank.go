package index

import (
	"bytes"
	"math"
	"slices"
	"sort"
	"strings"

	"aiserve/assistant/workspace"
)

// Term is a word of a question.
type Term struct {
	Stem   string
	Weight float64 // higher for a word that few files hold
}

// Rarity is the weight of a term that some of these files hold.
func Rarity(files int, holders float64) float64 { return math.Log(1 + float64(files)/(1+holders)) }

// Search weighs stems by how rare they are, and picks the files that match them best. In a large
// workspace many filters match by chance, so each candidate is read, and a false match goes last.
func (s *Snapshot) Search(stems []string, limit int) (terms []Term, best []*File) {
	const candidatesPerPlace = 8
	terms, candidates := s.Candidates(stems, candidatesPerPlace*limit, Prominence)
	var doubtful []*File
	for _, file := range candidates {
		text, _ := s.Text(file.Path)
		text = strings.ToLower(text)
		if slices.ContainsFunc(stems, func(stem string) bool {
			return file.words.has(probeOf(hash(stem), inName)) && !strings.Contains(text, stem)
		}) {
			doubtful = append(doubtful, file)
			continue
		}
		best = append(best, file)
		if len(best) == limit {
			break
		}
	}
	best = append(best, doubtful...)
	return terms, best[:min(len(best), limit)]
}

// Candidates weighs stems by how rare they are, and picks the files that may match them best. It reads none.
// prominence is as Prominence, and at most 1.
func (s *Snapshot) Candidates(stems []string, limit int, prominence func(*File) float64) (terms []Term, best []*File) {
	return rank(s.Files(), stems, limit, prominence)
}

// Text reads a file without outlining it. Unlike the other methods, it is safe for concurrent use.
func (s *Snapshot) Text(name string) (string, error) {
	return s.ReadAgain(name, s.index.outlines.text(name))
}

// rank weighs the stems, and returns the files with the highest scores.
func rank(files []*File, stems []string, limit int, prominence func(*File) float64) (terms []Term, best []*File) {
	strengths := strengthsOf(files, stems)
	for i, stem := range stems {
		holders := 0
		for at := i; at < len(strengths); at += len(stems) {
			if strengths[at] > 0 {
				holders++
			}
		}
		terms = append(terms, Term{stem, Rarity(len(files), float64(holders))})
	}
	var scores []float64 // the score of each file in best, highest first
	for n, file := range files {
		score, floor := 0.0, 0.0
		for i, term := range terms {
			score += term.Weight * float64(strengths[n*len(terms)+i])
		}
		if len(best) == limit {
			floor = scores[limit-1]
		}
		if score <= floor { // the factors below can only lower the score
			continue
		}
		score *= prominence(file) / (1 + math.Log1p(float64(file.words.slots())/200)/4) // a large file holds many words by chance
		at := sort.Search(len(scores), func(i int) bool { return scores[i] < score })
		kept := min(len(best)+1, limit)
		scores, best = slices.Insert(scores, at, score)[:kept], slices.Insert(best, at, file)[:kept]
	}
	return terms, best
}

// strengthsOf says how strongly each file matches each stem. The result has a row for each file.
func strengthsOf(files []*File, stems []string) []float32 {
	forms := make([][]probe, len(stems)) // for each stem, its probe as part of a name, then its inflections
	for i, stem := range stems {
		forms[i] = []probe{probeOf(hash(stem), inName)}
		for ending := range strings.SplitSeq(",s,e,es,y,ies,ed,ing,er,ate,ation", ",") {
			forms[i] = append(forms[i], probeOf(hash(stem+ending), anywhere))
		}
	}
	const batch = 256
	strengths := make([]float32, len(files)*len(stems))
	workspace.InParallel((len(files)+batch-1)/batch, func(b int, _ *bytes.Buffer) {
		for n := b * batch; n < min((b+1)*batch, len(files)); n++ {
			lowerPath := strings.ToLower(files[n].Path)
			for i, stem := range stems {
				strengths[n*len(stems)+i] = strength(files[n], lowerPath, stem, forms[i])
			}
		}
	})
	return strengths
}

func strength(file *File, lowerPath, stem string, forms []probe) (total float32) {
	if file.words.has(forms[0]) {
		total = 2
	} else if slices.ContainsFunc(forms[1:], file.words.has) {
		total = 1
	}
	if file.IsText() && strings.Contains(lowerPath, stem) && slices.Contains(Parts(file.Path), stem) {
		total += 1.5
	}
	return total
}
