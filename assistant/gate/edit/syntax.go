package edit

import (
	"path"
	"strings"

	"aiserve/extractors"
)

// Syntax is how a kind of file writes comments and strings. That is all that fitting and checking
// need to know, and unlike a grammar it serves fragments and every kind of file.
type Syntax struct {
	rules []rule
	prose bool // a line in brackets is a remark
}

// SyntaxOf picks a syntax by the file's language, which may be nil, or else by its name.
func SyntaxOf(name string, language *extractors.Language) Syntax {
	kind := strings.ToLower(path.Base(name))
	kind = kind[strings.LastIndexByte(kind, '.')+1:]
	if language != nil {
		kind = language.Name
	}
	var (
		slashes  = []rule{lineComment("//"), blockComment("/*", "*/")}
		markup   = blockComment("<!--", "-->")
		quotes   = []rule{shortString(`"`), shortString("'")}
		triples  = []rule{longString(`"""`), longString("'''")}
		scripted = []rule{spacedComment("#"), heredoc, longString(`"`)}
	)
	switch kind {
	case "go":
		return syntaxWith(slashes, quotes, []rule{rawString("`", "`")})
	case "javascript", "typescript", "tsx":
		return syntaxWith(slashes, quotes, []rule{templateString, regexpLiteral})
	case "python", "bzl", "star":
		return syntaxWith([]rule{lineComment("#"), docstring}, triples, quotes)
	case "rust":
		return syntaxWith(slashes, []rule{rustRawString, longString(`"`), character})
	case "c", "cpp":
		return syntaxWith(slashes, []rule{cppRawString, shortString(`"`), character})
	case "csharp":
		return syntaxWith(slashes, []rule{csharpRawString}, quotes)
	case "java", "kt", "kts", "scala", "swift", "dart", "groovy", "gradle", "json", "jsonc", "css", "scss", "less", "proto":
		return syntaxWith(slashes, triples, quotes)
	case "php":
		return syntaxWith(slashes, scripted, []rule{markup, longString("'")})
	case "ruby", "pl", "pm":
		return syntaxWith(scripted, []rule{longString("'"), percentString, regexpLiteral, blockComment("=begin", "=end")})
	case "bash":
		return syntaxWith(scripted, []rule{rawString("'", "'")})
	case "tf", "hcl":
		return syntaxWith(slashes, scripted)
	case "lua":
		return syntaxWith([]rule{blockComment("--[[", "]]"), lineComment("--"), luaLongString}, quotes)
	case "ps1", "psm1":
		return syntaxWith([]rule{blockComment("<#", "#>"), spacedComment("#"), rawString("@\"\n", "\n\"@"), rawString("@'\n", "\n'@")}, quotes)
	case "nix":
		return syntaxWith([]rule{spacedComment("#"), rawString("''", "''"), longString(`"`)})
	case "sql":
		return syntaxWith([]rule{lineComment("--"), blockComment("/*", "*/"), rawString("'", "'"), rawString("$$", "$$")})
	case "yaml", "yml":
		return syntaxWith([]rule{spacedComment("#"), blockScalar}, quotes)
	case "md", "markdown", "mdx", "txt", "rst", "adoc":
		return Syntax{rules: []rule{markup, spacedComment("//")}, prose: true}
	}
	common := []rule{
		markup, blockComment("/* ", "*/"), blockComment("{# ", "#}"), blockComment("(* ", "*)"), heredoc,
		rawString("<pre>", "</pre>"), rawString("<pre ", "</pre>"), rawString("<![CDATA[", "]]>"),
		spacedComment("//"), spacedComment("# "), spacedComment("-- "), spacedComment("; "), spacedComment(";;"), spacedComment("% "), templateString,
	}
	return syntaxWith(common, triples, quotes)
}

func syntaxWith(groups ...[]rule) (s Syntax) {
	for _, rules := range groups {
		s.rules = append(s.rules, rules...)
	}
	return s
}
