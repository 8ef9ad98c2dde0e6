package extractors

import (
	"slices"
	"strings"
	"sync"
)

// cRole is what a keyword does in a declaration. Any other word has the role 0.
type cRole uint8

const (
	cModifier cRole = iota + 1
	cPrimitive
	cTag       // it is followed by the name of a type or a namespace
	cStatement // it starts something that has no type and name to find
)

var cRoles = sync.OnceValue(func() map[string]cRole {
	return mergeTables(map[string]cRole{
		`const volatile static extern inline virtual explicit constexpr consteval constinit mutable register typedef friend template
		typename thread_local _Thread_local _Noreturn restrict __restrict __inline __inline__ __extension__ noexcept throw override
		final try alignas`: cModifier,
		"void char short int long float double signed unsigned bool _Bool auto decltype":                                    cPrimitive,
		"class struct union enum namespace":                                                                                 cTag,
		"using return if else for while do switch case goto delete static_assert requires concept public private protected": cStatement,
	})
})

// cTerm is a part of a declaration: a name with its qualifiers and arguments, or a punctuation mark.
type cTerm struct {
	tokens []cToken
	args   []cToken // the end of tokens, from "(" to ")"
}

func (t cTerm) text() string { return t.tokens[0].text }

func (t cTerm) role() cRole { return cRoles()[t.text()] }

// isName reports whether the term is a type, a declarator or a macro.
func (t cTerm) isName() bool {
	return t.role() == 0 && (isWordByte(t.text()[0]) || strings.Contains("(~::", t.text()))
}

func (t cTerm) isMacro() bool { return len(t.tokens) == 1+len(t.args) && macroLike(t.text()) }

// macroLike reports whether a word is spelled as macros are: API, PyAPI_FUNC or __init.
func macroLike(word string) bool {
	if len(word) < 2 || !isWordByte(word[0]) || isDigit(word[0]) || cRoles()[word] != 0 {
		return false
	}
	last := word[strings.LastIndexByte(word, '_')+1:]
	return strings.HasPrefix(word, "__") || word == strings.ToUpper(word) && word != strings.ToLower(word) ||
		len(last) > 3 && last == strings.ToUpper(last) && capitalized(last)
}

// cTerms groups the tokens of a declaration, up to its value, its bases or its second declarator.
func cTerms(tokens []cToken) (terms []cTerm) {
	for len(tokens) > 0 && !slices.Contains([]string{"=", ",", ":", "->"}, tokens[0].text) {
		end := cNameLength(tokens)
		term := cTerm{tokens: tokens[:end]}
		if end < len(tokens) && tokens[end].text == "(" && (term.isName() || term.role() != 0) {
			// In "int (*f)(void)", the first parentheses are the declarator.
			if after := cClosing(tokens, end) + 1; after == len(tokens) || tokens[after].text != "(" {
				term = cTerm{tokens[:after], tokens[end:after]}
			}
		}
		terms, tokens = append(terms, term), tokens[len(term.tokens):]
	}
	return terms
}

// cNameLength counts the tokens of a name such as a::B<T>::~B or operator<, or of a group in brackets.
func cNameLength(tokens []cToken) int {
	if first := tokens[0].text; first == "(" || first == "[" {
		return cClosing(tokens, 0) + 1
	}
	for i := 0; i < len(tokens); i++ {
		switch text := tokens[i].text; {
		case text == "::" || text == "~":
			continue
		case text == "operator":
			for i += 2; i < len(tokens) && tokens[i].text != "("; {
				i++
			}
			return min(i, len(tokens))
		case !isWordByte(text[0]):
			return i + 1
		case i+1 < len(tokens) && tokens[i+1].text == "<":
			i = cClosing(tokens, i+1)
		}
		if i+1 == len(tokens) || tokens[i+1].text != "::" || cRoles()[tokens[0].text] != 0 {
			return i + 1
		}
	}
	return len(tokens)
}

// isDeclarator reports whether a term shows that a function or a pointer is declared.
func isDeclarator(t cTerm) bool {
	return t.text() == "*" || isFunction(t)
}

func isFunction(t cTerm) bool { return t.args != nil && t.isName() && !t.isMacro() }

// wrapsFunction reports whether a macro call is like EXPORT(int f(void)).
func wrapsFunction(call cTerm) bool {
	if len(call.args) < 2 {
		return false
	}
	inner := cTerms(call.args[1 : len(call.args)-1])
	return len(inner) > 1 && inner[0].role() != 0 && isFunction(inner[len(inner)-1])
}

// declaratorIndex finds the term that is declared, or returns -1.
func declaratorIndex(terms []cTerm) int {
	isPlain := func(t cTerm) bool { return t.isName() && !t.isMacro() }
	if i := slices.IndexFunc(terms, isFunction); i >= 0 {
		return i
	}
	// A plain word after a type is the name. Otherwise the name is spelled like a macro itself.
	i := lastIndexFunc(terms, isPlain)
	isType := func(t cTerm) bool { return isPlain(t) || t.role() == cPrimitive || strings.Contains("*&", t.text()) }
	if i > 0 && slices.ContainsFunc(terms[:i], isType) {
		return i
	}
	return lastIndexFunc(terms, cTerm.isName)
}

// typeRank says how surely a term is a type. It is 0 for one that cannot be.
func typeRank(term cTerm, afterTag bool) int {
	switch {
	case term.role() == cPrimitive || afterTag:
		return 4
	case !term.isName():
		return 0
	case !term.isMacro():
		return 3
	case term.args == nil:
		return 2
	}
	return 1
}
