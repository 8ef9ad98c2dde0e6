package extractors

import (
	"maps"
	"strings"

	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

// A Vue or Svelte component is read as its scripts, with the markup masked. TypeScript's grammar
// reads scripts in JavaScript too.
var (
	vueLanguage    = component("vue", vueSyntax)
	svelteLanguage = component("svelte", svelteSyntax)
)

func component(name string, describe func() syntax) *Language {
	language := ecmascript(name, typescript.GetLanguage, "."+name, "")
	language.describe, language.mask, language.testExtension = describe, maskMarkup, ".ts"
	language.embedded = true
	return language
}

// componentSyntax is that of a script in which these functions and types stand for their argument.
func componentSyntax(reactive string) syntax {
	s := ecmascriptSyntax()
	s.forms["call_expression"] = call(index("function", "type_arguments.*"), "arguments.*")
	maps.Copy(s.transparent, newSet(reactive))
	return s
}

func vueSyntax() syntax {
	s := componentSyntax("ref shallowRef reactive readonly toRefs defineProps withDefaults Ref ComputedRef")
	s.methods["value"] = Same
	return s
}

func svelteSyntax() syntax {
	s := componentSyntax("$state $derived $bindable")
	runes := newSet("$ $state $derived $bindable $props $effect $inspect $host")
	s.refine["identifier"] = func(n *node) {
		if strings.HasPrefix(n.text(), "$") && !runes[n.text()] {
			n.Start++ // $count is the value of the store count
		}
	}
	return s
}

// maskMarkup blanks all but what the <script> elements hold. Text with no markup is a piece of a script.
func maskMarkup(text string, code []byte) {
	if trimmed := strings.TrimSpace(text); !strings.HasPrefix(trimmed, "<") && !strings.HasPrefix(trimmed, "{") && !strings.Contains(text, "\n<") {
		return
	}
	for at := 0; at < len(text); {
		start := scriptStart(text, at)
		fill(code, Span{at, start}, ' ')
		length := strings.Index(text[start:], "</script")
		if length < 0 {
			return
		}
		at = start + length
	}
}

// scriptStart returns the offset just past the next <script> tag outside comments, or the end of text.
func scriptStart(text string, at int) int {
	for at < len(text) {
		at = lengthThrough(text, at, "<")
		if strings.HasPrefix(text[at:], "!--") {
			at = lengthThrough(text, at, "-->")
		} else if rest, ok := strings.CutPrefix(text[at:], "script"); ok && rest != "" && (rest[0] <= ' ' || rest[0] == '>') {
			return tagEnd(text, at)
		}
	}
	return len(text)
}

// tagEnd returns the offset just past the tag around at. A quoted attribute may hold ">", as generic="T extends A<B>" does.
func tagEnd(text string, at int) int {
	for at < len(text) {
		c := text[at]
		at++
		switch c {
		case '>':
			return at
		case '"', '\'':
			at = lengthThrough(text, at, string(c))
		}
	}
	return len(text)
}
