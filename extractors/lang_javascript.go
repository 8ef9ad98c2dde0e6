package extractors

import (
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

var (
	javascriptLanguage = ecmascript("javascript", javascript.GetLanguage, ".js .jsx .mjs .cjs", "javascriptreact node")
	typescriptLanguage = ecmascript("typescript", typescript.GetLanguage, ".ts .mts .cts", "deno bun ts-node")
	tsxLanguage        = ecmascript("tsx", tsx.GetLanguage, ".tsx", "typescriptreact")
)

func ecmascript(name string, grammar func() *sitter.Language, extensions, aliases string) *Language {
	language := &Language{
		Name: name, Family: "javascript", Extensions: strings.Fields(extensions), aliases: strings.Fields(aliases),
		Modules: NodeModules, Traits: Traits{
			ConstructorFunctions: true, ConstructorMethod: "constructor", RestParameters: true, SeparateStatics: true, ComputedKeys: true,
			SharedOverloadBody: true,
		},
		tests: "*.test", comments: []string{"//", "@"}, grammar: grammar, describe: ecmascriptSyntax,
		keywords: Keywords{Declaring: "function class interface type enum namespace module const let var static", Using: "return new await else in of yield throw case typeof"},
	}
	switch name {
	case "typescript":
		language.mend, language.Traits.ComputedTypes = mendTypeScript, true
	case "tsx":
		language.mend, language.Traits.ComputedTypes = mendTSX, true
	}
	return language
}

func ecmascriptSyntax() syntax {
	const generics = "type_parameters.*.name"
	return syntax{
		rules: map[string]rule{
			`function_declaration generator_function_declaration function_signature function_expression generator_function
			arrow_function method_definition method_signature abstract_method_signature function_type constructor_type`: {
				kind: Function, name: "name", generics: generics, params: "parameters.*|parameter", typ: "return_type|type", body: "body",
			},
			"call_signature construct_signature": {kind: Function, params: "parameters.*", typ: "return_type|type", base: true},
			"class_declaration abstract_class_declaration class interface_declaration enum_declaration": {
				kind: Type, name: "name", generics: generics, body: "body",
				bases: "#class_heritage.#extends_clause+#class_heritage.#implements_clause.*|#class_heritage.*|#extends_type_clause.*",
			},
			"type_alias_declaration": {kind: Type, name: "name", generics: generics, value: "value"},
			"object object_type":     {kind: Type, body: "@", spreads: "#spread_element.0"},
			"index_signature":        {typ: "type", variadic: true, base: true},
			"internal_module module": {kind: Namespace, name: "name", body: "body"},
			"global_block":           {kind: Namespace, body: "@", open: true, inline: true},

			"variable_declarator public_field_definition field_definition property_signature enum_assignment pair": {
				name: "name|property|key", typ: "type", value: "value",
			},
			"enum_member":                           {name: "@"},
			"shorthand":                             {name: "@", shorthand: true},
			"default_export":                        {name: "value|0", value: "value|0"},
			"assignment_expression":                 {name: "left", value: "right", assigns: true, local: true},
			"export_assignment":                     {name: "left", value: "right"},
			"required_parameter optional_parameter": {name: "pattern", typ: "type", value: "value", local: true},
			"parameter_property":                    {name: "pattern", typ: "type", value: "value", local: true, field: true},
			"for_in_statement":                      {name: "left", value: "right", each: Each, local: true},
			"catch_clause":                          {name: "parameter", local: true},
			"instanceof":                            {name: "left", typ: "right", narrows: true, local: true},
		},
		forms: map[string]form{
			"identifier type_identifier this super this_type": name,
			"member_expression nested_type_identifier":        member("object|module", "property|name"),
			"call_expression":                 ecmascriptCall,
			"new_expression":                  call(index("constructor", "type_arguments.*"), "arguments.*"),
			"require":                         requireCall("arguments.0"),
			"generic_type":                    genericType,
			"extends_clause":                  index("value", "type_arguments.*"),
			"subscript_expression":            subscript("object", "index"),
			"type_predicate":                  valueOf("type"),
			"if_statement ternary_expression": guarded("condition", "consequence", "alternative"),
			"conjunction":                     guarded("left", "right", ""),
			"switch_case":                     switchCase,
			"union_type":                      union,
			"array":                           arrayLiteral,
			"predefined_type":                 predefinedType,
			"type_predicate_annotation":       valueOf("0.type"),
			"lookup_type":                     subscript("0", "1"),
			"as_expression":                   cast("1", "0"),
			"type_assertion":                  cast("0.0", "1"),
			"conditional_type":                valueOf("consequence+alternative"),
			"binary_expression":               valueOf("left+right"),
			"array_type":                      variadicForm(Container, "0"),
			"tuple_type":                      variadicForm(Tuple, "*"),
			"non_null_expression await_expression satisfies_expression type_query readonly_type rest_type type_annotation": valueOf("0"),
			"parenthesized_expression parenthesized_type intersection_type":                                                valueOf("*"),
			"string template_string number regex":                                                                          literal,
		},
		imports: map[string]func(*node) []Import{"import_statement reexport": ecmascriptImports},
		patterns: map[string]pattern{
			"object_pattern":                               {inner: "*"},
			"array_pattern":                                {inner: "*", tuple: true},
			"pair_pattern":                                 {inner: "value", member: "key"},
			"shorthand_property_identifier_pattern":        {inner: "@", member: "@"},
			"assignment_pattern object_assignment_pattern": {inner: "left"},
			"rest_pattern":                                 {inner: "0"},
		},
		scopes: map[string]string{"statement_block for_statement for_in_statement catch_clause": ""},
		labels: map[string]string{"jsx_element": "close_tag", "intrinsic_tag": "name"},

		bounds: "type_parameters.*.constraint.0", bounded: "^.^.name",

		wrappers:   newSet("export_statement lexical_declaration variable_declaration ambient_declaration expression_statement"),
		containers: newSet("statement_block"),
		returns:    newSet("return_statement"), selfNames: newSet("this"), superNames: newSet("super"), hoists: true, guards: true, contextual: true, plainGenerics: true,
		variadic:    func(parameter *node) bool { return strings.HasPrefix(parameter.text(), "...") },
		transparent: newSet("Promise PromiseLike Partial Required Readonly NonNullable Awaited Pick Omit NoInfer InstanceType"),
		builtinMembers: map[string]set{
			everyObject: newSet("constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf"),
			"boolean":   nil, "void": nil, "symbol": newSet("description"), "number": newSet("toExponential toFixed toPrecision"),
			"string": newSet(`anchor at big blink bold charAt charCodeAt codePointAt concat endsWith fixed fontcolor fontsize includes indexOf
			isWellFormed italics lastIndexOf length link localeCompare match matchAll normalize padEnd padStart repeat replace replaceAll
			search slice small split startsWith strike sub substr substring sup toLocaleLowerCase toLocaleUpperCase toLowerCase
			toUpperCase toWellFormed trim trimEnd trimLeft trimRight trimStart`),
			ListType: newSet(`at concat copyWithin entries every fill filter find findIndex findLast findLastIndex flat flatMap forEach includes
			indexOf join keys lastIndexOf length map pop push reduce reduceRight reverse shift slice some sort splice toReversed toSorted
			toSpliced unshift values with`),
		},
		methods: map[string]Op{
			"get pop shift find findLast at": Index, "values": Each, "keys": EachKey, "entries": EachPair,
			"filter slice concat sort reverse splice toSorted toReversed bind prototype": Same,
			"map": Mapped, "push unshift add set": Stores, "reduce reduceRight": Folds,
			`length size flatMap findIndex findLastIndex forEach some every includes indexOf join split replace trim has delete
			clear then catch finally call apply toString test match name message`: Literal,
		},
		refine: map[string]func(*node){
			"export_statement":      ecmascriptExport,
			"assignment_expression": ecmascriptAssignment,
			"statement_block": func(n *node) {
				n.rename(strings.HasSuffix(n.tree.source[:n.Start-n.tree.offset], " global "), "global_block")
			},
			"call_expression": func(n *node) {
				n.rename(strings.HasPrefix(n.text(), "require(") || strings.HasPrefix(n.text(), "import("), "require")
			},
			"binary_expression": func(n *node) {
				n.rename(n.operator() == "instanceof", "instanceof")
				n.rename(n.operator() == "&&", "conjunction")
			},
			"property_identifier":           func(n *node) { n.rename(n.parent.kind == "enum_body", "enum_member") },
			"shorthand_property_identifier": func(n *node) { n.kind = "shorthand" },
			"required_parameter optional_parameter": func(n *node) {
				n.rename(n.one("#accessibility_modifier") != nil || strings.HasPrefix(n.text(), "readonly "), "parameter_property")
			},
			"jsx_opening_element jsx_self_closing_element": func(n *node) {
				tag := n.one("name").text()
				n.rename(tag == strings.ToLower(tag) && !strings.Contains(tag, "."), "intrinsic_tag")
			},
		},
	}
}

func ecmascriptExport(n *node) {
	n.rename(n.one("source|#export_clause") != nil, "reexport")
	n.rename(n.one("value") != nil || strings.HasPrefix(n.text(), "export ="), "default_export")
	if declared := n.one("declaration"); declared != nil && strings.Contains(n.text()[:declared.Start-n.Start], "default") {
		declared.exported = true
	}
}

// ecmascriptAssignment finds the top-level assignments that declare, as CommonJS and prototypes do.
func ecmascriptAssignment(n *node) {
	if n.one("^.^.^") == nil {
		left := n.one("left") // nil in some broken code
		n.rename(left != nil && left.kind == "member_expression", "export_assignment")
	}
}

func ecmascriptImports(n *node) (imports []Import) {
	source := n.one("source|#import_require_clause.source")
	from := func(name string) *Expr {
		if source == nil {
			return &Expr{Op: Name, Name: name}
		}
		return memberOf(module(source.unquoted()), name)
	}
	for _, item := range n.all("#import_clause.#identifier") {
		imports = append(imports, Import{As: item.text(), Target: from(Default)})
	}
	for _, item := range n.all("#import_clause.#namespace_import.0+#namespace_export.0+#import_require_clause.0") {
		imports = append(imports, Import{As: item.text(), Target: module(source.unquoted())})
	}
	for _, item := range n.all("#import_clause.#named_imports.*+#export_clause.*") {
		imports = append(imports, Import{As: item.one("alias|name").text(), Target: from(item.one("name").text())})
	}
	if len(n.children()) == 1 && strings.HasPrefix(n.text(), "export") && source != nil {
		imports = append(imports, Import{As: Everything, Target: module(source.unquoted())})
	}
	for i := range imports {
		imports[i].Only = Inwards
		if n.kind == "reexport" {
			imports[i].Only = Outwards
		}
	}
	return imports
}
