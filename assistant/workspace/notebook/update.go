package notebook

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// empty is a notebook with no cells, as Jupyter writes one.
const empty = "{\n \"cells\": [],\n \"metadata\": {},\n \"nbformat\": 4,\n \"nbformat_minor\": 5\n}\n"

// Stored is the inverse of Readable: it returns the text to store for a file that held old, and
// now reads as text. A script in a new file becomes a notebook.
func Stored(name, old, text string) (string, error) {
	if HasExtension(name) && old == "" && !strings.HasPrefix(strings.TrimSpace(text), "{") {
		old = empty
	}
	n, err := Parse(name, old)
	if n == nil {
		return text, err
	}
	return n.update(text)
}

// update writes a script's changed sources and new cells into the JSON. All other bytes stay.
func (n *Notebook) update(script string) (string, error) {
	var out strings.Builder
	copied, kept := 0, 0
	copyTo := func(end int) {
		out.WriteString(n.text[copied:end])
		copied = end
	}
	style := n.style()
	copyTo(n.list.start + 1)
	for i, s := range sectionsOf(script) {
		switch {
		case s.number == 0 && kept == 0 && len(n.cells) > 0:
			out.WriteString(style.newline(2) + style.cell(s, n.hasIDs) + ",")
		case s.number == 0:
			if i > 0 {
				out.WriteString(",")
			}
			out.WriteString(style.newline(2) + style.cell(s, n.hasIDs))
		case kept == len(n.cells) || s.number != kept+1 || s.kind != n.cells[kept].kind:
			return "", n.markerError(kept)
		default:
			c := n.cells[kept]
			copyTo(c.value.start)
			if source := s.source(); source != strings.TrimRight(c.source, "\n") {
				out.WriteString(n.encode(c, source, style))
				copied = c.value.end
			}
			copyTo(c.end)
			kept++
		}
	}
	if kept < len(n.cells) {
		return "", n.markerError(kept)
	}
	if n.textOf(n.list) == "[]" && out.Len() > copied {
		out.WriteString(style.newline(1))
	}
	copyTo(len(n.text))
	return out.String(), nil
}

// markerError refuses a script that has lost a cell, since that cell's outputs would be lost or land under other code.
func (n *Notebook) markerError(kept int) error {
	const rule = "A cell can be changed, emptied or added, but not removed, moved or renumbered"
	if kept == len(n.cells) {
		return fmt.Errorf(`a new cell starts with "# %%%% [code]" or "# %%%% [markdown]", with no number. %s`, rule)
	}
	return fmt.Errorf("the line %q must stay, and a new cell's line has no number. %s", marker(n.cells[kept].kind, kept+1), rule)
}

// encode writes a cell's new source in the form of its old one. Lines that stay keep their escapes.
func (n *Notebook) encode(c cell, source string, style style) string {
	if source != "" {
		source += c.source[len(strings.TrimRight(c.source, "\n")):]
	}
	if n.text[c.value.start] == '"' {
		return quote(source)
	}
	old := map[string]string{}
	for _, literal := range c.literals {
		old[withNewlines(gjson.Parse(n.textOf(literal)).Str)] = n.textOf(literal)
	}
	return style.list(source, old)
}

func quote(text string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string can be encoded
	return strings.TrimSuffix(out.String(), "\n")
}

// style is how a notebook's JSON is laid out.
type style struct {
	multiline bool
	indent    string // one level
}

// style takes the indentation of the line that opens the list of cells.
func (n *Notebook) style() style {
	start := strings.LastIndexByte(n.text[:n.list.start], '\n')
	line := n.text[start+1 : n.list.start]
	return style{multiline: start >= 0, indent: line[:len(line)-len(strings.TrimLeft(line, " \t"))]}
}

func (s style) newline(depth int) string {
	if !s.multiline {
		return ""
	}
	return "\n" + strings.Repeat(s.indent, depth)
}

// list writes a source as a list of its lines. known has the JSON of some lines.
func (s style) list(source string, known map[string]string) string {
	var literals []string
	for line := range strings.Lines(source) {
		literal, ok := known[line]
		if !ok {
			literal = quote(line)
		}
		literals = append(literals, literal)
	}
	if len(literals) == 0 {
		return "[]"
	}
	return "[" + s.newline(4) + strings.Join(literals, ","+s.newline(4)) + s.newline(3) + "]"
}

// cell writes a new cell, with its keys in Jupyter's order.
func (s style) cell(from section, withID bool) string {
	fields := []string{`"cell_type": ` + quote(from.kind)}
	if from.kind == code {
		fields = append(fields, `"execution_count": null`)
	}
	if withID {
		fields = append(fields, `"id": `+quote(strings.ToLower(rand.Text()[:8])))
	}
	fields = append(fields, `"metadata": {}`)
	if from.kind == code {
		fields = append(fields, `"outputs": []`)
	}
	fields = append(fields, `"source": `+s.list(from.source(), nil))
	return "{" + s.newline(3) + strings.Join(fields, ","+s.newline(3)) + s.newline(2) + "}"
}
