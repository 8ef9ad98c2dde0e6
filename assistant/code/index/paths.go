package index

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"
)

// Prominence is lower for files that a question is seldom about.
func Prominence(file *File) float64 {
	if file.prominence.Load() == 0 {
		file.prominence.Store(math.Float64bits(prominenceOf(file)))
	}
	return math.Float64frombits(file.prominence.Load())
}

func prominenceOf(file *File) float64 {
	prominence := 1.0
	if file.Language == nil {
		prominence = 0.6
	}
	if IsTest(file.Path) {
		prominence /= 2
	}
	if inFolder(file.Path, "vendor", "_vendor", "third_party", "dist", "examples") {
		prominence *= 0.6
	}
	return prominence
}

// SortByProminence puts the most prominent files first, and keeps the order of equals.
func SortByProminence(files []*File) {
	slices.SortStableFunc(files, func(a, b *File) int { return cmp.Compare(Prominence(b), Prominence(a)) })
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
	return strings.HasPrefix(stem, "test_") || stem == "tests" || inFolder(name, "test", "tests", "__tests__", "spec", "testdata")
}

func inFolder(name string, folders ...string) bool {
	for {
		dir, rest, found := strings.Cut(name, "/")
		name = rest
		if !found || slices.Contains(folders, dir) {
			return found
		}
	}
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
