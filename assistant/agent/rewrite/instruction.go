package rewrite

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"aiserve/assistant/support/identifier"
	"aiserve/extractors"
)

// instruction is what the user asked for, as far as decorators go.
type instruction struct {
	text       string
	language   *extractors.Language
	decorators []string // the names of all in the old code and the new
}

var (
	clauseEnd = pattern(`(?i)[,;!?\n，。；]|\.(?:\s|$)|\b(?:but|then)\b`)
	keeping   = pattern(`(?i)(?:\b(?:keep|keeping|preserve|preserving|retain|leave alone|(?:do not|don.t|never|without) (?:remov|drop|delet|touch|chang))|保留|不要).*`)
	// This takes in the few words that say what is removed.
	removing = pattern(`(?i)(?:\b(?:remov|drop|delet|strip|disabl|replac|swap|convert|migrat|instead|without|no longer|no more|get rid|take off|stop|don.t|do not)|去掉|删|移除|取消|替换)\S*(?:\s+\S+){0,3}`)
	adding   = pattern(`(?i)\b(?:add|put|insert)\b|添加|加上`)
	// What each language calls them. Elsewhere an annotation is a type, and an attribute is a field.
	kindNames = map[string]func() *regexp.Regexp{
		"java": pattern(`(?i)annotation|注解`), "go": pattern(`(?i)directive|pragma|指令`),
		"csharp": attributes, "rust": attributes, "php": attributes, "cpp": attributes, "c": attributes,
	}
	attributes = pattern(`(?i)attribute|annotation|属性|特性`)
	anyKind    = pattern(`(?i)decorat|d[eé][ck]ora[dt]|装饰器|デコレータ|декоратор`)
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// isAbout reports whether the instruction may mean a decorator to go. In doubt it does not: a
// decorator that stays is noticed, and one that goes may never be.
func (in instruction) isAbout(name string) bool {
	return slices.ContainsFunc(clauseEnd().Split(in.text, -1), func(clause string) bool {
		clause = keeping().ReplaceAllString(clause, "")
		removed := removing().FindAllString(clause, -1)
		if adding().MatchString(clause) && removed == nil {
			return false
		}
		kind := in.namesKind(clause)
		if spellsOut(clause, name) || kind && alludesTo(clause, name) || alludesTo(strings.Join(removed, " "), name) {
			return true
		}
		return kind && !slices.ContainsFunc(in.decorators, func(other string) bool { return alludesTo(clause, other) })
	})
}

func (in instruction) namesKind(clause string) bool {
	own := kindNames[in.language.Name]
	return anyKind().MatchString(clause) || own != nil && own().MatchString(clause)
}

// spellsOut reports whether clause has the name in a form that is no ordinary word.
func spellsOut(clause, name string) bool {
	clause, lower := strings.ToLower(clause), strings.ToLower(name)
	if len(nameParts(name)) > 1 {
		return strings.Contains(clause, lower)
	}
	return slices.ContainsFunc([]string{"@", "[", ":", "`"}, func(sign string) bool { return strings.Contains(clause, sign+lower) })
}

// alludesTo reports whether a word of clause is a part of the name, in any inflection: "caching" for "lru_cache".
func alludesTo(clause, name string) bool {
	const stem = 4
	parts := nameParts(name)
	return slices.ContainsFunc(nameParts(clause), func(word string) bool {
		return word == strings.ToLower(name) || slices.ContainsFunc(parts, func(part string) bool {
			root := strings.TrimSuffix(strings.TrimSuffix(part, "d"), "e")
			return len(word) >= stem && len(root) >= stem && (strings.HasPrefix(word, root) || strings.HasPrefix(part, word))
		})
	})
}

func nameParts(name string) (parts []string) {
	for _, word := range (identifier.Splitter{MinAcronym: 2}).Words(name) {
		parts = append(parts, strings.ToLower(word))
	}
	return parts
}
