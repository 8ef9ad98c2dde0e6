package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"aiserve/assistant/support/spelling"
)

// scope is the variables that may be used at a place in the file.
type scope map[string]bool

// okSuffix makes the variable that says whether a step succeeded.
const okSuffix = ".ok"

// list reads steps, and adds the variables that they set to known.
func (p *parser) list(f field, prefix string, known scope) (steps []*Step) {
	switch {
	case f.empty():
		return nil
	case f.node.Kind != yaml.SequenceNode || len(f.node.Content) == 0:
		p.fault(f.line, "%s must be a list, with each step after a dash", f.key)
		return nil
	case strings.Count(prefix, ".") > maxDepth:
		p.fault(f.line, "loops go %d deep at most", maxDepth)
		return nil
	}
	for i, node := range f.node.Content {
		if p.steps++; p.steps == maxSteps+1 {
			p.fault(node.Line, "a workflow has %d steps at most", maxSteps)
		}
		if p.steps > maxSteps {
			break
		}
		if step := p.step(cmp.Or(node.Alias, node), fmt.Sprint(prefix, i+1), known); step != nil {
			steps = append(steps, step)
		}
	}
	return steps
}

func (p *parser) step(node *yaml.Node, number string, known scope) *Step {
	fields := p.fields(node, "a step")
	if fields == nil {
		return nil
	}
	s := &Step{Number: number, Line: node.Line, texts: map[string]Template{}}
	defer func() {
		if variable := p.name(fields["var"]); variable != "" {
			s.variable, known[variable], known[variable+okSuffix] = variable, true, true
		}
	}()
	form, ok := p.formOf(node, fields)
	if !ok {
		return nil
	}
	p.checkKeys(node, fields, string(form.Type), form.keys+" type name if")
	s.Type, s.name, s.when = form.Type, p.text(fields["name"]), p.condition(fields["if"], known)
	s.Tools, s.Network, s.tolerant = p.flag(fields["tools"]), p.flag(fields["network"]), p.flag(fields["continue_on_error"])
	for _, key := range strings.Fields("path content prompt model from language command query database text") {
		s.texts[key] = p.template(fields[key], known)
	}
	switch s.Type {
	case Run:
		p.script(s, fields["command"])
	case ForEach:
		p.forEach(s, fields, known)
	case Repeat:
		p.repeat(s, fields, known)
	}
	return s
}

func (p *parser) formOf(node *yaml.Node, fields map[string]field) (form, bool) {
	var types []string
	for _, each := range forms {
		types = append(types, string(each.Type))
	}
	given := fields["type"]
	if misspelt := spelling.Nearest("type", slices.Sorted(maps.Keys(fields))); given.node == nil {
		given = fields[misspelt] // checkKeys reports it
	}
	written := plain(p.text(given))
	switch {
	case written == "":
		p.fault(node.Line, "a step needs a type: choose from %s", strings.Join(types, ", "))
	case !slices.Contains(types, written):
		p.fault(given.line, "there is no type of step %.40q%s", written, spelling.Hint(written, types))
	}
	at := slices.Index(types, spelling.Nearest(written, types))
	return forms[max(at, 0)], at >= 0
}

func (p *parser) script(s *Step, f field) {
	var err error
	if s.Script, err = parseScript(s.texts["command"]); err != nil {
		p.fault(f.line, "%v", err)
	} else if len(s.Script.variables) > 0 && runtime.GOOS == "windows" {
		p.fault(f.line, "on Windows a command can hold no variable, since cmd would take its text for code")
	}
}

// forEach keeps the variables of a loop inside it.
func (p *parser) forEach(s *Step, fields map[string]field, known scope) {
	patterns := []field{fields["files"]}
	if f := fields["files"]; !f.empty() && f.node.Kind == yaml.SequenceNode && len(f.node.Content) > 0 {
		patterns = nil
		for _, node := range f.node.Content {
			patterns = append(patterns, field{f.key, node.Line, node})
		}
	}
	for _, f := range patterns {
		pattern := p.template(f, known)
		if s.files = append(s.files, pattern); !doublestar.ValidatePattern(pattern.Authored()) {
			p.fault(f.line, "%.60q is no valid pattern: close each [ and {", pattern)
		}
	}
	inner := maps.Clone(known)
	s.as = cmp.Or(p.name(fields["as"]), "file")
	inner[s.as] = true
	s.Steps = p.list(fields["steps"], s.Number+".", inner)
	s.texts["collect"] = p.template(fields["collect"], inner)
	if fields["collect"].empty() != fields["var"].empty() {
		p.fault(s.Line, "collect and var go together: what collect gives for each file is joined in var")
	}
}

// repeat lets a round use what the last one set, so its steps are first read for their variables alone.
func (p *parser) repeat(s *Step, fields map[string]field, known scope) {
	if !fields["steps"].empty() {
		declare(fields["steps"].node, known, new(maxSteps))
	}
	s.Steps = p.list(fields["steps"], s.Number+".", known)
	s.until, s.rounds = p.condition(fields["until"], known), p.rounds(fields["max"])
}

// declare adds the variables that a list of steps sets. left bounds the work, since aliases can make a cycle.
func declare(steps *yaml.Node, known scope, left *int) {
	var quiet parser
	for _, node := range steps.Content {
		if *left--; *left < 0 {
			return
		}
		fields := quiet.fields(cmp.Or(node.Alias, node), "")
		if name := quiet.text(fields["var"]); name != "" {
			known[name], known[name+okSuffix] = true, true
		}
		if plain(quiet.text(fields["type"])) == string(Repeat) && !fields["steps"].empty() {
			declare(fields["steps"].node, known, left)
		}
	}
}

func (p *parser) template(f field, known scope) Template {
	// Only a literal block keeps the file's own line breaks.
	lineAt := func(offset int) int {
		if f.node.Style == yaml.LiteralStyle {
			return f.node.Line + 1 + offset
		}
		return f.line
	}
	t, line, err := parseTemplate(p.text(f))
	if err != nil {
		p.fault(lineAt(line), "%v", err)
	}
	for _, each := range t {
		p.use(each.variable, lineAt(line), known)
		line += strings.Count(each.text, "\n")
	}
	return t
}

func (p *parser) condition(f field, known scope) *condition {
	if f.node == nil || f.empty() && plain(f.key) == "until" { // checkKeys has reported it
		return nil
	}
	source := p.text(f)
	if f.node.Kind != yaml.ScalarNode || p.tagged(f.node) {
		return nil
	}
	c, err := parseCondition(source)
	if err != nil {
		p.fault(f.line, "%v", err)
		return nil
	}
	for _, operand := range c.operands() {
		p.use(operand.variable, f.line, known)
	}
	return c
}

func (p *parser) use(variable string, line int, known scope) {
	if variable == "" {
		return
	}
	if p.used[variable] = true; known[variable] {
		return
	}
	advice := ": set it in an earlier step or under vars, or give it as " + variable + "=VALUE"
	if nearest := spelling.Nearest(variable, slices.Sorted(maps.Keys(known))); nearest != "" {
		advice = ": did you mean " + nearest + "?"
	}
	p.fault(line, "the variable %.40s has no value here%s", variable, advice)
}
