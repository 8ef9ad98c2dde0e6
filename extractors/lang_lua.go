package extractors

import (
	"strings"

	"github.com/smacker/go-tree-sitter/lua"
)

var luaLanguage = &Language{
	Name: "lua", Extensions: []string{".lua"}, aliases: []string{"luajit"},
	misparsed: "---", // the grammar parses such comments as annotations, and fails on current annotation syntax
	tests:     "*_spec", comments: []string{"--"}, grammar: lua.GetLanguage, describe: luaSyntax,
	keywords: Keywords{Declaring: "function local", Using: "return if elseif else then in not and or while"},
}

func luaSyntax() syntax {
	return syntax{
		rules: map[string]rule{
			"function_statement function": {kind: Function, name: "name", params: "#parameter_list.*", body: "#function_body"},
			"tableconstructor":            {kind: Type, body: "@"},
			"variable_declaration":        {name: "name.0", value: "value", assigns: true},
			"local_declaration":           {name: "name.0", value: "value"},
			"field":                       {name: "name", value: "value"},
			"default_export":              {name: "0", value: "0"},
			"for_generic":                 {name: "identifier_list.*", local: true},
			"for_numeric":                 {name: "var", local: true},
		},
		forms: map[string]form{
			"identifier":    name,
			"path":          member("0", "1"),
			"function_call": call(valueOf("0"), "args.*"),
			"require": func(_ *reader, n *node) *Expr {
				return module(strings.ReplaceAll(n.one("args.0|args").unquoted(), ".", "/"))
			},
			"string number": literal,
		},
		scopes:     map[string]string{"for_statement do_statement if_statement while_statement": ""},
		containers: newSet("fieldlist"), returns: newSet("return_statement"), selfNames: newSet("self"),
		transparent: newSet("setmetatable assert"),
		regroup:     luaPaths,
		refine: map[string]func(*node){
			"module_return_statement": func(n *node) { n.kind = "default_export" },
			"function_call":           func(n *node) { n.rename(n.one("0").text() == "require", "require") },
			"variable_declaration":    func(n *node) { n.rename(n.one("#local") != nil, "local_declaration") },
		},
	}
}

// luaPaths nests a.b:c, whose names the grammar lists side by side.
func luaPaths(n *node) {
	var kids []*node
	for _, kid := range n.cachedChildren {
		if kid.kind == "self_call_colon" || kid.kind == "table_dot" || kid.kind == "table_colon" {
			continue
		}
		if last := len(kids) - 1; last >= 0 && kid.kind == "identifier" && kids[last].End <= kid.Start {
			object := kids[last]
			if gap := strings.TrimSpace(n.tree.source[object.End-n.tree.offset : kid.Start-n.tree.offset]); gap == "." || gap == ":" {
				kids[last] = &node{
					Span: Span{object.Start, kid.End}, kind: "path", field: object.field,
					parent: n, index: last, tree: n.tree, cachedChildren: []*node{object, kid}, loaded: true,
				}
				object.rename(object.kind == "function_call" && strings.HasPrefix(object.text(), "require"), "require")
				continue
			}
		}
		kid.index = len(kids)
		kids = append(kids, kid)
	}
	n.cachedChildren = kids
}
