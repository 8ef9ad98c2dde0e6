package extractors

import (
	"strings"

	"github.com/smacker/go-tree-sitter/bash"
)

var bashLanguage = &Language{
	Name: "bash", Extensions: []string{".sh", ".bash", ".zsh", ".bashrc", ".zshrc"}, aliases: []string{"sh", "zsh", "shellscript"},
	comments: []string{"#"}, grammar: bash.GetLanguage, describe: bashSyntax,
	keywords: Keywords{Declaring: "function readonly export", Using: "if then else while"},
}

func bashSyntax() syntax {
	return syntax{
		rules: map[string]rule{
			"function_definition": {kind: Function, name: "name", body: "body"},
			"variable_assignment": {name: "name"},
			"for_statement":       {name: "variable", local: true},
		},
		forms:    map[string]form{"command_name variable_name": name},
		imports:  map[string]func(*node) []Import{"source": includes("argument")},
		wrappers: newSet("declaration_command"), containers: newSet("if_statement else_clause elif_clause"),
		refine: map[string]func(*node){"command": func(n *node) {
			n.rename(strings.HasPrefix(n.text(), "source ") || strings.HasPrefix(n.text(), ". "), "source")
		}},
	}
}
