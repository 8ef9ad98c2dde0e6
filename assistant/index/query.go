package index

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"aiserve/extractors"
)

// Mentioning keeps the files that may hold every one of words. No file that does is dropped.
func Mentioning(files []*File, words ...string) []*File {
	for _, word := range words {
		h, kept := hashOfName(word), []*File(nil)
		for _, file := range files {
			if file.words.has(h, anywhere) {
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
	var tiers [3][]*File
	h := hashOfName(name)
	for _, file := range Mentioning(files, name) {
		switch {
		case file.Language == nil || language != nil && !language.Related(file.Language):
		case file.words.has(h, declaring):
			tiers[0] = append(tiers[0], file)
		case file.words.has(h, leading):
			tiers[1] = append(tiers[1], file)
		default:
			tiers[2] = append(tiers[2], file)
		}
	}
	return slices.Concat(tiers[:]...), len(tiers[0]) + len(tiers[1])
}

// Naming keeps the files that may declare a name with this stem in it.
func Naming(files []*File, stem string) []*File {
	return slices.DeleteFunc(slices.Clone(files), func(f *File) bool { return !f.words.has(hash(stem), inName) })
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

// Term is a word of a question.
type Term struct {
	Stem   string
	Weight float64 // higher for a word that few files hold
}

// Match is a file that holds some of a question's words.
type Match struct {
	*File
	Score float64
}

// Rank weighs stems by how rare they are, and orders the files that hold any of them.
func Rank(files []*File, stems []string) (terms []Term, matches []Match) {
	scores := make([]float64, len(files))
	strengths := make([]float64, len(files))
	for _, stem := range stems {
		var forms []uint64
		for ending := range strings.SplitSeq(",s,e,es,y,ies,ed,ing,er,ate,ation", ",") {
			forms = append(forms, hash(stem+ending))
		}
		holders := 0
		for i, file := range files {
			if strengths[i] = strength(file, stem, forms); strengths[i] > 0 {
				holders++
			}
		}
		weight := math.Log(1 + float64(len(files))/float64(1+holders))
		terms = append(terms, Term{stem, weight})
		for i := range files {
			scores[i] += weight * strengths[i]
		}
	}
	for i, file := range files {
		if scores[i] > 0 {
			// A large file holds many words by chance.
			matches = append(matches, Match{file, scores[i] * Prominence(file) / (1 + math.Log1p(float64(len(file.words))/200)/4)})
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Score, a.Score) })
	return terms, matches
}

func strength(file *File, stem string, forms []uint64) (total float64) {
	if !file.IsText() {
		return 0
	}
	if file.words.has(forms[0], inName) {
		total = 2
	} else if slices.ContainsFunc(forms, func(h uint64) bool { return file.words.has(h, anywhere) }) {
		total = 1
	}
	if total > 0 && strings.Contains(strings.ToLower(file.Path), stem) && slices.Contains(Parts(file.Path), stem) {
		total += 1.5
	}
	return total
}

// Prominence is lower for files that a question is seldom about.
func Prominence(file *File) float64 {
	prominence := 1.0
	if file.Language == nil {
		prominence = 0.6
	}
	if IsTest(file.Path) {
		prominence /= 2
	}
	for dir := range strings.SplitSeq(path.Dir(file.Path), "/") {
		if dir == "vendor" || dir == "_vendor" || dir == "third_party" || dir == "dist" || dir == "examples" {
			return prominence * 0.6
		}
	}
	return prominence
}

// IsTest reports whether a path is that of a test, by the conventions of any language.
func IsTest(name string) bool {
	base := path.Base(name)
	stem := strings.TrimSuffix(base, path.Ext(base))
	for _, suffix := range [...]string{"_test", ".test", ".spec", "_spec", "-spec", "-test", "Test", "Tests"} {
		if strings.HasSuffix(stem, suffix) {
			return true
		}
	}
	for dir := range strings.SplitSeq(path.Dir(name), "/") {
		if dir == "test" || dir == "tests" || dir == "__tests__" || dir == "spec" || dir == "testdata" {
			return true
		}
	}
	return strings.HasPrefix(stem, "test_") || stem == "tests"
}

// Distance is how many folders apart two paths are.
func Distance(a, b string) int {
	from, to := strings.Split(a, "/"), strings.Split(b, "/")
	shared := 0
	for shared < min(len(from), len(to))-1 && from[shared] == to[shared] {
		shared++
	}
	return len(from) + len(to) - 2*shared - 2
}
