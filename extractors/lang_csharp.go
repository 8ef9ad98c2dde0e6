package extractors

import "github.com/smacker/go-tree-sitter/csharp"

var csharpLanguage = &Language{
	Name: "csharp", Extensions: []string{".cs"}, aliases: []string{"cs", "c-sharp"},
	Modules: Namespaces, Traits: Traits{ImplicitSelf: true, ExtensionReach: Workspace},
	tests: "*Tests", comments: []string{"//"}, grammar: csharp.GetLanguage, describe: csharpSyntax,
	keywords: Keywords{Declaring: "class struct interface enum record namespace", Using: "return new await else in throw case"},
}

func csharpSyntax() syntax {
	const generics = "#type_parameter_list.*.name"
	return syntax{
		rules: map[string]rule{
			"method_declaration constructor_declaration local_function_statement delegate_declaration lambda_expression": {
				kind: Function, name: "name", generics: generics, params: "parameters.*|parameters", typ: "returns|type", body: "body",
			},
			"class_declaration struct_declaration interface_declaration enum_declaration record_declaration": {
				kind: Type, name: "name", generics: generics, params: "#parameter_list.*", bases: "#base_list.*", body: "body",
			},
			"namespace_declaration": {kind: Namespace, name: "name", body: "body", open: true},

			"variable_declarator": {name: "name", typ: "^.type", value: "1"},
			"property_declaration enum_member_declaration parameter declaration_pattern declaration_expression catch_declaration": {
				name: "name", typ: "type",
			},
			"foreach_statement": {name: "left", typ: "type", value: "right", each: Each, local: true},
		},
		forms: map[string]form{
			"identifier this base":                       name,
			"member_access_expression qualified_name":    member("expression|qualifier", "name"),
			"conditional_access_expression":              member("condition", "$.name"),
			"invocation_expression":                      call(valueOf("function"), "arguments.*.$"),
			"object_creation_expression cast_expression": unary(Instance, "type"),
			"as_expression":                              unary(Instance, "right"),
			"generic_name":                               index("0", "1.*"),
			"element_access_expression":                  index("expression", "subscript.*"),
			"array_type":                                 variadicForm(Container, "type"),
			"string_literal predefined_type":             literal,
			"nullable_type await_expression parenthesized_expression postfix_unary_expression": valueOf("0"),
		},
		imports: map[string]func(*node) []Import{"using_directive": csharpUsing},
		scopes:  map[string]string{"block for_statement foreach_statement catch_clause using_statement": ""},
		labels:  map[string]string{"argument": "name", "initializer_expression": "#assignment_expression.left"},

		wrappers:   newSet("field_declaration event_field_declaration variable_declaration"),
		containers: newSet("global_statement preproc_if preproc_else"),
		namespaces: newSet("file_scoped_namespace_declaration"), selfNames: newSet("this"), superNames: newSet("base"),
		transparent: newSet("Task ValueTask Nullable"),
		builtins:    newSet("String Console Math Exception List Dictionary Task nameof"),
		methods: map[string]Op{
			"First FirstOrDefault Single Last": Index, "Where ToList ToArray OrderBy ConfigureAwait": Same,
			"Add Count Length Contains Select Any ToString Equals Remove": Literal,
		},
	}
}

func csharpUsing(n *node) []Import {
	path := n.one("$").text()
	target := anyOf(module(path), inNamespace(path))
	if alias := n.one("name"); alias != nil && len(n.children()) > 1 {
		return []Import{{As: alias.text(), Target: target}}
	}
	return []Import{{As: Everything, Target: target}}
}
