// Package notebook turns a Jupyter notebook into a script of its cells, and puts an edited script
// back. A script holds no outputs, attachments or metadata.
package notebook

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"strings"

	"github.com/tidwall/gjson"
)

// ErrDamaged is returned for a text that has cells which cannot be told from their outputs.
var ErrDamaged = errors.New("it is not a valid notebook of format 4, so its cells cannot be told from their outputs")

// Notebook is a notebook's JSON, and where its cells lie in that.
type Notebook struct {
	text     string
	language string
	hasIDs   bool // its format requires an ID in each cell
	list     span // of the cells, with its brackets
	cells    []cell
}

type span struct{ start, end int }

type cell struct {
	span
	kind     string
	source   string // with "\n" line endings
	value    span   // the source's JSON: one string, or a list of them
	literals []span // the strings in value
}

// The kinds of cell.
const (
	code     = "code"
	markdown = "markdown"
	raw      = "raw"
)

// HasExtension reports whether a file is named as a notebook is.
func HasExtension(name string) bool { return strings.EqualFold(path.Ext(name), ".ipynb") }

// Parse reads a file's decoded text. It returns nil with no error if the file is no notebook, as
// when an editor's plugin has already turned its buffer into a script.
func Parse(name, text string) (*Notebook, error) {
	if !HasExtension(name) {
		return nil, nil
	}
	if n, ok := parse(text); ok {
		return n, nil
	}
	if strings.Contains(text, `"cell_type"`) && strings.Contains(text, `"outputs"`) {
		return nil, ErrDamaged
	}
	return nil, nil
}

// Readable returns a notebook's script, and any other file's text as it is.
func Readable(name, text string) (string, error) {
	n, err := Parse(name, text)
	if err != nil {
		return "", err
	}
	if n == nil {
		return text, nil
	}
	return n.Script(), nil
}

func parse(text string) (n *Notebook, ok bool) {
	if !json.Valid([]byte(text)) { // gjson checks nothing
		return nil, false
	}
	list := gjson.Get(text, "cells")
	if !list.IsArray() {
		return nil, false
	}
	metadata := gjson.Get(text, "metadata")
	n = &Notebook{
		text: text, list: spanOf(list), hasIDs: gjson.Get(text, "nbformat_minor").Int() >= 5,
		language: strings.ToLower(cmp.Or(metadata.Get("kernelspec.language").Str, metadata.Get("language_info.name").Str, "python")),
	}
	for _, value := range list.ForEach {
		c, ok := parseCell(value)
		if !ok {
			return nil, false
		}
		n.cells = append(n.cells, c)
	}
	return n, true
}

func parseCell(value gjson.Result) (c cell, ok bool) {
	source := value.Get("source")
	c = cell{span: spanOf(value), kind: value.Get("cell_type").Str, value: spanOf(source)}
	if !source.Exists() || source.IsObject() || c.kind != code && c.kind != markdown && c.kind != raw {
		return c, false
	}
	var text strings.Builder
	for _, literal := range source.ForEach { // a lone string yields itself
		if literal.Type != gjson.String {
			return c, false
		}
		c.literals = append(c.literals, spanOf(literal))
		text.WriteString(literal.Str)
	}
	c.source = withNewlines(text.String())
	return c, true
}

func spanOf(value gjson.Result) span { return span{value.Index, value.Index + len(value.Raw)} }

func (n *Notebook) textOf(s span) string { return n.text[s.start:s.end] }

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func withNewlines(text string) string { return lineEndings.Replace(text) }
