package extractors

import (
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

// Class is what a token is, as far as colouring goes.
type Class uint8

// The classes of token.
const (
	Keyword Class = iota + 1
	Comment
	Quoted
	Constant
	TypeName
	FunctionName
)

// Token is a stretch of code that deserves a colour.
type Token struct {
	Span
	Class Class
}

// Tokens lists those of code, in order. It goes by the names that grammars commonly give their
// nodes, so a language needs no table for it. The code may break off anywhere.
func (l *Language) Tokens(code string) (tokens []Token) {
	prelude := l.prelude
	if strings.Contains(code, strings.TrimSpace(prelude)) {
		prelude = ""
	}
	l.parse(prelude+code+closers(code), -len(prelude), func(root *node) {
		cursor := root.tree.cursor
		var walk func(parent string)
		walk = func(parent string) {
			for more := true; more; more = cursor.GoToNextSibling() {
				raw := cursor.CurrentNode()
				span := root.tree.trimmed(int(raw.StartByte()), int(raw.EndByte()))
				if span = (Span{max(span.Start, 0), min(span.End, len(code))}); span.End <= span.Start {
					continue
				}
				if class := classOf(raw, cursor.CurrentFieldName(), parent); class != 0 {
					tokens = append(tokens, Token{span, class})
				} else if cursor.GoToFirstChild() {
					walk(raw.Type())
					cursor.GoToParent()
				}
			}
		}
		walk("")
	})
	return tokens
}

// closers ends a comment or string of many lines, which would otherwise be read as code.
func closers(code string) string {
	if strings.LastIndex(code, "/*") > strings.LastIndex(code, "*/") {
		return "\n*/"
	}
	for _, quote := range []string{`"""`, "'''", "`"} {
		if strings.Count(code, quote)%2 == 1 {
			return "\n" + quote
		}
	}
	return ""
}

func classOf(raw *sitter.Node, field, parent string) Class {
	kind := raw.Type()
	has := func(text string, parts ...string) bool {
		for _, part := range parts {
			if strings.Contains("_"+text+"_", "_"+part+"_") {
				return true
			}
		}
		return false
	}
	switch {
	case !raw.IsNamed() && len(kind) > 1 && strings.Trim(kind, "#abcdefghijklmnopqrstuvwxyz_") == "":
		return Keyword
	case !raw.IsNamed():
		return 0
	case has(kind, "comment"):
		return Comment
	case has(kind, "string", "char_literal", "character_literal", "rune_literal", "regex", "heredoc_body"):
		return Quoted
	case has(kind, "number", "integer", "float", "int_literal", "real_literal", "floating_point_literal", "true", "false", "boolean", "nil", "null", "none") && !has(kind, "type"):
		return Constant
	case has(kind, "type_identifier", "primitive_type", "predefined_type", "integral_type", "void_type"):
		return TypeName
	case raw.ChildCount() == 0 && has(kind, "if", "for", "while", "repeat", "do", "start", "end"): // Lua's grammar names its keywords
		return Keyword
	case has(kind, "command_name"),
		raw.ChildCount() == 0 && (field == "function" || (field == "name" || field == "declarator") && has(parent, "function", "method")):
		return FunctionName
	}
	return 0
}
