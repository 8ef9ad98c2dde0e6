package extractors

import (
	"strings"
	"unicode"

	sitter "github.com/smacker/go-tree-sitter"
)

// A grammar has tokens for some words that its language does not reserve, and none for some that it does.
var (
	unreserved = map[string]set{
		"go":     newSet("new make"),
		"python": newSet("print exec match case type"),
		"rust":   newSet("default union block expr ident item lifetime literal meta pat path stmt tt ty vis"),
		"java":   newSet("module open opens requires exports uses provides to with record permits when"),
		"csharp": newSet("get set add remove init value from select where group into join let on by record file"),
		"javascript": newSet(`get set of from as async target meta type module namespace declare readonly override abstract
			any number boolean string symbol object unknown never require global is keyof infer asserts assert satisfies using accessor`),
	}
	literalWords = newSet("true false null nil True False None this super")
)

// IsIdentifier reports whether a declaration may have this name. A member may have more names than a variable.
func (l *Language) IsIdentifier(name string, kind Role) bool {
	l.load()
	family := l.Family
	if unreserved[family] == nil {
		family = l.Name
	}
	word := name
	if family == "javascript" {
		word = strings.ReplaceAll(name, "$", "x")
		if kind == MemberDeclaration {
			word = strings.TrimPrefix(word, "#")
		}
	}
	if word == "" || word == "_" || strings.IndexFunc(word, unicode.IsDigit) == 0 || strings.ContainsFunc(word, func(c rune) bool { return !isWordRune(c) }) {
		return false
	}
	if unreserved[family][name] || family == "javascript" && kind == MemberDeclaration {
		return name != l.Traits.ConstructorMethod
	}
	for i := range l.kinds {
		if symbol := sitter.Symbol(i); l.parser.SymbolType(symbol) == sitter.SymbolTypeAnonymous && l.parser.SymbolName(symbol) == name {
			return false
		}
	}
	return !literalWords[name] && !l.selfNames[name]
}
