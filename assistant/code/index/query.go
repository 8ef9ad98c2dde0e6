package index

import (
	"slices"
	"strings"

	"aiserve/extractors"
)

// Mentioning keeps the files that may hold every one of words. No file that does is dropped.
func Mentioning(files []*File, words ...string) []*File {
	for _, word := range words {
		wanted, kept := probeOf(hashOfName(word), anywhere), []*File(nil)
		for _, file := range files {
			if file.words.has(wanted) {
				kept = append(kept, file)
			}
		}
		files = kept
	}
	return files
}

// Declaring keeps the files in language's family that may declare name, likeliest first, and
// says how many of them show any sign of it. A nil language stands for all.
func Declaring(files []*File, language *extractors.Language, name string) (ranked []*File, likely int) {
	strong, weak, mentions := byEvidence(files, language, name)
	return slices.Concat(strong, weak, mentions), len(strong) + len(weak)
}

// byEvidence groups the files that mention name by how strongly they seem to declare it.
func byEvidence(files []*File, language *extractors.Language, name string) (strong, weak, mentions []*File) {
	h := hashOfName(name)
	for _, file := range Mentioning(files, name) {
		switch {
		case file.Language == nil || language != nil && !language.Related(file.Language):
		case file.words.has(probeOf(h, declaring)):
			strong = append(strong, file)
		case file.words.has(probeOf(h, leading)):
			weak = append(weak, file)
		default:
			mentions = append(mentions, file)
		}
	}
	return strong, weak, mentions
}

// Declarers picks the files that are likeliest to declare name. It reads each one, because in a
// large workspace many filters match by chance.
func (s *Snapshot) Declarers(name string, limit int) (found []*File) {
	const maxReads = 100
	strong, weak, _ := byEvidence(s.Files(), nil, name)
	strong = strong[:min(len(strong), maxReads)]
	weak = weak[:min(len(weak), maxReads-len(strong))]
	SortByProminence(strong)
	SortByProminence(weak)
	for _, file := range slices.Concat(strong, weak) {
		text, _ := s.Text(file.Path)
		if !strings.Contains(text, name) {
			continue
		}
		found = append(found, file)
		if len(found) == limit {
			break
		}
	}
	return found
}

// Naming keeps the files that may declare a name with this stem in it.
func Naming(files []*File, stem string) []*File {
	wanted := probeOf(hash(stem), inName)
	return slices.DeleteFunc(slices.Clone(files), func(f *File) bool { return !f.words.has(wanted) })
}

// hashOfName hashes the first word that a scan would see in a name such as $el, #count or empty?.
func hashOfName(name string) uint64 {
	isWord := wordBytes()
	start := 0
	for start < len(name) && !isWord[name[start]] {
		if name[start] >= ideographStart {
			return hash(name[start:min(start+6, len(name))])
		}
		start++
	}
	end := start
	for end < len(name) && isWord[name[end]] {
		end++
	}
	return hash(name[start:end])
}
