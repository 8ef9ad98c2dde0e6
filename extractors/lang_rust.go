package extractors

import (
	"slices"
	"strconv"
	"strings"

	"github.com/smacker/go-tree-sitter/rust"
)

var rustLanguage = &Language{
	Name: "rust", Extensions: []string{".rs"}, Modules: RustCrates,
	Traits: Traits{
		ExtensionReach: Workspace, ExtensionsAddBases: true, LibraryExtension: "for *", NoReopening: true, DeclaredFieldsOnly: true,
		DeclaredResultsOnly: true, NoGetters: true, Overloads: ByKind, DerefMethod: "deref", IndexMethod: "index", NextMethod: "next",
	},
	tests: "*", comments: []string{"//", "#["}, grammar: rust.GetLanguage, describe: rustSyntax,
	keywords: Keywords{Declaring: "fn struct enum union trait type mod const static", Using: "return if else in match while let mut"},
}

func rustSyntax() syntax {
	const generics = "type_parameters.#type_identifier+type_parameters.*.left+type_parameters.*.name+type_parameters.*.name.left"
	return syntax{
		rules: map[string]rule{
			"function_item function_signature_item closure_expression": {
				kind: Function, name: "name", generics: generics, params: "parameters.*", typ: "return_type", body: "body",
			},
			"function_type":    {kind: Function, items: "parameters.*", typ: "return_type"},
			"macro_definition": {kind: Function, name: "name", body: "#macro_rule", macro: true},
			"struct_item enum_item union_item trait_item": {kind: Type, name: "name", generics: generics, bases: "bounds.*", body: "body"},
			"tuple_struct":              {kind: Type, name: "name", generics: generics, items: "body.type"},
			"tuple_variant":             {kind: Type, name: "name", items: "body.type", variant: true},
			"struct_variant":            {kind: Type, name: "name", body: "body", variant: true},
			"type_item associated_type": {kind: Type, name: "name", generics: generics, bases: "bounds.*", value: "type"},
			"impl_item":                 {kind: Extension, name: "type", generics: generics, bases: "trait", body: "body"},
			"mod_item":                  {kind: Namespace, name: "name", body: "body"},

			"const_item static_item field_declaration": {name: "name", typ: "type", value: "value"},
			"enum_variant": {name: "name", variant: true},
			"parameter let_declaration let_condition": {name: "pattern", typ: "type", value: "value", local: true},
			"for_expression": {name: "pattern", value: "value", each: Each, local: true},
			"match_arm":      {name: "pattern.0", value: "^.^.value", local: true},
		},
		bounds: "type_parameters.*.bounds.*+type_parameters.*.name.bounds.*+#where_clause.*.bounds.*", bounded: "^.^.left",
		forms: map[string]form{
			"identifier type_identifier self constant_pattern": name,
			"crate super self_module":                          func(_ *reader, n *node) *Expr { return rustPath(n, nil) },
			"scoped_identifier scoped_type_identifier":         member("path", "name"),
			"path_start":       unshadowedName,
			"field_expression": rustField,
			"call_expression":  call(valueOf("function"), "arguments.*"),
			"generic_type generic_type_with_turbofish": index("type", "type_arguments.*"),
			"generic_function":                         index("function", "type_arguments.*"),
			"index_expression":                         index("0", "1"),
			"struct_expression type_cast_expression":   unary(Instance, "name|type"),
			"array_type array_expression":              variadicForm(Container, "element|0"),
			"tuple_type tuple_expression":              variadicForm(Tuple, "*"),
			"reference_type pointer_type type_binding": valueOf("type"),
			"dynamic_type abstract_type":               valueOf("trait"),
			"bounded_type qualified_type":              valueOf("*"),
			"slicing bracketed_type else_clause unsafe_block async_block expression_statement":               valueOf("0"),
			"reference_expression try_expression await_expression unary_expression parenthesized_expression": valueOf("$"),
			"if_expression":                  rustIf,
			"match_expression":               after("value+body", valueOf("body.*.value")),
			"block":                          after("*", valueOf("$")),
			"string_literal integer_literal": literal,
			"primitive_type":                 primitive,
			"macro_invocation":               rustMacroValue,
			"token_tree":                     rustTokens,
		},
		imports: map[string]func(*node) []Import{
			"use_declaration":          rustConfigured(func(n *node) []Import { return rustUse(n.one("argument"), nil) }),
			"file_module":              rustConfigured(rustFileModule),
			"extern_crate_declaration": rustExternCrate,
		},
		patterns: map[string]pattern{
			"tuple_pattern":        {inner: "*", tuple: true},
			"tuple_struct_pattern": {inner: "1+2+3+4+5+6", tuple: true, typ: "type"},
			"struct_pattern":       {inner: "#field_pattern", typ: "type"},
			"field_pattern":        {inner: "pattern|name", member: "name"},
			"reference_pattern ref_pattern mut_pattern": {inner: "$"},
			"or_pattern captured_pattern":               {inner: "*"},
			"constant_pattern":                          {},
		},
		scopes: map[string]string{"block for_expression match_arm": "", "while_expression": "condition"},
		labels: map[string]string{"attribute_item label": "0"},

		containers:   newSet("foreign_mod_item declaration_list expression_statement macro_invocation macro_items macro_branches"),
		placeholders: newSet("_"), ignoredParameters: newSet("self_parameter attribute_item"),
		selfNames: newSet("self Self"), returns: newSet("return_expression"),
		transparent: newSet(`Option Result Box Pin Poll NonNull ManuallyDrop Into AsRef AsMut Some Ok Ready
Box.new Box.pin Rc.new Rc.clone Arc.new Arc.clone Pin.new Pin.new_unchecked Poll.Ready`),
		smartPointers: newSet("Rc Arc Weak Cow Cell RefCell Ref RefMut Mutex MutexGuard RwLock RwLockReadGuard RwLockWriteGuard"),
		methods: map[string]Op{
			"get get_mut first last pop next peek find remove pop_front pop_back front back": Index,
			"values values_mut": Each, "keys": EachKey, "enumerate": EachPair,
			`unwrap expect clone as_ref as_mut borrow borrow_mut lock iter iter_mut into_iter filter map_err ok take to_owned
			into project as_deref as_deref_mut as_slice as_ptr cloned copied rev skip chain peekable drain collect upgrade ok_or ok_or_else
			or or_else unwrap_or unwrap_or_else unwrap_or_default is_some_and any all position for_each retain
sort_by sort_by_key take_while skip_while inspect by_ref flatten`: Same,
			"map and_then filter_map find_map flat_map map_or map_or_else": Mapped,
			"len is_empty push insert to_string is_some is_none contains":  Literal,
		},
		regroup: func(n *node) { // lifetimes name nothing, and would count among a type's arguments
			n.reshape(n.kind, slices.DeleteFunc(n.cachedChildren, func(kid *node) bool { return kid.kind == "lifetime" }))
		},
		refine: map[string]func(*node){
			"mod_item":    func(n *node) { n.rename(strings.HasSuffix(n.text(), ";"), "file_module") },
			"struct_item": func(n *node) { n.rename(n.one("#ordered_field_declaration_list") != nil, "tuple_struct") },
			"enum_variant": func(n *node) {
				n.rename(n.one("#ordered_field_declaration_list") != nil, "tuple_variant")
				n.rename(n.one("#field_declaration_list") != nil, "struct_variant")
			},
			"index_expression": func(n *node) { n.rename(n.one("#range_expression") != nil, "slicing") },
			"identifier": func(n *node) {
				n.rename(n.field == "path" || n.field == "macro", "path_start")
				n.rename(capitalized(n.text()) && (n.field == "pattern" || strings.HasSuffix(n.parent.kind, "_pattern")), "constant_pattern")
			},
			"self":       func(n *node) { n.rename(n.field == "path", "self_module") },
			"token_tree": rustExpand,
		},
	}
}

// rustIf reads an if. What its condition binds is not seen in the else branch.
func rustIf(r *reader, n *node) *Expr {
	closeScope := r.openScope()
	r.read(n.one("condition"))
	consequence := r.read(n.one("consequence"))
	closeScope()
	return anyOf(consequence, r.read(n.one("alternative")))
}

// rustField reads a.name, or a.0 in a tuple.
func rustField(r *reader, n *node) *Expr {
	if position, err := strconv.Atoi(n.one("field").text()); err == nil {
		return nth(Pick, r.read(n.one("value")), position)
	}
	return member("value", "field")(r, n)
}
