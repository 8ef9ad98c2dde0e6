package workflow

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Script is a shell command in which each variable has become an environment variable, quoted
// to suit its place. The shell gets the values only after it has parsed the command.
type Script struct {
	Line      string
	variables []string
}

// maxValueBytes stays under what Linux allows one environment variable.
const maxValueBytes = 100 << 10

// firstMark starts a range of private characters, which stand for variables while a command is parsed.
const firstMark = 0xF0000

func environmentName(i int) string { return fmt.Sprint("VALUE_", i+1) }

// environment returns NAME=value for each variable that the script uses.
func (s Script) environment(values Values) (entries []string, err error) {
	for i, variable := range s.variables {
		if value := values[variable]; len(value) > maxValueBytes || strings.Contains(value, "\x00") {
			return nil, fmt.Errorf("%s is binary or larger than %d KB, so a command cannot take it: write it to a file", variable, maxValueBytes>>10)
		}
		entries = append(entries, environmentName(i)+"="+values[variable])
	}
	return entries, nil
}

func parseScript(command Template) (script Script, err error) {
	var used []string
	marked := command.with(func(variable string) string {
		used = append(used, variable)
		return string(rune(firstMark + len(used) - 1))
	})
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(marked), "")
	if err != nil {
		return script, fmt.Errorf("the command is not valid shell (%w)", err)
	}
	places := placesOfMarks(file)
	var replacements []string
	for i, variable := range used {
		mark := rune(firstMark + i)
		quoting, err := quotingAt(places[mark], mark, strings.Split(marked, string(mark))[0])
		if err == nil && strings.Count(marked, string(mark)) > 1 {
			err = errPlace
		}
		if err != nil {
			return script, fmt.Errorf("{{ %s }} %w", variable, err)
		}
		if !slices.Contains(script.variables, variable) {
			script.variables = append(script.variables, variable)
		}
		replacements = append(replacements, string(mark), fmt.Sprintf(quoting, environmentName(slices.Index(script.variables, variable))))
	}
	script.Line = strings.TrimSpace(strings.NewReplacer(replacements...).Replace(marked))
	return script, nil
}

// placesOfMarks gives the nodes around each mark, outermost first.
func placesOfMarks(file *syntax.File) map[rune][]syntax.Node {
	places := map[rune][]syntax.Node{}
	var around []syntax.Node
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			around = around[:len(around)-1]
			return true
		}
		around = append(around, node)
		for _, r := range textOf(node) {
			if r >= firstMark {
				places[r] = slices.Clone(around)
			}
		}
		return true
	})
	return places
}

func textOf(node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.Lit:
		return node.Value
	case *syntax.SglQuoted:
		return node.Value
	case *syntax.Comment:
		return node.Text
	}
	return ""
}

var (
	errPlace = errors.New("stands where the shell could take it for code: use it as an argument, or write it to a file and run that")
	errSign  = errors.New(`cannot follow $ or \ in a command`)
	errHere  = errors.New("cannot stand in a here-document whose delimiter is quoted: take the quotes away")
)

// quotingAt returns the format that makes an environment variable one piece of text at a place.
func quotingAt(around []syntax.Node, mark rune, before string) (string, error) {
	if len(around) > 0 {
		if _, comment := around[len(around)-1].(*syntax.Comment); comment {
			return "$%s", nil
		}
	}
	if len(around) < 3 {
		return "", errPlace
	}
	for i, node := range around[:len(around)-1] {
		if evaluates(node, around[i+1], mark) {
			return "", errPlace
		}
	}
	leaf, parent, holder := around[len(around)-1], around[len(around)-2], around[len(around)-3]
	escaped := (len(before)-len(strings.TrimRight(before, `\`)))%2 == 1
	quoted, single := leaf.(*syntax.SglQuoted)
	_, double := parent.(*syntax.DblQuoted)
	redirect, _ := holder.(*syntax.Redirect)
	here := redirect != nil && parent == syntax.Node(redirect.Hdoc)
	switch {
	case single && !quoted.Dollar:
		return `'"${%s}"'`, nil
	case here && (redirect.Word.Lit() == "" || strings.Contains(redirect.Word.Lit(), `\`)):
		return "", errHere
	case escaped || strings.HasSuffix(before, "$") && !strings.HasSuffix(before, `\$`):
		return "", errSign
	case single:
		return `'"${%s}"$'`, nil
	case double || here:
		return "${%s}", nil
	}
	return `"${%s}"`, nil
}

// evaluates reports whether node takes the text of child for more than text, however it is quoted.
func evaluates(node, child syntax.Node, mark rune) bool {
	switch node := node.(type) {
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop, *syntax.ParamExp, *syntax.ExtGlob:
		return true
	case *syntax.FuncDecl:
		return child != syntax.Node(node.Body)
	case *syntax.BinaryTest:
		return strings.HasPrefix(node.Op.String(), "-") // -eq and its kind do arithmetic
	case *syntax.UnaryTest:
		return node.Op == syntax.TsVarSet
	case *syntax.DeclClause:
		assign, _ := child.(*syntax.Assign)
		return node.Variant.Value != "export" || assign == nil || assign.Naked
	case *syntax.Assign:
		return child == syntax.Node(node.Index)
	case *syntax.ArrayElem:
		return child == syntax.Node(node.Index)
	case *syntax.Redirect:
		return child == syntax.Node(node.Word) && (node.Op == syntax.Hdoc || node.Op == syntax.DashHdoc || node.Op == syntax.DplOut)
	case *syntax.CallExpr:
		word, _ := child.(*syntax.Word)
		return isCode(node.Args, slices.Index(node.Args, word), mark)
	}
	return false
}

// isCode reports whether a word of a command is a program: its name, or what eval or sh -c runs.
func isCode(words []*syntax.Word, at int, mark rune) bool {
	switch {
	case at < 0:
		return false
	case at == 0:
		return !strings.Contains(strings.Split(textOf(words[0].Parts[0]), string(mark))[0], "/")
	case slices.Contains([]string{"eval", "trap", "alias"}, words[0].Lit()):
		return true
	}
	option := words[at-1].Lit()
	return strings.HasPrefix(option, "-") && strings.HasSuffix(option, "c") && slices.ContainsFunc(words[:at], func(word *syntax.Word) bool {
		return slices.Contains([]string{"sh", "bash", "dash", "ksh", "zsh", "fish"}, path.Base(word.Lit()))
	})
}
