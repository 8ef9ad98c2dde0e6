package extractors

import (
	"strings"

	"github.com/smacker/go-tree-sitter/rust"
)

var rustLanguage = &Language{
	Name: "rust", Extensions: []string{".rs"}, Modules: RustCrates,
	Traits: Traits{ExtensionReach: Workspace, ExtensionsAddBases: true},
	tests:  "*", comments: []string{"//", "#["}, grammar: rust.GetLanguage, describe: rustSyntax,
	keywords: Keywords{Declaring: "fn struct enum union trait type mod const static", Using: "return if else in match while let mut"},
}

func rustSyntax() syntax {
	const generics = "type_parameters.#type_identifier+type_parameters.#constrained_type_parameter.left"
	return syntax{
		rules: map[string]rule{
			"function_item function_signature_item closure_expression macro_definition": {
				kind: Function, name: "name", generics: generics, params: "parameters.*", typ: "return_type", body: "body|#macro_rule",
			},
			"struct_item enum_item union_item trait_item": {kind: Type, name: "name", generics: generics, bases: "bounds.*", body: "body"},
			"type_item associated_type":                   {kind: Type, name: "name", generics: generics, value: "type"},
			"impl_item":                                   {kind: Extension, name: "type", generics: generics, bases: "trait", body: "body"},
			"mod_item":                                    {kind: Namespace, name: "name", body: "body"},

			"const_item static_item field_declaration enum_variant": {name: "name", typ: "type", value: "value"},
			"parameter let_declaration let_condition":               {name: "pattern", typ: "type", value: "value", local: true},
			"for_expression": {name: "pattern", value: "value", each: Each, local: true},
			"match_arm":      {name: "pattern.0", value: "^.^.value", local: true},
		},
		forms: map[string]form{
			"identifier type_identifier self":             name,
			"crate super":                                 func(_ *reader, n *node) *Expr { return module(n.kind) },
			"scoped_identifier scoped_type_identifier":    member("path", "name"),
			"field_expression":                            member("value", "field"),
			"call_expression":                             call(valueOf("function"), "arguments.*"),
			"generic_type":                                index("type", "type_arguments.#type_identifier+type_arguments.#generic_type|type_arguments.*"),
			"index_expression":                            index("0", "1"),
			"struct_expression type_cast_expression":      unary(Instance, "name|type"),
			"array_type":                                  variadicForm(Container, "element"),
			"tuple_type tuple_expression":                 variadicForm(Tuple, "*"),
			"reference_type pointer_type":                 valueOf("type"),
			"dynamic_type abstract_type generic_function": valueOf("trait|function"),
			"reference_expression try_expression await_expression unary_expression parenthesized_expression": valueOf("$"),
			"string_literal integer_literal primitive_type":                                                  literal,
			"token_tree": rustMacroArguments,
		},
		imports: map[string]func(*node) []Import{
			"use_declaration": func(n *node) []Import { return rustUse(n.one("argument"), nil) },
			"file_module": func(n *node) []Import {
				return []Import{{As: n.one("name").text(), Target: module("self/" + n.one("name").text())}}
			},
		},
		patterns: map[string]pattern{
			"tuple_pattern":        {inner: "*", tuple: true},
			"tuple_struct_pattern": {inner: "1+2+3"},
			"struct_pattern":       {inner: "#field_pattern"},
			"field_pattern":        {inner: "pattern|name", member: "name"},
			"reference_pattern ref_pattern mut_pattern": {inner: "$"},
		},
		scopes: map[string]string{"block if_expression while_expression for_expression match_arm": ""},
		labels: map[string]string{"lifetime": "0", "attribute_item": "0"},

		selfNames: newSet("self Self"), returns: newSet("return_expression"),
		transparent: newSet("Option Result Box Rc Arc RefCell Cell Mutex RwLock Pin Cow Some Ok"),
		methods: map[string]Op{
			"get get_mut first last pop next": Index, "values": Each, "keys": EachKey, "enumerate": EachPair,
			"unwrap expect clone as_ref as_mut borrow borrow_mut lock iter iter_mut into_iter filter map_err ok take to_owned": Same,
			"len is_empty push insert map collect into to_string and_then is_some is_none contains":                            Literal,
		},
		refine: map[string]func(*node){"mod_item": func(n *node) { n.rename(strings.HasSuffix(n.text(), ";"), "file_module") }},
	}
}

// rustMacroArguments reads the paths and field accesses among a macro's unparsed tokens.
func rustMacroArguments(r *reader, n *node) *Expr {
	var previous *node
	for _, token := range n.children() {
		if token.kind == "identifier" && previous != nil {
			if gap := strings.TrimSpace(n.text()[previous.End-n.Start : token.Start-n.Start]); gap == "." || gap == "::" {
				token.visited, token.expr = true, r.use(memberOf(previous.expr, bareName(token)), token)
			}
		}
		r.read(token)
		if token.kind == "token_tree" && previous != nil {
			token.expr = apply(Call, previous.expr)
		}
		previous = token
	}
	return nil
}

// rustUse flattens a use tree whose paths continue from base.
func rustUse(n *node, base *Expr) (imports []Import) {
	if n == nil {
		return nil
	}
	switch n.kind {
	case "use_list", "scoped_use_list":
		for _, item := range n.all("list.*|*") {
			imports = append(imports, rustUse(item, rustPath(n.one("path"), base))...)
		}
		return imports
	case "use_wildcard":
		return []Import{{As: Everything, Target: rustPath(n.one("0"), base)}}
	case "use_as_clause":
		return []Import{{As: n.one("alias").text(), Target: rustPath(n.one("path"), base)}}
	}
	target := rustPath(n, base)
	return []Import{{As: target.LastName(), Target: target}}
}

func rustPath(n *node, base *Expr) *Expr {
	for part := range strings.SplitSeq(dottedText(n), ".") {
		switch {
		case part == "" || part == "self" && base != nil:
		case part == "super" && base != nil && base.Op == Module:
			base = module(base.Name + "/super")
		case base != nil:
			base = memberOf(base, part)
		case part == "crate" || part == "self" || part == "super":
			base = module(part)
		default:
			base = &Expr{Op: Name, Name: part}
		}
	}
	return base
}
