package tool

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"aiserve/assistant/code/resolve"
)

// sortByLikelihood puts first the doubts whose receiver is spelled like that of a certain use, or like the
// target's type. Among the others, a receiver that occurs very often comes last, so that it buries none.
// It returns how many are of the first kind.
func sortByLikelihood(doubtful, certain []resolve.Usage, target resolve.Declaration) (likely int) {
	holder, _ := resolve.SplitName(target.Title())
	fitting, counts := map[string]bool{}, map[string]int{}
	for _, usage := range certain {
		fitting[receiverOf(usage)] = true
	}
	for _, usage := range doubtful {
		receiver := receiverOf(usage)
		counts[receiver]++
		fitting[receiver] = receiver != "" && (fitting[receiver] || resembles(receiver, strings.ToLower(holder)))
	}
	rank := func(usage resolve.Usage) int {
		if receiver := receiverOf(usage); !fitting[receiver] {
			return counts[receiver]
		}
		return 0
	}
	slices.SortStableFunc(doubtful, func(a, b resolve.Usage) int { return cmp.Compare(rank(a), rank(b)) })
	for likely < len(doubtful) && rank(doubtful[likely]) == 0 {
		likely++
	}
	return likely
}

// receiverOf returns the word before a usage's dot, in lower case, or "".
func receiverOf(usage resolve.Usage) string {
	text := usage.Source.Text[:usage.At.Start]
	before := strings.TrimRight(text, ".?!:->")
	if before == text {
		return ""
	}
	before = strings.TrimSuffix(before, "()")
	word := strings.TrimRightFunc(before, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	return strings.ToLower(strings.Trim(before[len(word):], "_"))
}

// resembles reports whether a variable is named after a type, as "sub_context" and "ctx" are after "context".
func resembles(variable, typeName string) bool {
	if typeName == "" {
		return false
	} else if strings.Contains(strings.ReplaceAll(variable, "_", ""), typeName) {
		return true
	}
	last := variable[strings.LastIndexByte(variable, '_')+1:]
	if strings.HasSuffix(typeName, last) && len(last) > 2 {
		return true
	}
	rest := typeName
	for _, letter := range last {
		var found bool
		if _, rest, found = strings.Cut(rest, string(letter)); !found {
			return false
		}
	}
	return last[0] == typeName[0]
}
