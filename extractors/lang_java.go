package extractors

import "github.com/smacker/go-tree-sitter/java"

var javaLanguage = &Language{
	Name: "java", Extensions: []string{".java"}, Modules: Namespaces, Traits: Traits{ImplicitSelf: true},
	tests: "*Test", comments: []string{"//"}, grammar: java.GetLanguage, describe: javaSyntax,
	keywords: Keywords{Declaring: "class interface enum record", Using: "return new else throw case assert yield"},
}

func javaSyntax() syntax {
	const generics = "type_parameters.*.#type_identifier"
	return syntax{
		rules: map[string]rule{
			"method_declaration constructor_declaration lambda_expression": {
				kind: Function, name: "name", generics: generics, params: "parameters.*|parameters", typ: "type", body: "body",
			},
			"class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration": {
				kind: Type, name: "name", generics: generics, params: "parameters.*", body: "body",
				bases: "superclass.*+interfaces.*.*+#extends_interfaces.*.*",
			},
			"variable_declarator":                     {name: "name", typ: "^.type|^.#type_identifier", value: "value"},
			"formal_parameter enum_constant resource": {name: "name", typ: "type", value: "value"},
			"enhanced_for_statement":                  {name: "name", typ: "type", value: "value", each: Each, local: true},
			"catch_formal_parameter":                  {name: "name", typ: "#catch_type.*", local: true},
			"instanceof_expression":                   {name: "name", typ: "right", local: true},
		},
		forms: map[string]form{
			"identifier type_identifier this super": name,
			"field_access":                          member("object", "field"),
			"scoped_type_identifier scoped_identifier method_reference": member("0", "$"),
			"method_invocation":                 call(member("object", "name"), "arguments.*"),
			"object_creation_expression":        call(valueOf("type"), "arguments.*"),
			"cast_expression":                   unary(Instance, "type"),
			"generic_type":                      index("0", "1.*"),
			"array_access":                      index("array", "index"),
			"array_type":                        variadicForm(Container, "element"),
			"parenthesized_expression wildcard": valueOf("$"),
			"ternary_expression":                valueOf("consequence+alternative"),
			"string_literal integral_type boolean_type void_type": literal,
		},
		imports: map[string]func(*node) []Import{"import_declaration": javaImport},
		scopes:  map[string]string{"block for_statement enhanced_for_statement catch_clause try_with_resources_statement": ""},
		labels:  map[string]string{"element_value_pair": "key"},

		wrappers: newSet("field_declaration constant_declaration"), containers: newSet("enum_body_declarations"),
		namespaces: newSet("package_declaration"), selfNames: newSet("this"), superNames: newSet("super"),
		builtins: newSet("String Object Integer Long Boolean System Math Override Exception"),
		methods: map[string]Op{
			"get remove poll peek next orElse orElseThrow getValue": Index, "values": Each, "keySet": EachKey, "stream filter iterator": Same,
			"add put size isEmpty contains equals hashCode toString length map forEach collect append": Literal,
		},
	}
}

func javaImport(n *node) []Import {
	path := n.one("0").text()
	if n.one("#asterisk") != nil {
		// A package's classes, or a class's members.
		return []Import{{As: Everything, Target: anyOf(module(path), inNamespace(path))}}
	}
	target := inNamespace(path)
	return []Import{{As: target.Name, Target: anyOf(target, memberOf(inNamespace(target.X.Name), target.Name))}}
}
