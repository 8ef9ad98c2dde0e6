package extractors

import (
	"cmp"
	"path"
	"strings"

	"github.com/smacker/go-tree-sitter/golang"
)

var golangLanguage = &Language{
	Name: "go", Extensions: []string{".go"},
	Modules: GoModules,
	Traits: Traits{
		ExtensionReach: OwnFolder, DeclaredFieldsOnly: true, NoMemberForwarding: true,
		DeclaredResultsOnly: true, NoGetters: true, CommaOK: true, ImplicitInterfaces: true, ExportsByCase: true,
	},
	comments: []string{"//"}, grammar: golang.GetLanguage, describe: golangSyntax,
	keywords: Keywords{Declaring: "func type const var", Using: "return if else go defer case range switch for"},
}

func golangSyntax() syntax {
	return syntax{
		rules: map[string]rule{
			"function_declaration method_declaration method_elem func_literal function_type": {
				kind: Function, name: "name", receiver: "receiver.0", generics: "type_parameters.*.name",
				params: "parameters.*", typ: "result", body: "body",
			},
			"type_spec type_alias": {kind: Type, name: "name", generics: "type_parameters.*.name", value: "type"},
			"struct_type":          {kind: Type, body: "0"},
			"interface_type":       {kind: Type, body: "@", bases: "#type_elem"},
			"embedded_field":       {name: "type", typ: "type", base: true},

			"var_spec const_spec field_declaration":   {name: "name", typ: "type", value: "value.*"},
			"parameter_declaration":                   {name: "name", typ: "type", local: true},
			"variadic_parameter_declaration":          {name: "name", typ: "type", variadic: true, local: true},
			"short_var_declaration receive_statement": {name: "left", value: "right", local: true},
			"range_clause":                            {name: "left", value: "right", each: EachPair, local: true},
			"type_case":                               {name: "^.alias", typ: "type", local: true},
			"default_case":                            {name: "^.alias", value: "^.value", local: true},
		},
		forms: map[string]form{
			"identifier type_identifier package_identifier":    name,
			"selector_expression":                              member("operand", "field"),
			"qualified_type":                                   member("package", "name"),
			"call_expression":                                  call(valueOf("function"), "arguments.*"),
			"type_conversion_expression":                       unary(Call, "type"),
			"composite_literal type_assertion_expression":      unary(Instance, "type"),
			"generic_type":                                     index("type", "type_arguments.*"),
			"index_expression":                                 index("operand", "index"),
			"slice_type array_type implicit_length_array_type": variadicForm(Container, "element"),
			"map_type":                          variadicForm(Container, "key+value"),
			"channel_type":                      variadicForm(Container, "value+value"),
			"expression_list":                   variadicForm(Tuple, "*"),
			"parameter_list":                    golangResults,
			"receive":                           unary(EachKey, "operand"),
			"unary_expression slice_expression": valueOf("operand"),
			"arithmetic":                        valueOf("left+right"),
			"pointer_type parenthesized_expression parenthesized_type type_elem literal_element": valueOf("*"),
			"keyed_element": golangKey,
			"interpreted_string_literal raw_string_literal int_literal": literal,
		},
		imports:  map[string]func(*node) []Import{"import_declaration": golangImports},
		patterns: map[string]pattern{"expression_list": {inner: "*", tuple: true}},
		scopes: map[string]string{
			"block if_statement for_statement expression_switch_statement expression_case type_case default_case communication_case": "",
			"type_switch_statement": "initializer+value",
		},
		labels:     map[string]string{"type_switch_statement": "alias"},
		wrappers:   newSet("type_declaration var_declaration var_spec_list const_declaration"),
		namespaces: newSet("package_clause"), returns: newSet("return_statement"),
		transparent: newSet("new make append"),
		builtins: newSet(`any bool byte comparable complex64 complex128 error float32 float64 int int8 int16 int32 int64 rune string
			uint uint8 uint16 uint32 uint64 uintptr append cap clear close complex copy delete imag len make max min new panic
			print println real recover _`),
		methods: map[string]Op{"Error String": Literal},
		refine: map[string]func(*node){
			"field_declaration": func(n *node) { n.rename(n.one("name") == nil, "embedded_field") },
			"unary_expression":  func(n *node) { n.rename(strings.HasPrefix(n.text(), "<-"), "receive") },
			"binary_expression": func(n *node) {
				n.rename(len(n.operator()) == 1 && !strings.ContainsAny(n.operator(), "<>"), "arithmetic")
			},
		},
	}
}

func golangResults(r *reader, n *node) *Expr {
	var results []*Expr
	for _, result := range n.children() {
		results = append(results, r.readParameter(result, nil)...)
	}
	if len(results) == 1 {
		return results[0]
	}
	return &Expr{Op: Tuple, Args: results}
}

// golangKey reads the key in T{Key: value}, which is a field or a constant depending on T.
func golangKey(r *reader, n *node) *Expr {
	if key := n.one("0.#identifier"); key != nil {
		if _, local := r.lookup(key.text()); !local || golangLiteralType(r, n.parent) != nil {
			key.visited = true
			r.use(&Expr{Op: Label, X: golangLiteralType(r, n.parent), Name: bareName(key)}, key)
		}
	}
	return nil
}

func golangLiteralType(r *reader, value *node) *Expr {
	if value.parent.kind == "composite_literal" {
		return apply(Instance, r.read(value.parent.one("type")))
	}
	outer := value.parent
	for outer != nil && outer.kind != "literal_value" {
		outer = outer.parent
	}
	if outer == nil {
		return nil
	}
	return apply(Index, golangLiteralType(r, outer))
}

func golangImports(n *node) (imports []Import) {
	for _, spec := range n.all("#import_spec+#import_spec_list.*") {
		target := spec.one("path").unquoted()
		as := cmp.Or(spec.one("name").text(), golangPackageName(target))
		if as == "." {
			as = Everything
		}
		imports = append(imports, Import{As: as, Target: module(target)})
	}
	return imports
}

// golangPackageName is the name that convention gives the package at an import path.
func golangPackageName(target string) string {
	last := path.Base(target)
	if len(last) > 1 && last[0] == 'v' && strings.Trim(last[1:], "0123456789") == "" {
		last = path.Base(path.Dir(target))
	}
	last, _, _ = strings.Cut(strings.TrimSuffix(strings.TrimPrefix(last, "go-"), "-go"), ".")
	return strings.ReplaceAll(last, "-", "")
}
