package extractors

import (
	"cmp"
	"strings"

	"github.com/smacker/go-tree-sitter/php"
)

var phpLanguage = &Language{
	Name: "php", Extensions: []string{".php", ".phtml"}, Modules: Namespaces,
	tests: "*Test", comments: []string{"//", "#"}, prelude: "<?php\n", grammar: php.GetLanguage, describe: phpSyntax,
	keywords: Keywords{Declaring: "function class interface trait enum namespace const", Using: "return new else and or yield throw case echo"},
}

func phpSyntax() syntax {
	return syntax{
		rules: map[string]rule{
			"function_definition method_declaration anonymous_function_creation_expression arrow_function": {
				kind: Function, name: "name", params: "parameters.*", typ: "return_type", body: "body",
			},
			"class_declaration interface_declaration trait_declaration enum_declaration": {
				kind: Type, name: "name", bases: "#base_clause.*+#class_interface_clause.*", body: "body",
			},
			"namespace_definition": {kind: Namespace, name: "name", body: "body", open: true, inline: true},

			"use_declaration":                                  {typ: "#name+#qualified_name", base: true},
			"property_element const_element enum_case":         {name: "name|0", typ: "^.type"},
			"assignment_expression":                            {name: "left", value: "right", assigns: true, local: true, declares: true},
			"simple_parameter variadic_parameter catch_clause": {name: "name", typ: "type", local: true},
			"property_promotion_parameter":                     {name: "name", typ: "type", local: true, field: true},
			"foreach_statement":                                {name: "1", value: "0", each: Each, local: true},
		},
		forms: map[string]form{
			"name relative_scope": name,
			"variable_name":       phpVariable,
			"qualified_name":      phpQualified,
			"member_access_expression nullsafe_member_access_expression scoped_property_access_expression": member("object|scope", "name"),
			"class_constant_access_expression":                                              member("0", "$"),
			"member_call_expression nullsafe_member_call_expression scoped_call_expression": call(member("object|scope", "name"), "arguments.*.$"),
			"function_call_expression":                                                      call(valueOf("function"), "arguments.*.$"),
			"object_creation_expression":                                                    unary(Instance, "0"),
			"subscript_expression":                                                          index("0", "1"),
			"named_type optional_type union_type type_list parenthesized_expression":        valueOf("*"),
			"string encapsed_string integer primitive_type":                                 literal,
		},
		imports:  map[string]func(*node) []Import{"namespace_use_declaration": phpUse},
		patterns: map[string]pattern{"pair list_literal": {inner: "*", tuple: true}, "by_ref": {inner: "0"}},
		labels:   map[string]string{"argument": "name", "variable_name": "0"},

		wrappers: newSet("property_declaration const_declaration"), containers: newSet("if_statement compound_statement"),
		namespaces: newSet("file_namespace"), returns: newSet("return_statement"),
		selfNames: newSet("this self static"), superNames: newSet("parent"),
		builtins: newSet("count isset empty is_array is_string sprintf strlen in_array array_map array_merge implode explode"),
		refine:   map[string]func(*node){"namespace_definition": func(n *node) { n.rename(n.one("body") == nil, "file_namespace") }},
	}
}

// phpVariable is never a function's or a class's name, even when nothing binds it.
func phpVariable(r *reader, n *node) *Expr {
	if _, local := r.lookup(bareName(n)); local || n.text() == "$this" {
		return name(r, n)
	}
	return nil
}

func phpQualified(r *reader, n *node) *Expr {
	for _, part := range n.children() {
		part.visited = true
	}
	if strings.HasPrefix(n.text(), `\`) {
		return r.use(inNamespace(dottedText(n)), n)
	}
	return r.use(dotted(dottedText(n)), n)
}

func phpUse(n *node) (imports []Import) {
	for _, clause := range n.all("#namespace_use_clause+#namespace_use_group.*") {
		path := strings.Trim(dottedText(n.one("#namespace_name"))+"."+dottedText(clause.one("0")), ".")
		target := inNamespace(path)
		as := cmp.Or(clause.one("#namespace_aliasing_clause.0").text(), target.Name)
		imports = append(imports, Import{As: as, Target: target})
	}
	return imports
}
