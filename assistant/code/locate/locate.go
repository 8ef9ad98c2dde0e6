// Package locate finds the code that a question or a task is about, from its words alone.
//
// The index names the files that may match. Those are read and scored, and the best are outlined and
// divided into passages. A linear model then ranks the passages. The repository's history is not read.
package locate

import (
	"bytes"
	"cmp"
	"slices"

	"aiserve/assistant/code/index"
	"aiserve/assistant/workspace"
)

const (
	maxReadFiles   = 64
	maxReadBytes   = 1 << 20
	maxParsedFiles = 12
	// FilesPerName is how many declarations of one name are looked for.
	FilesPerName = 4
)

// Result is what a question points to.
type Result struct {
	Passages []Passage // the best first
	Named    []Named   // those of the best files first
}

// candidate is a file that has been read.
type candidate struct {
	*index.File
	text     string
	matches  matches
	declares bool // it may declare one of the question's names
	features Features
	score    float64
}

// search is the state of one call of Find.
type search struct {
	*matcher
	termWeights
}

// Find ranks the workspace's passages for a question.
func Find(files *index.Snapshot, question Question) (result Result) {
	s := search{matcher: newMatcher(question)}
	terms, likely := files.Candidates(question.stems, maxReadFiles, s.prominence)
	candidates := s.read(files, likely)
	s.termWeights = weigh(question, terms, candidates)
	for _, c := range candidates {
		s.scoreFile(c)
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(b.score, a.score) })
	var best []*candidate
	var toParse []*index.File
	for i, c := range candidates {
		if i < maxParsedFiles || c.declares {
			best, toParse = append(best, c), append(toParse, c.File)
		}
	}
	files.Sources(toParse)
	for _, c := range best {
		source, err := files.Load(c.Path)
		if err != nil {
			continue
		}
		if source.Text != c.text { // it has just changed
			c.matches = s.match(source.Text)
		}
		result.Passages = append(result.Passages, s.scorePassages(c, source)...)
		result.Named = append(result.Named, s.namedIn(source)...)
	}
	slices.SortStableFunc(result.Passages, func(a, b Passage) int { return cmp.Compare(b.Score, a.Score) })
	return result
}

// read matches the likely files, as far as maxReadBytes allows, and those that declare the question's names.
func (s search) read(files *index.Snapshot, likely []*index.File) (candidates []*candidate) {
	left := maxReadBytes
	for i, file := range likely {
		if file.Size() <= left || i < maxParsedFiles {
			candidates = append(candidates, &candidate{File: file})
			left -= file.Size()
		}
	}
	for _, name := range s.question.names {
		for _, file := range files.Declarers(name, FilesPerName) {
			i := slices.IndexFunc(candidates, func(c *candidate) bool { return c.File == file })
			if i < 0 {
				i, candidates = len(candidates), append(candidates, &candidate{File: file})
			}
			candidates[i].declares = true
		}
	}
	workspace.InParallel(len(candidates), func(i int, _ *bytes.Buffer) {
		c := candidates[i]
		c.text, _ = files.Text(c.Path) // A file that cannot be read matches nothing.
		c.matches = s.match(c.text)
	})
	return slices.DeleteFunc(candidates, func(c *candidate) bool { return c.text == "" })
}
