package extractors

import (
	"strings"

	"github.com/smacker/go-tree-sitter/swift"
)

var swiftLanguage = &Language{
	Name: "swift", Extensions: []string{".swift"},
	Traits: Traits{
		GlobalNames: true, FileLocalModifiers: "private fileprivate", ImplicitSelf: true,
		ExtensionReach: Workspace, ExtensionsAddBases: true, LibraryExtension: "extension *", NoReopening: true, DeclaredFieldsOnly: true,
		DeclaredResultsOnly: true, NoGetters: true, Overloads: ByArguments, ConstructorMethod: "init", IndexMethod: "subscript",
	},
	tests: "*Tests", comments: []string{"//"}, grammar: swift.GetLanguage, describe: swiftSyntax, mask: maskSwift, partialGrammar: true,
	keywords: Keywords{Declaring: "func class struct enum protocol actor typealias let var case", Using: "return if else in try await throw guard"},
}

func swiftSyntax() syntax {
	const (
		generics  = "#type_parameters.*.#type_identifier"
		bases     = "#inheritance_specifier.0"
		arguments = "$.#value_arguments.*.value+$.#lambda_literal"
	)
	return syntax{
		rules: map[string]rule{
			"function_declaration protocol_function_declaration": {
				kind: Function, name: "name", generics: generics, params: "#parameter", typ: "type", body: "body",
			},
			"init_declaration":      {kind: Function, defaultName: "init", generics: generics, params: "#parameter", body: "body"},
			"deinit_declaration":    {kind: Function, defaultName: "deinit", body: "body"},
			"subscript_declaration": {kind: Function, defaultName: "subscript", generics: generics, params: "#parameter", typ: "type", body: "#computed_property"},
			"lambda_literal":        {kind: Function, params: "#lambda_function_type.0.#lambda_parameter", implicit: "$0", body: "#statements"},
			"function_type":         {kind: Function, items: "params.#tuple_type_item", typ: "$"},
			"case_with_values":      {kind: Function, name: "name", items: "data_contents.type", variant: true},

			"class_declaration protocol_declaration": {kind: Type, name: "name", generics: generics, bases: bases, body: "body"},
			"typealias_declaration":                  {kind: Type, name: "name", generics: generics, value: "type"},
			"associatedtype_declaration":             {kind: Type, name: "name", bases: "type"},
			"extension":                              {kind: Extension, name: "name", bases: bases, body: "body"},

			"property_declaration protocol_property_declaration": {name: "name", typ: "#type_annotation.$", value: "value"},
			"enum_entry":                 {name: "name", variant: true},
			"parameter lambda_parameter": {name: "name", typ: "type", local: true},
			"optional_binding":           {name: "0", typ: "#type_annotation.$", value: "$", local: true},
			"for_statement":              {name: "item", value: "collection", each: Each, local: true},
		},
		bounds: "#type_parameters.*.type+#type_constraints.*.#inheritance_constraint.type", bounded: "^.0",
		argumentLabel: "^.#value_argument_label", parameterLabel: "external_name|name",
		optional: func(parameter *node) bool { return strings.HasPrefix(parameter.textAfter(), "=") },
		variadic: func(parameter *node) bool { return strings.HasSuffix(parameter.text(), "...") },
		forms: map[string]form{
			"simple_identifier type_identifier self_expression super_expression": name,
			"user_type":              flatPath,
			"navigation_expression":  member("target", "suffix.suffix"),
			"implicit_member":        swiftImplicitMember,
			"case_pattern":           swiftCasePattern,
			"call_expression":        call(valueOf("0"), arguments),
			"constructor_expression": call(valueOf("constructed_type"), arguments),
			"subscript":              index("0", arguments),
			"as_expression":          unary(Instance, "type"),
			"statements":             after("*", valueOf("$")),
			"ternary_expression":     valueOf("if_true+if_false"),
			// The grammar reads "a * b.c" as "(a * b).c", so the right operand stands for the whole.
			"additive_expression multiplicative_expression comparison_expression equality_expression conjunction_expression disjunction_expression": valueOf("rhs"),
			"array_type":       variadicForm(Container, "0"),
			"array_literal":    variadicForm(Container, "0"),
			"dictionary_type":  variadicForm(Container, "*"),
			"tuple_type":       variadicForm(Tuple, "*"),
			"tuple_expression": variadicForm(Tuple, "value"),
			"optional_type existential_type opaque_type metatype postfix_expression key_path_expression directly_assignable_expression": valueOf("0"),
			"tuple_type_item try_expression await_expression prefix_expression":                                                         valueOf("$"),
			"nil_coalescing_expression protocol_composition_type":                                                                       valueOf("*"),
			"line_string_literal":             literalOf("String"),
			"integer_literal boolean_literal": literal,
		},
		imports:  map[string]func(*node) []Import{"import_declaration": includes("#identifier")},
		patterns: map[string]pattern{"pattern": {inner: "#simple_identifier|#pattern"}, "tuple_pattern": {inner: "#pattern", tuple: true}},
		scopes:   map[string]string{"statements if_statement while_statement for_statement switch_entry catch_block": ""},
		labels: map[string]string{
			"value_argument": "name", "metatype": "1", "parameter lambda_parameter": "external_name",
			"tuple_type_item enum_type_parameters attribute": "#simple_identifier",
		},

		selfNames: newSet("self Self"), superNames: newSet("super"), transparent: newSet("Optional"),
		builtins: newSet("String Int Bool Double Float Void Any AnyObject Array Dictionary Set Sendable print newValue oldValue"),
		methods: map[string]Op{
			"first last removeFirst removeLast popLast": Index, "values": Each, "keys": EachKey, "enumerated": EachPair,
			"filter sorted reversed prefix suffix dropFirst forEach contains allSatisfy self": Same, "map compactMap flatMap": Mapped,
			"append insert count isEmpty joined description rawValue": Literal,
		},
		regroup: swiftRegroup,
		refine: map[string]func(*node){
			"class_declaration": func(n *node) { n.rename(n.one("#user_type") != nil, "extension") },
			"enum_entry":        func(n *node) { n.rename(n.one("data_contents") != nil && len(n.all("name")) == 1, "case_with_values") },
			"call_expression":   func(n *node) { n.rename(strings.HasPrefix(n.one("$").text(), "["), "subscript") },
			"prefix_expression": func(n *node) { n.rename(strings.HasPrefix(n.text(), "."), "implicit_member") },
			"user_type":         func(n *node) { n.rename(len(n.children()) == 2 && strings.HasSuffix(n.text(), ".Type"), "metatype") },
			"pattern": func(n *node) {
				n.rename(strings.HasPrefix(n.text(), "("), "tuple_pattern")
				n.rename(n.parent.kind == "switch_pattern" || n.field == "error" || n.field == "condition", "case_pattern")
			},
		},
	}
}

// maskSwift hides the lines of conditional compilation, which the grammar does not read among a type's
// members. It also respells the empty tuple as an argument, and modifiers that are newer than the grammar.
func maskSwift(text string, code []byte) {
	replaceAll(code, "(())", "([])")
	replaceAll(code, ": (),", ": [],")
	replaceAll(code, "nonisolated(unsafe)", "nonisolated        ")
	replaceAll(code, ": sending ", ":         ")
	at := 0
	for line := range strings.Lines(text) {
		if word, _, _ := strings.Cut(strings.TrimSpace(line), " "); word == "#if" || word == "#elseif" || word == "#else" || word == "#endif" {
			fill(code, Span{at, at + len(line)}, ' ')
		}
		at += len(line)
	}
}

// swiftRegroup gives types a field of their own, since the grammar calls them "name" too. It also
// gathers each "let a = b" of a condition, which the grammar leaves flat.
func swiftRegroup(n *node) {
	var kids []*node
	for i := 0; i < len(n.cachedChildren); i++ {
		kid := n.cachedChildren[i]
		if kid.field == "name" && strings.HasSuffix(kid.kind, "_type") && n.kind != "class_declaration" {
			kid.field = "type"
		}
		if kid.field == "bound_identifier" && strings.HasSuffix(n.kind, "_statement") {
			value := i + 1
			if value < len(n.cachedChildren) && n.cachedChildren[value].kind == "type_annotation" {
				value++
			}
			if value < len(n.cachedChildren) && strings.HasSuffix(n.cachedChildren[value].textBefore(), "=") {
				kid = &node{Span: Span{kid.Start, n.cachedChildren[value].End}, tree: n.tree}
				kid.reshape("optional_binding", n.cachedChildren[i:value+1])
				i = value
			}
		}
		kids = append(kids, kid)
	}
	n.reshape(n.kind, kids)
}

// swiftImplicitMember reads ".name". After "=", "==" or "!=", it is a member of the type of what stands before.
func swiftImplicitMember(r *reader, n *node) *Expr {
	expected := n.expected
	if expected == nil && n.index > 0 && strings.HasSuffix(n.textBefore(), "=") {
		expected = r.read(n.parent.cachedChildren[n.index-1])
	}
	return swiftCase(r, expected, n.one("target"))
}

// swiftCase reads a name as a member of the type that is expected there.
func swiftCase(r *reader, expected *Expr, label *node) *Expr {
	if label == nil {
		return nil
	}
	label.visited = true
	return r.use(memberOf(expected, bareName(label)), label)
}

// swiftCasePattern reads a pattern such as ".name(let a)" or "let a as T", and binds its names.
func swiftCasePattern(r *reader, n *node) *Expr {
	subject := r.read(n.one("#user_type|^.^.^.expr"))
	var enumCase *Expr
	if label := n.one("#simple_identifier"); label != nil && strings.HasSuffix(label.textBefore(), ".") {
		enumCase = swiftCase(r, subject, label)
	}
	for i, inner := range n.all("#pattern") {
		value := apply(Instance, subject)
		if enumCase != nil {
			value = nth(Parameter, enumCase, i)
		}
		r.destructure(inner, value, r.bindTarget)
	}
	if bound := n.one("bound_identifier"); bound != nil {
		r.bindTarget(bound, subject)
	}
	return nil
}
