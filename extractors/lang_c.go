package extractors

import (
	"strings"

	"github.com/smacker/go-tree-sitter/c"
	"github.com/smacker/go-tree-sitter/cpp"
)

var (
	cLanguage = &Language{
		Name: "c", Family: "c", Extensions: []string{".c"}, Modules: Includes,
		Traits:   Traits{FileLocalModifiers: "static", TextMacros: true, Prototypes: true, DeclaredFieldsOnly: true},
		comments: []string{"//"}, grammar: c.GetLanguage, describe: cSyntax, mask: maskC, keywords: cKeywords,
	}
	// A header may be either language, and the C++ grammar reads both.
	cppLanguage = &Language{
		Name: "cpp", Family: "c", Extensions: []string{".cpp", ".cc", ".cxx", ".h", ".hpp", ".hh", ".hxx", ".ipp", ".inl", ".tpp"},
		Modules: Includes,
		Traits: Traits{
			FileLocalModifiers: "static", ImplicitSelf: true, ExtensionReach: Workspace, DeclaredFieldsOnly: true,
			TextMacros: true, ImplicitConversions: true, Prototypes: true, Overloads: ByArguments, IndexMethod: "operator[]", DerefMethod: "operator->",
		},
		comments: []string{"//"}, grammar: cpp.GetLanguage, describe: cSyntax, mask: maskC, keywords: cKeywords,
	}
	cKeywords = Keywords{Declaring: "struct union enum class namespace using define", Using: "return new else throw case"}
)

func cSyntax() syntax {
	const (
		generics = "^.parameters.*.#type_identifier"
		params   = "declarator.parameters.*|declarator.*.parameters.*|declarator.*.*.parameters.*"
	)
	return syntax{
		rules: map[string]rule{
			"function_definition prototype": {kind: Function, name: "declarator", generics: generics, params: params, typ: "declarator.#trailing_return_type.0|type", body: "body"},
			"lambda_expression":             {kind: Function, params: params, body: "body"},
			"preproc_function_def":          {kind: Function, name: "name", params: "parameters.*", macro: true},
			"struct_specifier union_specifier class_specifier": {
				kind: Type, name: "name", generics: generics, bases: "#base_class_clause.*", body: "body",
			},
			"enum_specifier":             {kind: Type, name: "name", body: "body", open: true, inline: true},
			"type_definition":            {kind: Type, name: "declarator", aliases: "declarator+type.body.^.name", value: "type"},
			"alias_declaration":          {kind: Type, name: "name", generics: generics, value: "type"},
			"namespace_alias_definition": {kind: Namespace, name: "name", value: "1"},
			"namespace_definition":       {kind: Namespace, name: "name", body: "body", open: true, inline: true},

			"preproc_def": {name: "name", macro: true},
			"enumerator":  {name: "name"},
			"declaration field_declaration parameter_declaration optional_parameter_declaration": {
				name: "declarator", typ: "type", value: "declarator.value+value",
			},
			"for_range_loop": {name: "declarator", typ: "type", value: "right", each: Each, local: true},
		},
		forms: map[string]form{
			"identifier type_identifier namespace_identifier this macro_label": name,
			"field_expression":                member("argument", "field"),
			"qualified_identifier":            cQualified,
			"call_expression":                 call(valueOf("function"), "arguments.*"),
			"template_type template_function": index("name", "arguments.*"),
			"subscript_expression":            index("argument", "index|indices.*"),
			"new_expression cast_expression compound_literal_expression": unary(Instance, "type"),
			"type_descriptor tag_reference":                              valueOf("type|name"),
			"pointer_expression parenthesized_expression dependent_type": valueOf("$"),
			"conditional_expression":                                     valueOf("consequence+alternative"),
			"assignment_expression":                                      valueOf("left"),
			"nested_namespace_specifier":                                 member("0", "$"),
			"string_literal number_literal primitive_type":               literal,
		},
		imports: map[string]func(*node) []Import{"preproc_include": includes("path")},
		patterns: map[string]pattern{
			"init_declarator pointer_declarator array_declarator function_declarator": {inner: "declarator"},
			"reference_declarator parenthesized_declarator":                           {inner: "$"},
			"template_type":                 {inner: "name"},
			"structured_binding_declarator": {inner: "*", tuple: true},
		},
		scopes: map[string]string{"compound_statement for_statement for_range_loop": ""},

		qualifier: cQualifier,
		optional:  func(parameter *node) bool { return parameter.kind == "optional_parameter_declaration" },
		variadic:  func(parameter *node) bool { return strings.Contains(parameter.parent.text(), "...") },

		wrappers:   newSet("template_declaration"),
		containers: newSet("preproc_if preproc_ifdef preproc_else preproc_elif linkage_specification declaration_list"),
		selfNames:  newSet("this"), returns: newSet("return_statement"),
		transparent: newSet("unique_ptr shared_ptr optional make_unique make_shared static_cast dynamic_cast reinterpret_cast"),
		builtins: newSet(`std NULL errno printf fprintf malloc calloc realloc free memcpy memset strlen strcmp FILE
if ifdef ifndef elif else endif defined return int char void const static struct sizeof __attribute__`),
		methods: map[string]Op{
			"at front back top begin rbegin cbegin find iterator const_iterator": Index, "get value lock release": Same, "first": First, "second": Second,
			"size empty end push_back emplace_back insert clear c_str data": Literal,
		},
		refine: map[string]func(*node){
			"struct_specifier union_specifier class_specifier enum_specifier": func(n *node) { n.rename(n.one("body") == nil, "tag_reference") },
			"declaration field_declaration":                                   cPrototype,
			"statement_identifier":                                            func(n *node) { n.rename(macroLike(n.text()), "macro_label") },
		},
	}
}

// cPrototype tells a function's declaration from a variable's, pointers to functions included.
func cPrototype(n *node) {
	declarator := n.one("declarator")
	for declarator != nil && (declarator.kind == "pointer_declarator" || declarator.kind == "reference_declarator") {
		declarator = declarator.one("$")
	}
	n.rename(declarator != nil && declarator.kind == "function_declarator" &&
		!strings.HasPrefix(declarator.text(), "(") && !n.inside("compound_statement", 1), "prototype")
}

// cQualified reads a::b::c.
func cQualified(r *reader, n *node) *Expr { return cPath(r, n, true) }

// cQualifier reads a::b in the declared name a::b::c.
func cQualifier(r *reader, n *node) *Expr {
	if n.kind != "qualified_identifier" {
		return nil
	}
	return cPath(r, n, false)
}

// cPath reads a qualified name, which the grammar nests to the right, with or without its last part.
func cPath(r *reader, n *node, withLast bool) *Expr {
	x := r.read(n.one("scope"))
	for n = n.one("name"); n != nil; {
		label, next := n, (*node)(nil)
		if n.kind == "qualified_identifier" {
			label, next = n.one("scope"), n.one("name")
		}
		if label == nil || next == nil && !withLast {
			break
		}
		args := r.readAll(label.all("arguments.*"))
		n.visited, label.visited = true, true
		label = label.one("name|@")
		if x == nil {
			x = r.use(&Expr{Op: Name, Name: bareName(label)}, label)
		} else {
			x = r.use(memberOf(x, bareName(label)), label)
		}
		x, n = r.instantiate(x, args), next
	}
	return x
}
