package extractors

import (
	"cmp"
	"strings"

	"github.com/smacker/go-tree-sitter/python"
)

var pythonLanguage = &Language{
	Name: "python", Extensions: []string{".py", ".pyi", ".pyw"}, aliases: []string{"pypy"},
	Modules: PythonPackages,
	Traits:  Traits{FallbackVariables: true, ClassBodyScope: true, ConstructorMethod: "__init__", IndexMethod: "__getitem__", IteratorMethod: "__iter__"},
	tests:   "test_*", comments: []string{"#"}, grammar: python.GetLanguage, describe: pythonSyntax,
	keywords: Keywords{Declaring: "def class type", Using: "return await if elif else in is not and or yield raise case with assert while"},
	check:    misindented,
}

func pythonSyntax() syntax {
	return syntax{
		rules: map[string]rule{
			"function_definition lambda": {kind: Function, name: "name", params: "parameters.*", typ: "return_type", body: "body"},
			"class_definition":           {kind: Type, name: "name", bases: "superclasses.*", generics: "superclasses.#generic.subscript", body: "body"},
			"type_alias_statement":       {kind: Type, name: "0", value: "1"},

			"assignment":       {name: "left", typ: "type", value: "right", assigns: true, declares: true},
			"named_expression": {name: "name", value: "value", local: true},
			"typed_parameter default_parameter typed_default_parameter": {name: "name|0", typ: "type", value: "value", local: true},
			"for_statement for_in_clause":                               {name: "left", value: "right", each: EachKey, local: true},
			"as_pattern":                                                {name: "alias.0", typ: "0", local: true},
			"isinstance":                                                {name: "arguments.0", typ: "arguments.#tuple.*|arguments.1", narrows: true, local: true},
		},
		forms: map[string]form{
			"identifier":            name,
			"attribute member_type": member("object|0", "attribute|$"),
			"call":                  call(valueOf("function"), "#argument_list.*|arguments"),
			"subscript generic":     index("value", "subscript"),
			"slicing":               valueOf("value"),
			"generic_type":          index("0", "1.*"),
			"type parenthesized_expression await binary_operator boolean_operator union_type": valueOf("*"),
			"conditional_expression": valueOf("0+2"),
			"tuple expression_list":  variadicForm(Tuple, "*"),
			"list set":               variadicForm(Container, "0"),
			"list_comprehension set_comprehension generator_expression": variadicForm(Container, "body"),
			"dictionary dictionary_comprehension":                       variadicForm(Container, "0.key+0.value"),
			"string concatenated_string integer float":                  literal,
			"quoted_type": pythonQuotedType,
		},
		imports: map[string]func(*node) []Import{"import_statement import_from_statement": pythonImports},
		patterns: map[string]pattern{
			"pattern_list tuple_pattern list_pattern tuple": {inner: "*", tuple: true},
			"list_splat_pattern dictionary_splat_pattern":   {inner: "0", rest: true},
			"type": {inner: "0"},
		},
		scopes: map[string]string{"list_comprehension set_comprehension dictionary_comprehension generator_expression": "#for_in_clause"},
		labels: map[string]string{"keyword_argument": "name"},

		wrappers:   newSet("decorated_definition expression_statement"),
		containers: newSet("if_statement elif_clause else_clause try_statement except_clause finally_clause with_statement block"),
		returns:    newSet("return_statement"), selfNames: newSet("self cls Self"), superNames: newSet("super"), hoists: true,
		transparent: newSet("Optional Type ClassVar Final Annotated Awaitable ContextManager cast sorted reversed iter"),
		builtins:    newSet("print len range str int list dict set tuple bool isinstance open object Exception"),
		methods: map[string]Op{
			"get pop popleft setdefault": Index, "values": Each, "keys": EachKey, "items": EachPair, "copy": Same,
			`append extend insert remove clear add update discard index count sort join split rsplit strip lstrip rstrip replace
			format lower upper startswith endswith encode decode read write close flush match search group find`: Literal,
		},
		refine: map[string]func(*node){
			"call": func(n *node) { n.rename(strings.HasPrefix(n.text(), "isinstance("), "isinstance") },
			"string": func(n *node) {
				n.rename(n.inside("type", 2) && !strings.HasPrefix(n.one("^.^.^").text(), "Literal"), "quoted_type")
			},
			"subscript": func(n *node) {
				n.rename(n.one("#slice") != nil, "slicing")
				n.rename(strings.HasPrefix(n.text(), "Generic[") || strings.HasPrefix(n.text(), "Protocol["), "generic")
			},
		},
	}
}

// pythonQuotedType reads a forward reference such as "Cart" or "Optional[Cart]".
func pythonQuotedType(r *reader, n *node) *Expr {
	var last *Expr
	parts := strings.FieldsFunc(strings.Clone(n.unquoted()), func(c rune) bool { return strings.ContainsRune("[]|, ", c) })
	for i := len(parts) - 1; i >= 0; i-- {
		switch named := r.use(dotted(parts[i]), n); {
		case parts[i] == "None" || r.language.transparent[named.Name]:
		case last != nil && strings.Contains(n.text(), parts[i]+"["):
			last = &Expr{Op: Index, X: named, Args: []*Expr{last}}
		default:
			last = anyOf(named, last)
		}
	}
	return last
}

func pythonImports(n *node) (imports []Import) {
	from := n.one("module_name").text()
	if n.one("#wildcard_import") != nil {
		return []Import{{As: Everything, Target: module(from)}}
	}
	for _, item := range n.all("name") {
		target, alias := item.one("name|@").text(), item.one("alias").text()
		switch {
		case from != "":
			imports = append(imports, Import{As: cmp.Or(alias, target), Target: memberOf(module(from), target)})
		case alias != "":
			imports = append(imports, Import{As: alias, Target: module(target)})
		default:
			first, _, _ := strings.Cut(target, ".")
			imports = append(imports, Import{As: first, Target: module(first)})
		}
	}
	return imports
}
