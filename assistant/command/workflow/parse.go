package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"aiserve/assistant/support/spelling"
)

// Fault is one thing that is wrong with a file. Line counts from 1.
type Fault struct {
	Line    int
	Message string
}

// Faults is all that is wrong with a file.
type Faults struct {
	File string
	List []Fault
}

func (f *Faults) Error() string {
	const shown = 20
	var lines []string
	for _, fault := range f.List[:min(len(f.List), shown)] {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", f.File, fault.Line, fault.Message))
	}
	if len(f.List) > shown {
		lines = append(lines, fmt.Sprintf("and %d more", len(f.List)-shown))
	}
	return strings.Join(lines, "\n")
}

// parser reads a file to its end, whatever it finds wrong.
type parser struct {
	lines  [][]rune
	faults []Fault
	steps  int
	used   map[string]bool // variables
}

// Parse reads the text of a file, and checks all of it. given holds the user's variables.
// The error is a *Faults.
func Parse(file, text string, given Values) (*Workflow, error) {
	p := &parser{used: map[string]bool{}}
	var w *Workflow
	if top := p.document(text); top != nil {
		w = p.workflow(top, given)
	}
	if len(p.faults) > 0 {
		slices.SortStableFunc(p.faults, func(a, b Fault) int { return a.Line - b.Line })
		return nil, &Faults{file, slices.Compact(p.faults)}
	}
	w.Name = cmp.Or(w.Name, file)
	return w, nil
}

func (p *parser) fault(line int, format string, args ...any) {
	p.faults = append(p.faults, Fault{max(line, 1), fmt.Sprintf(format, args...)})
}

func (p *parser) document(text string) *yaml.Node {
	if len(text) > maxFileBytes {
		p.fault(1, "a workflow holds %d KB at most", maxFileBytes>>10)
		return nil
	}
	for line := range strings.Lines(text) {
		p.lines = append(p.lines, []rune(line))
	}
	var top *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && top == nil:
			p.fault(1, "the file is empty: a workflow needs steps")
			return nil
		case errors.Is(err, io.EOF):
			return top
		case err != nil:
			p.invalid(err, text)
			return nil
		case document.Content[0].Tag == "!!null":
		case top != nil:
			p.fault(document.Line, "a file holds one workflow, and a second starts here")
		default:
			top = document.Content[0]
		}
	}
}

// invalid places an error of the YAML library, which has its line only as text.
func (p *parser) invalid(err error, text string) {
	line, message := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(message, "line %d:", &line); err == nil {
		_, message, _ = strings.Cut(message, ": ")
	}
	advice := `put a text in quotes if it starts with {{ or holds ": "`
	for _, slip := range [][2]string{{"\n\t", "indent with spaces, not tabs"}, {":\u00a0", "a colon is followed by a no-break space"}, {"\n```", "take the ``` lines away"}} {
		if strings.Contains("\n"+text, slip[0]) {
			advice = slip[1]
		}
	}
	p.fault(min(line, strings.Count(text, "\n")+1), "from here on, this is not valid YAML (%s): %s", message, advice)
}

func (p *parser) workflow(top *yaml.Node, given Values) *Workflow {
	fields := p.fields(top, "a workflow")
	if fields == nil {
		return nil
	}
	p.checkKeys(top, fields, "a workflow", "steps! name description vars")
	w := &Workflow{Name: p.text(fields["name"]), vars: Values{}}
	maps.Copy(w.vars, given)
	for _, declared := range p.pairs(fields["vars"].node, "vars") {
		name := p.name(field{"a variable", declared.line, &yaml.Node{Kind: yaml.ScalarNode, Value: declared.key}})
		_, overridden := given[name]
		if p.used[name] = true; !overridden && declared.empty() {
			p.fault(declared.line, "%s has no default, so give it a value: %s=VALUE", name, name)
			w.vars[name] = ""
		} else if !overridden {
			w.vars[name] = p.text(declared)
		}
	}
	known := scope{}
	for name := range w.vars {
		known[name] = true
	}
	w.Steps = p.list(fields["steps"], "", known)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !p.used[name] && p.steps <= maxSteps {
			p.fault(top.Line, "%.40q was given, but the workflow has no such variable%s", name, hint(name, p.used))
		}
	}
	return w
}

func hint(word string, names map[string]bool) string {
	if len(names) == 0 {
		return ""
	}
	return spelling.Hint(word, slices.Sorted(maps.Keys(names)))
}

// field is one key of a mapping. It has no node if the key is absent.
type field struct {
	key  string
	line int
	node *yaml.Node
}

func (f field) empty() bool { return f.node == nil || f.node.Tag == "!!null" }

// plain lets a key or a type be written in any letter case, and with hyphens.
func plain(word string) string { return strings.ReplaceAll(strings.ToLower(word), "-", "_") }

func (p *parser) pairs(node *yaml.Node, what string) (pairs []field) {
	if node == nil || node.Tag == "!!null" {
		return nil
	} else if node.Kind != yaml.MappingNode {
		p.fault(node.Line, "%s must be written as key: value", what)
		return nil
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if seen[plain(key.Value)] {
			p.fault(key.Line, "%.40q is given twice", key.Value)
		}
		seen[plain(key.Value)] = true
		pairs = append(pairs, field{key.Value, key.Line, cmp.Or(pair[1].Alias, pair[1])})
	}
	return pairs
}

// fields returns nil if node is no mapping.
func (p *parser) fields(node *yaml.Node, what string) map[string]field {
	if node.Kind != yaml.MappingNode {
		p.fault(node.Line, "%s must be written as key: value", what)
		return nil
	}
	fields := map[string]field{}
	for _, each := range p.pairs(node, what) {
		fields[plain(each.key)] = each
	}
	return fields
}

// checkKeys reports the keys that are unknown or missing. A misspelt key is then read as the right
// one, so that one slip makes one fault.
func (p *parser) checkKeys(node *yaml.Node, fields map[string]field, what, keys string) {
	names := strings.Fields(strings.ReplaceAll(keys, "!", ""))
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if stray := fields[key]; !slices.Contains(names, key) {
			p.fault(stray.line, "%s has no key %.40q%s", what, stray.key, spelling.Hint(key, names))
			delete(fields, key)
			if nearest := spelling.Nearest(key, names); nearest != "" && fields[nearest].node == nil {
				fields[nearest] = stray
			}
		}
	}
	for key := range strings.FieldsSeq(keys) {
		if key, required := strings.CutSuffix(key, "!"); required && fields[key].empty() {
			p.fault(cmp.Or(fields[key].line, node.Line), "%s needs %s", what, key)
		}
	}
}

func (p *parser) text(f field) string {
	switch {
	case f.empty():
		return ""
	case f.node.Kind == yaml.MappingNode && f.node.Style == yaml.FlowStyle:
		p.fault(f.line, "%s starts with a brace, so put it in quotes", f.key)
	case f.node.Kind != yaml.ScalarNode:
		p.fault(f.line, "%s must be text", f.key)
	case p.tagged(f.node):
		p.fault(f.line, "%s starts with !, so put it in quotes", f.key)
	}
	return f.node.Value
}

// tagged finds a value such as "! grep x", whose start YAML drops without a trace.
func (p *parser) tagged(node *yaml.Node) bool {
	if node.Line < 1 || node.Line > len(p.lines) {
		return false
	}
	line := p.lines[node.Line-1]
	return node.Column <= len(line) && line[node.Column-1] == '!'
}

func (p *parser) name(f field) string {
	name := p.text(f)
	if !f.empty() && (name == "" || constant(name) || strings.TrimLeftFunc(name, inName) != "") {
		p.fault(f.line, "%.40q cannot be the name of a variable: use letters, digits and _", name)
	}
	return name
}

func (p *parser) flag(f field) (on bool) {
	if !f.empty() && f.node.Decode(&on) != nil {
		p.fault(f.line, "%s must be true or false", f.key)
	}
	return on
}

func (p *parser) rounds(f field) int {
	if f.empty() {
		return defaultRounds
	}
	n, err := strconv.Atoi(f.node.Value)
	if err != nil || n < 1 || n > maxRounds {
		p.fault(f.line, "%s must be a whole number from 1 to %d", f.key, maxRounds)
	}
	return n
}
