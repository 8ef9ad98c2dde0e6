package extractors

import "github.com/smacker/go-tree-sitter/ruby"

var rubyLanguage = &Language{
	Name: "ruby", Extensions: []string{".rb", ".rake", ".gemspec", "rakefile", "gemfile"},
	Traits:   Traits{GlobalNames: true, ImplicitSelf: true, ExtensionReach: Workspace, OpenClasses: true},
	comments: []string{"#"}, grammar: ruby.GetLanguage, describe: rubySyntax,
	keywords: Keywords{Declaring: "def class module", Using: "return if elsif else unless not and or yield raise when while"},
}

func rubySyntax() syntax {
	return syntax{
		rules: map[string]rule{
			"method singleton_method block do_block lambda": {kind: Function, name: "name", params: "parameters.*", body: "body"},
			"class module": {kind: Type, name: "name", bases: "superclass.*", body: "body"},

			"assignment": {name: "left", value: "right", assigns: true, declares: true},
			"attributes": {name: "arguments.*"},
			"mixin":      {typ: "arguments.*", base: true},
			"for":        {name: "pattern", value: "value.*", each: Each, local: true},
			"rescue":     {name: "variable.*", typ: "exceptions.*", local: true},
			"optional_parameter keyword_parameter splat_parameter hash_splat_parameter block_parameter": {name: "name", value: "value", local: true},
		},
		forms: map[string]form{
			"identifier constant self super": name,
			"instance_variable":              ownField,
			"scope_resolution":               member("scope", "name"),
			"call":                           call(member("receiver", "method"), "arguments.*"),
			"element_reference":              index("object", "1"),
			"array":                          variadicForm(Container, "0"),
			"string integer hash":            literal,
		},
		imports:  map[string]func(*node) []Import{"require": includes("arguments.0")},
		patterns: map[string]pattern{"left_assignment_list destructured_parameter": {inner: "*", tuple: true}},

		containers: newSet("singleton_class body_statement"), returns: newSet("return"), selfNames: newSet("self"), superNames: newSet("super"),
		builtins: newSet("puts raise require private protected public lambda proc loop String Integer Array Hash"),
		methods: map[string]Op{
			"new dup clone freeze select reject sort_by": Same, "first last find fetch": Index,
			"each map size length to_s to_i to_a to_sym nil? empty? include? key? is_a? join push merge call name class": Literal,
		},
		refine: map[string]func(*node){"call": func(n *node) {
			switch n.one("0").text() {
			case "require", "require_relative", "load":
				n.kind = "require"
			case "include", "extend", "prepend":
				n.kind = "mixin"
			case "attr_reader", "attr_writer", "attr_accessor":
				n.kind = "attributes"
			}
		}},
	}
}
