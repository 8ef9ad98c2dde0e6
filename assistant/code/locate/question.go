package locate

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"aiserve/assistant/code/index"
)

const (
	maxQuestionBytes = 4000
	maxStems         = 48 // a set of terms is held in 64 bits
	maxNames         = 4
	maxLiterals      = 8
)

// stopWords say nothing about where to look.
var stopWords = sync.OnceValue(func() []string {
	return index.Parts(`a about again all also am an and any are as at be been but by can code codebase could did do does done each
		explain find for from function get give go had handle happen has have hello help here hey hi how i if implement in into is it
		its just like look make me mean method more my need no not now of ok okay on one or our please project repo repository say see
		shall should show so some tell than thank that the their them then there these they this those to try up us use want was we
		were what when where which who why will with work would yes you your 什么 哪里 怎么 如何 这个 是什 在哪 为什 一下 代码 你好`)
})

// changeWords say what to do more often than where, so they count for less.
var changeWords = sync.OnceValue(func() []string {
	return index.Parts(`add adjust allow avoid better bug change chore correct don ensure feat fix improve instead issue longer missing new only
		perf prevent properly refactor remove rename replace simplify support unnecessary unused update`)
})

// Question is the words of a question or a task that may point to code.
type Question struct {
	names       []string // the first few words that are written as only code is: maxRetries, max_retries, retry() or `retry`
	capitalised []string // the words with a capital, which may be names too
	stems       []string // each once, in the question's order
	pairs       [][2]int // the indexes of stems that follow each other
	literals    []string // text that code may hold exactly as it is
}

// ParseQuestion reads the start of a question.
func ParseQuestion(text string) Question {
	text = text[:min(len(text), maxQuestionBytes)]
	q := Question{names: codeNames(text), literals: literalsOf(text)}
	for _, word := range namePattern().FindAllString(text, -1) {
		if word != strings.ToLower(word) {
			q.capitalised = append(q.capitalised, word)
		}
	}
	previous := -1
	for _, stem := range index.Parts(text) {
		if len(stem) < 2 || slices.Contains(stopWords(), stem) && !q.spells(stem) {
			continue
		}
		current := slices.Index(q.stems, stem)
		if current < 0 && len(q.stems) == maxStems {
			break
		}
		if current < 0 {
			current, q.stems = len(q.stems), append(q.stems, stem)
		}
		if pair := [2]int{previous, current}; previous >= 0 && previous != current && len(q.pairs) < maxStems && !slices.Contains(q.pairs, pair) {
			q.pairs = append(q.pairs, pair)
		}
		previous = current
	}
	return q
}

// Paths returns the words that are written as paths are.
func (q Question) Paths() []string {
	return slices.DeleteFunc(slices.Clone(q.literals), func(literal string) bool { return !strings.ContainsAny(literal, "/.") })
}

// Empty reports whether the question has nothing to search for.
func (q Question) Empty() bool { return len(q.stems)+len(q.names) == 0 }

// spells reports whether a stem is part of something that is written as code, where even a common word counts.
func (q Question) spells(stem string) bool {
	return slices.ContainsFunc(q.literals, func(literal string) bool { return slices.Contains(index.Parts(literal), stem) })
}

var (
	namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`?[A-Za-z_]\\w+(?:\\(|`)?") })
	// literalPattern matches quoted text, a flag, and words that are joined by dots, dashes or slashes.
	literalPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("`[^`\n]{2,60}`|\"[^\"\n]{2,60}\"|\\B'[^'\n]{2,60}'\\B|--\\w[\\w-]+|\\w+(?:[./-]\\w+)+|\\b\\w*[A-Za-z]\\d\\w*|\\b\\d{3,}\\b")
	})
)

func codeNames(text string) (names []string) {
	for _, word := range namePattern().FindAllString(text, -1) {
		name := strings.Trim(word, "`(")
		camel := strings.ContainsFunc(name[1:], unicode.IsUpper) && strings.ContainsFunc(name, unicode.IsLower)
		if (camel || name != word || strings.Contains(name, "_")) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names[:min(len(names), maxNames)]
}

func literalsOf(text string) []string {
	literals := codeNames(text)
	for _, match := range literalPattern().FindAllString(text, maxLiterals) {
		if literal := strings.Trim(match, "`\"'-()"); len(literal) >= 2 && !slices.Contains(literals, literal) {
			literals = append(literals, literal)
		}
	}
	return literals
}
