package index

import (
	"slices"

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
	var tiers [3][]*File
	h := hashOfName(name)
	for _, file := range Mentioning(files, name) {
		switch {
		case file.Language == nil || language != nil && !language.Related(file.Language):
		case file.words.has(probeOf(h, declaring)):
			tiers[0] = append(tiers[0], file)
		case file.words.has(probeOf(h, leading)):
			tiers[1] = append(tiers[1], file)
		default:
			tiers[2] = append(tiers[2], file)
		}
	}
	return slices.Concat(tiers[:]...), len(tiers[0]) + len(tiers[1])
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
