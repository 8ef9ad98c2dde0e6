package extractors

import (
	"slices"
	"strings"

	"github.com/smacker/go-tree-sitter/kotlin"
)

var kotlinLanguage = &Language{
	Name: "kotlin", Family: "jvm", Extensions: []string{".kt", ".kts"}, Modules: Namespaces,
	Traits: Traits{
		ImplicitSelf: true, FlatNamespaces: true, ExtensionReach: Workspace, LibraryExtension: " *", DeclaredFieldsOnly: true,
		NoGetters: true, Overloads: ByArguments, IndexMethod: "get", IteratorMethod: "iterator",
	},
	tests: "*Test", variantsEnd: ";", comments: []string{"//"}, grammar: kotlin.GetLanguage, describe: kotlinSyntax, mask: maskKotlin,
	partialGrammar: true,
	keywords:       Keywords{Declaring: "fun class interface object typealias val var", Using: "return if else in is throw when to"},
}

const kotlinArguments = "#call_suffix.#value_arguments.*.$+#call_suffix.#annotated_lambda.$"

func kotlinSyntax() syntax {
	const (
		generics = "#type_parameters.*.#type_identifier"
		params   = "#function_value_parameters.#parameter"
		bases    = "#delegation_specifier.0"
		members  = "#class_body|#enum_class_body"
	)
	return syntax{
		rules: map[string]rule{
			"function_declaration anonymous_function": {
				kind: Function, name: "#simple_identifier", receiver: "receiver", generics: generics, params: params, typ: "type",
				body: "#function_body|#expression_body",
			},
			"secondary_constructor": {kind: Function, defaultName: "constructor", params: params, body: "#statements"},
			"anonymous_initializer": {kind: Function, defaultName: "init", body: "#statements"},
			"lambda_literal":        {kind: Function, params: "#lambda_parameters.*", implicit: "it", body: "#statements"},
			"function_type":         {kind: Function, this: "receiver", items: "#function_type_parameters.*", typ: "$"},
			"class_declaration object_declaration": {
				kind: Type, name: "#type_identifier", generics: generics, params: "#primary_constructor.#class_parameter", bases: bases, body: members,
			},
			"companion_object": {kind: Type, name: "#type_identifier", defaultName: "Companion", bases: bases, body: members, open: true},
			"type_alias":       {kind: Type, name: "#type_identifier", generics: generics, value: "$"},

			"property_declaration":      {name: "name", receiver: "receiver", typ: "name.type", value: "value|#getter.#expression_body"},
			"class_parameter":           {name: "name", typ: "type"},
			"enum_entry":                {name: "#simple_identifier", body: "#class_body", variant: true},
			"parameter lambda_variable": {name: "name", typ: "type", local: true},
			"catch_block":               {name: "#simple_identifier", typ: "#user_type", local: true},
			"for_statement":             {name: "0", typ: "0.type", value: "1", each: Each, local: true},
			"when_subject":              {name: "#variable_declaration", value: "$", local: true},
			"type_check":                {name: "0", typ: "1", narrows: true, local: true},
			"type_test":                 {name: "^.^.^.#when_subject.0", typ: "0", narrows: true, local: true},
		},
		bounds: "#type_parameters.*.#user_type+#type_constraints.*.#user_type", bounded: "^.#type_identifier",
		argumentLabel: "^.1.^.0", parameterLabel: "name",
		optional: func(parameter *node) bool { return strings.HasPrefix(parameter.textAfter(), "=") },
		variadic: func(parameter *node) bool { return strings.HasSuffix(parameter.textBefore(), "vararg") },
		forms: map[string]form{
			"simple_identifier type_identifier interpolated_identifier super_expression": name,
			"this_expression": kotlinThis,
			"user_type":       flatPath,
			"navigation_expression directly_assignable_expression": member("0", "#navigation_suffix.0"),
			"callable_reference":  functionReference(member("#type_identifier", "#simple_identifier")),
			"call_expression":     kotlinCall,
			"indexing_expression": index("0", "1.*"),
			"as_expression":       unary(Instance, "1"),
			"object_literal":      unary(Instance, bases),
			"property_delegate":   after("0", valueOf("0.#call_suffix.#annotated_lambda.$.#statements.$")), // as in "by lazy { }"
			"statements":          after("*", valueOf("$")),
			"if_expression":       after("0", valueOf("#control_structure_body")),
			"when_expression":     after("*", valueOf("#when_entry.#control_structure_body")),
			"elvis_expression":    valueOf("*"),
			`nullable_type parenthesized_type parenthesized_expression postfix_expression constructor_invocation explicit_delegation
			expression_body control_structure_body`: valueOf("0"),
			"type_projection":                 valueOf("$"),
			"string_literal":                  literalOf("String"),
			"boolean_literal integer_literal": literal,
		},
		imports: map[string]func(*node) []Import{"import_header": func(n *node) []Import {
			return importFromPackage(n.one("#identifier").text(), n.one("#import_alias.0|#wildcard_import").text())
		}},
		patterns:  map[string]pattern{"variable_declaration": {inner: "name"}, "multi_variable_declaration": {inner: "*", tuple: true}},
		scopes:    map[string]string{"statements for_statement catch_block when_expression": ""},
		receivers: map[string]string{"object_body": "^." + bases},
		labels:    map[string]string{"value_argument": "1.^.0"},

		containers: newSet("import_list"), namespaces: newSet("package_header"), returns: newSet("jump_expression"),
		selfNames: newSet("this"), superNames: newSet("super"), transparent: newSet("requireNotNull checkNotNull"),
		builtins: newSet("String Int Long Boolean Byte Char Float Double Unit Any Nothing List Map Set Array it field require check error println"),
		methods: map[string]Op{
			"get getValue getOrNull first firstOrNull last lastOrNull single find removeFirst removeLast": Index,
			"values": Each, "keys": EachKey, "withIndex": EachPair, "map mapNotNull": Mapped,
			"filter filterNot sortedBy reversed take drop toList toMutableList asSequence forEach onEach any all none count sumOf": Same,
			"add put size isEmpty isNotEmpty contains equals hashCode toString length joinToString toInt toLong":                   Literal,
		},
		regroup: kotlinRegroup,
		refine: map[string]func(*node){
			"function_body":                func(n *node) { n.rename(strings.HasPrefix(n.text(), "="), "expression_body") },
			"class_body":                   func(n *node) { n.rename(n.parent.kind == "object_literal", "object_body") },
			"variable_declaration":         func(n *node) { n.rename(n.parent.kind == "lambda_parameters", "lambda_variable") },
			"check_expression":             func(n *node) { n.rename(n.one("#user_type") != nil, "type_check") },
			"package_header import_header": func(n *node) { n.End = n.one("$|@").End }, // without the comments that follow
		},
	}
}

// maskKotlin hides two things that the grammar does not read: the "fun" of "fun interface", and
// the line breaks between a class's name and its primary constructor.
func maskKotlin(text string, code []byte) {
	replaceAll(code, "fun interface ", strings.Repeat(string(maskedModifier), len("fun"))+" interface ")
	at, nameEnd := 0, -1
	for line := range strings.Lines(text) {
		switch trimmed := strings.TrimSpace(line); {
		case strings.HasPrefix(trimmed, "//") || strings.HasPrefix(trimmed, "*") || strings.HasPrefix(trimmed, "/*"):
		case strings.Contains(line, "class ") && !strings.ContainsAny(line, "({"):
			nameEnd = at + len(line) - 1
		case nameEnd >= 0 && strings.Contains(line, "constructor("):
			copy(code[nameEnd:at], strings.Repeat(" ", at-nameEnd))
			nameEnd = -1
		case !strings.HasPrefix(trimmed, "@"):
			nameEnd = -1
		}
		at += len(line)
	}
}

// kotlinRegroup names the parts of declarations, since the grammar has no fields, and joins what it leaves apart.
func kotlinRegroup(n *node) {
	switch n.kind {
	case "function_declaration", "anonymous_function", "function_type", "property_declaration", "variable_declaration", "lambda_variable",
		"parameter", "class_parameter":
		kotlinNameParts(n)
	case "call_expression": // f(a) { } is one call
		if callee := n.one("0"); callee != nil && callee.kind == "call_expression" && n.one("#call_suffix.#value_arguments") == nil {
			n.reshape(n.kind, slices.Concat(callee.children(), n.cachedChildren[1:]))
		}
	default: // an accessor on a line of its own belongs to the property above
		var kids []*node
		for _, kid := range n.cachedChildren {
			if last := len(kids) - 1; last >= 0 && kids[last].kind == "property_declaration" && (kid.kind == "getter" || kid.kind == "setter") {
				kids[last].reshape(kids[last].kind, append(kids[last].children(), kid))
				kids[last].End = kid.End
			} else {
				kids = append(kids, kid)
			}
		}
		n.reshape(n.kind, kids)
	}
}

// kotlinNameParts tells the parts by their order: a type before the name is the receiver.
func kotlinNameParts(n *node) {
	named := false
	for _, kid := range n.cachedChildren {
		isType := strings.HasSuffix(kid.kind, "_type") || kid.kind == "type_identifier"
		switch {
		case isType && named:
			kid.field = "type"
		case isType:
			kid.field = "receiver"
		case !named && (kid.kind == "simple_identifier" || strings.HasSuffix(kid.kind, "variable_declaration")):
			kid.field, named = "name", true
		case strings.HasSuffix(kid.kind, "value_parameters") || kid.kind == "function_type_parameters":
			named = true
		case named && kid.kind != "getter" && kid.kind != "setter" && kid.kind != "type_constraints":
			kid.field = "value"
		}
	}
}

// kotlinThis is the receiver of a lambda, or else of the declaration. A label chooses a class further out.
func kotlinThis(r *reader, n *node) *Expr {
	receiver, _ := r.lookup(implicitReceiver)
	return anyOf(apply(Instance, r.read(n.one("0"))), receiver.expr, &Expr{Op: Self})
}

// kotlinCall reads a call. The scope functions, such as let and apply, hand their receiver to a lambda.
func kotlinCall(r *reader, n *node) *Expr {
	lambda, label := n.one("#call_suffix.#annotated_lambda.$"), n.one("0.#navigation_suffix.0|0")
	subject := n.one("0.#navigation_suffix.^.0")
	if label.text() == "with" {
		subject = n.one(kotlinArguments)
	}
	givesSubject := slices.Contains([]string{"apply", "also", "takeIf", "takeUnless"}, label.text())
	if lambda == nil || subject == nil || !givesSubject && !slices.Contains([]string{"let", "run", "with", "use"}, label.text()) {
		return call(index("0", "#call_suffix.#type_arguments.*"), kotlinArguments)(r, n)
	}
	n.one("0").visited = true
	value := r.read(subject)
	callback := &Symbol{Kind: Function, Params: []*Expr{value}}
	if slices.Contains([]string{"apply", "run", "with"}, label.text()) {
		callback.This = value
	}
	lambda.expected = &Expr{Op: Shape, Symbol: callback}
	if givesSubject {
		return value
	}
	return apply(Call, r.read(lambda))
}
