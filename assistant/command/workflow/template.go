package workflow

import (
	"fmt"
	"strings"
	"unicode"
)

// Values holds the variables. One that a skipped step would have set is empty.
type Values map[string]string

// Template is text with {{ variables }} in it. It is cut up once, when the file is read, so a
// value is never searched for more of them.
type Template []piece

// piece is text of the workflow's author, or a variable.
type piece struct{ text, variable string }

// parseTemplate also says on which line of source, from 0, a fault is.
func parseTemplate(source string) (t Template, line int, err error) {
	for rest := source; rest != ""; {
		text, inside, found := strings.Cut(rest, "{{")
		for found && strings.HasPrefix(inside, "{") { // as in {{{ name }}}
			text, inside = text+"{", inside[1:]
		}
		if t = append(t, piece{text: text}); !found {
			break
		}
		p, after, ok := cutOperand(strings.TrimLeft(inside, " \t"))
		if after, closed := strings.CutPrefix(strings.TrimLeft(after, " \t"), "}}"); ok && closed {
			t, rest = append(t, p), after
			continue
		}
		near, _, _ := strings.Cut(inside, "\n")
		return nil, strings.Count(source[:len(source)-len(inside)], "\n"),
			fmt.Errorf(`"{{%.30s" is no variable: write {{ name }}, or {{ "{{" }} for the braces themselves`, near)
	}
	return t, 0, nil
}

// cutOperand reads a variable's name, or a text in quotes, from the start of source.
func cutOperand(source string) (p piece, rest string, ok bool) {
	if strings.HasPrefix(source, `"`) || strings.HasPrefix(source, "'") {
		p.text, rest, ok = strings.Cut(source[1:], source[:1])
		return p, rest, ok
	}
	rest = strings.TrimLeftFunc(source, func(r rune) bool { return inName(r) || r == '.' })
	p.variable = source[:len(source)-len(rest)]
	return p, rest, p.variable != ""
}

func inName(r rune) bool { return r == '_' || r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func (p piece) value(values Values) string {
	if p.variable == "" {
		return p.text
	}
	return values[p.variable]
}

// render fills the variables in, each as escape leaves it.
func (t Template) render(values Values, escape func(string) string) (string, error) {
	var out strings.Builder
	for _, p := range t {
		if out.WriteString(p.text); p.variable != "" {
			out.WriteString(escape(values[p.variable]))
		}
		if out.Len() > maxTextBytes {
			return "", errTooLong
		}
	}
	return out.String(), nil
}

var errTooLong = fmt.Errorf("a text has grown past %d MB", maxTextBytes>>20)

func asItIs(value string) string { return value }

// Authored is the text that the workflow's author wrote, with line breaks in the place of variables.
func (t Template) Authored() string { return t.with(func(string) string { return "\n" }) }

func (t Template) String() string { return t.preview(nil) }

// preview fills in the variables that have values, and shows the others as they were written.
func (t Template) preview(values Values) string {
	return t.with(func(variable string) string {
		if value, known := values[variable]; known {
			return value
		}
		return "{{ " + variable + " }}"
	})
}

func (t Template) with(fill func(variable string) string) string {
	var out strings.Builder
	for _, p := range t {
		if out.WriteString(p.text); p.variable != "" {
			out.WriteString(fill(p.variable))
		}
	}
	return out.String()
}
