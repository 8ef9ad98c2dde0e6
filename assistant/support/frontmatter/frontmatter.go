// Package frontmatter reads the settings at the top of a Markdown file. Other assistants accept
// lines there that are not YAML, such as `globs: *.ts`, so each setting is parsed on its own.
package frontmatter

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Document is a file, divided at the end of its front matter.
type Document struct {
	Fields []Field
	Body   string
}

// Field is one setting.
type Field struct {
	Key  string // in lower case
	Line int
	raw  string // all that follows the colon, with the lines that continue it
}

// Parse divides a decoded text. A text with no front matter is all body.
func Parse(text string) (Document, error) {
	var document Document
	offset, number, opened := 0, 0, false
	for line := range strings.Lines(text) {
		offset, number = offset+len(line), number+1
		bare := strings.TrimSpace(line)
		switch {
		case !opened && bare != "" && bare != "---":
			return Document{Body: strings.TrimSpace(text)}, nil
		case !opened:
			opened = bare != ""
		case strings.TrimRight(line, " \t\n") == "---":
			document.Body = strings.TrimSpace(text[offset:])
			return document, nil
		default:
			if err := document.addLine(line, number); err != nil {
				return Document{}, err
			}
		}
	}
	if opened {
		return Document{}, errUnclosed
	}
	return document, nil
}

var errUnclosed = errors.New("the settings at its top need a closing line of ---")

// maxFieldBytes keeps a file that never closes its front matter from being slow to read.
const maxFieldBytes = 16 << 10

func (d *Document) addLine(line string, number int) error {
	if len(d.Fields) > 0 && strings.ContainsAny(line[:1], " \t\n-#]") {
		if last := &d.Fields[len(d.Fields)-1]; line[0] != '#' && len(last.raw) < maxFieldBytes {
			last.raw += line
		}
		return nil
	}
	if bare := strings.TrimSpace(line); bare == "" || bare[0] == '#' {
		return nil
	}
	key, value, found := strings.Cut(line, ":")
	if !found {
		return fmt.Errorf("line %d: write each setting as key: value, and end them with a closing line of ---", number)
	}
	d.Fields = append(d.Fields, Field{Key: strings.ToLower(strings.Trim(key, " \t\"'")), Line: number, raw: value})
	return nil
}

// Get returns the first field that has one of keys, or an empty field.
func (d Document) Get(keys ...string) Field {
	for _, key := range keys {
		for _, field := range d.Fields {
			if field.Key == key {
				return field
			}
		}
	}
	return Field{}
}

// Text returns the value as text. A value that YAML does not take for one, such as `[FOCUS]`, is returned as written.
func (f Field) Text() string {
	if text, ok := decode[string](f); ok {
		return strings.TrimSpace(text)
	}
	return strings.TrimSpace(f.raw)
}

// Flag returns the value as true or false, and reports whether it is either.
func (f Field) Flag() (on, ok bool) { return decode[bool](f) }

// List returns the items of a list, or of a text with commas between them. A comma in braces is part of its item.
func (f Field) List() (items []string) {
	texts, ok := decode[[]string](f)
	if !ok {
		texts = strings.Split(f.Text(), "\n")
	}
	for _, text := range texts {
		if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
			text = text[1 : len(text)-1]
		}
		depth := 0
		for _, item := range strings.FieldsFunc(text, func(r rune) bool {
			depth += strings.Count(string(r), "{") - strings.Count(string(r), "}")
			return r == ',' && depth == 0
		}) {
			if item = strings.Trim(strings.TrimPrefix(strings.TrimSpace(item), "- "), " \t\"'"); item != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

func decode[T any](f Field) (value T, ok bool) {
	var parsed struct{ Value T }
	err := yaml.Unmarshal([]byte("value: "+f.raw), &parsed)
	return parsed.Value, err == nil
}
