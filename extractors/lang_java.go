package extractors

import (
	"strings"

	"github.com/smacker/go-tree-sitter/java"
)

var javaLanguage = &Language{
	Name: "java", Family: "jvm", Extensions: []string{".java"}, Modules: Namespaces,
	Traits: Traits{ImplicitSelf: true, FlatNamespaces: true, DeclaredFieldsOnly: true, NoGetters: true, Overloads: ByArguments},
	tests:  "*Test", variantsEnd: ";", comments: []string{"//"}, grammar: java.GetLanguage, describe: javaSyntax,
	keywords: Keywords{Declaring: "class interface enum record", Using: "return new else throw case assert yield"},
}

func javaSyntax() syntax {
	const generics = "type_parameters.*.#type_identifier"
	return syntax{
		rules: map[string]rule{
			"method_declaration constructor_declaration annotation_type_element_declaration lambda_expression": {
				kind: Function, name: "name", generics: generics, params: "parameters.*|parameters", typ: "type", body: "body",
			},
			"class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration": {
				kind: Type, name: "name", generics: generics, params: "parameters.*", body: "body",
				bases: "superclass.*+interfaces.*.*+#extends_interfaces.*.*",
			},
			"variable_declarator":       {name: "name", typ: "^.type", value: "value", body: "value.#anonymous_class|value.object.#anonymous_class"},
			"formal_parameter resource": {name: "name", typ: "type", value: "value"},
			"spread_parameter":          {name: "#variable_declarator.name", typ: "#modifiers.^.1|0", variadic: true, local: true},
			"enum_constant":             {name: "name", body: "body", variant: true},
			"enhanced_for_statement":    {name: "name", typ: "type", value: "value", each: Each, local: true},
			"catch_formal_parameter":    {name: "name", typ: "#catch_type.*", local: true},
			"instanceof_expression":     {name: "name", typ: "right", local: true},
			"type_pattern":              {name: "$", typ: "0", local: true},
		},
		bounds: "type_parameters.*.#type_bound.*", bounded: "^.^.#type_identifier",
		forms: map[string]form{
			"identifier type_identifier this super":                 name,
			"field_access scoped_type_identifier scoped_identifier": javaQualified,
			"method_reference":                     functionReference(member("0", "1")),
			"method_invocation":                    call(member("object", "name"), "arguments.*"),
			"method_name":                          unshadowedName,
			"object_creation_expression":           call(valueOf("type"), "arguments.*"),
			"cast_expression":                      unary(Instance, "type"),
			"generic_type":                         index("0", "1.*"),
			"array_access":                         index("array", "index"),
			"array_type array_creation_expression": variadicForm(Container, "element|type"),
			"class_literal":                        variadicForm(Container, "0"),
			"parenthesized_expression wildcard annotated_type":                     valueOf("$"),
			"assignment_expression":                                                valueOf("left"),
			"ternary_expression":                                                   valueOf("consequence+alternative"),
			"integral_type floating_point_type boolean_type void_type string_type": primitive,
			"string_literal":                                                       literalOf("String"),
			"character_literal":                                                    literalOf("char"),
			"true false":                                                           literalOf("boolean"),
			"int_literal":                                                          literalOf("int"),
		},
		imports:   map[string]func(*node) []Import{"import_declaration": javaImport},
		scopes:    map[string]string{"block for_statement enhanced_for_statement catch_clause try_with_resources_statement": ""},
		receivers: map[string]string{"anonymous_class": "^.type", "switch_label": "^.^.^.condition"},
		labels:    map[string]string{"element_value_pair": "key", "labeled_statement break_statement continue_statement": "#identifier"},
		variadic:  func(parameter *node) bool { return parameter.kind == "spread_parameter" },

		ignoredParameters: newSet("formal_parameters receiver_parameter"),
		wrappers:          newSet("field_declaration constant_declaration"), containers: newSet("enum_body_declarations"),
		namespaces: newSet("package_declaration"), selfNames: newSet("this"), superNames: newSet("super"),
		builtins: newSet("String Object Integer Long Boolean System Math Override Exception"),
		methods: map[string]Op{
			"get remove poll peek pop next orElse orElseThrow getValue getFirst getLast": Index,
			"values": Each, "keySet": EachKey, "stream filter iterator sorted findFirst": Same, "map": Mapped,
			"add put size isEmpty contains equals hashCode toString length forEach collect append": Literal,
		},
		refine: map[string]func(*node){
			"class_body":              func(n *node) { n.rename(n.parent.kind == "object_creation_expression", "anonymous_class") },
			"identifier":              func(n *node) { n.rename(n.field == "name" && n.parent.kind == "method_invocation", "method_name") },
			"type_identifier":         func(n *node) { n.rename(n.text() == "String", "string_type") },
			"decimal_integer_literal": func(n *node) { n.rename(!strings.ContainsAny(n.text(), "lL"), "int_literal") },
		},
	}
}

// javaQualified reads a.b, where a may also be a package, or the class in "Outer.this".
func javaQualified(r *reader, n *node) *Expr {
	object, label := n.one("0"), n.one("$")
	if label != nil && label.kind == "this" {
		return apply(Instance, r.read(object))
	}
	if found := inPackage(r, object.text(), label); found != nil {
		object.visited = true
		return found
	}
	return member("0", "$")(r, n)
}

func javaImport(n *node) []Import {
	if n.one("#asterisk") != nil {
		return importFromPackage(n.one("0").text(), Everything)
	}
	return importFromPackage(n.one("0").text(), "")
}
