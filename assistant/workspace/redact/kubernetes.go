package redact

import (
	"encoding/base64"
	"strings"
	"unicode"
	"unicode/utf8"
)

// kubernetesSecrets finds the values under a Secret's data and stringData, whatever their names.
func kubernetesSecrets(text string) []secret {
	if !mayHoldSecretData(text) {
		return nil
	}
	scanner, start := manifestScanner{text: text}, 0
	for line := range strings.Lines(text) {
		scanner.scanLine(line, start)
		start += len(line)
	}
	scanner.closeFrom(0)
	return scanner.found
}

// manifestScanner reads YAML or JSON by its indentation, because a diff, an excerpt or a template does not parse.
type manifestScanner struct {
	text  string
	open  []manifest // outermost first
	found []secret

	section     string // "data" or "stringData", while inside one of the innermost manifest
	field       string // the latest in that section
	fieldColumn int
}

// manifest is a mapping that may turn out to be a Secret.
type manifest struct {
	column int
	kind   string
	data   []secret // the values under "data"; the kind may come after them
}

func (s *manifestScanner) scanLine(line string, offset int) {
	body, indent := content(line), line[:contentStart(line)]
	if isFence(line) || body == "" && strings.Contains(line, "---") {
		s.closeFrom(0)
	}
	if body == "" || body[0] == '#' || strings.HasPrefix(body, "{{") || strings.HasPrefix(body, "[line ") {
		return
	}
	at, column := span{offset + len(indent), offset + len(indent) + len(body)}, len(indent)-marginEnd(line)
	if s.section != "" && column > s.innermost().column {
		s.scanData(at, column)
		return
	}
	s.found = append(s.found, inlineSecretData(s.text, at)...)
	s.closeFrom(column + 1)
	if strings.HasSuffix(indent, "- ") && strings.HasPrefix(body, "apiVersion") {
		s.closeFrom(column) // the next item of a list
	}
	name, value, ok := cutSetting(body)
	if !ok {
		return
	}
	if len(s.open) == 0 || s.innermost().column < column {
		s.open = append(s.open, manifest{column: column})
	}
	switch value = strings.Trim(withoutComment(value), quotes+","); {
	case name == "kind":
		s.innermost().kind = value
	case oneOf(name, "data stringData") && (value == "" || value[0] == '#' || value == "{" && body[0] == '"'):
		s.section, s.fieldColumn = name, 0
	}
}

// scanData reads a field of a data section, or a line of a field's block scalar.
func (s *manifestScanner) scanData(line span, column int) {
	value, inBlock := line.in(s.text), s.fieldColumn > 0 && column > s.fieldColumn
	if !inBlock {
		s.field, value, _ = cutSetting(value)
		s.fieldColumn = column
	}
	entry := secret{yamlScalar(s.text, line.end-len(value), len(value)), isPublicField(s.field) || inBlock && !random(value)}
	switch {
	case entry.empty():
	case s.section == "stringData":
		s.found = append(s.found, entry)
	default:
		s.innermost().data = append(s.innermost().data, entry)
	}
}

func (s *manifestScanner) innermost() *manifest { return &s.open[len(s.open)-1] }

// closeFrom ends the section, and the manifests that start at column or further right.
func (s *manifestScanner) closeFrom(column int) {
	s.section = ""
	for len(s.open) > 0 && s.innermost().column >= column {
		s.found = append(s.found, s.innermost().secrets(s.text)...)
		s.open = s.open[:len(s.open)-1]
	}
}

// mayHoldSecretData is a quick test that rules out most texts.
func mayHoldSecretData(text string) bool {
	return containsOneOf(text, "stringData data:\n data:\r") || strings.Contains(text, `"data": {`) ||
		strings.Contains(text, "Secret") && strings.Contains(text, "kind")
}

// secrets returns a Secret's data. Where an excerpt lacks the kind, it returns the values that are text in base64.
func (m manifest) secrets(text string) (found []secret) {
	for _, value := range m.data {
		if m.kind == "Secret" || m.kind == "" && decodeText(value.in(text)) != "" {
			found = append(found, value)
		}
	}
	return found
}

// yamlScalar narrows a value to its own text. It is empty for a template, or for the start of a block.
func yamlScalar(text string, start, length int) span {
	value := strings.TrimSuffix(withoutComment(text[start:start+length]), ",")
	if len(value) >= 2 && startsWithAny(value, quotes) && value[len(value)-1] == value[0] {
		start, value = start+1, value[1:len(value)-1]
	}
	if consistsOf(value, "|>+-{}[]") || containsOneOf(value, "{{ ${ $( ENC[") || isTemplate(value) || strings.HasPrefix(value, "-----") {
		return span{}
	}
	return span{start, start + len(value)}
}

// inlineSecretData finds the data of a Secret that is written on one line, as kubectl's annotations have it.
func inlineSecretData(text string, line span) (found []secret) {
	if !containsOneOf(line.in(text), `"kind":"Secret" \"kind\":\"Secret\" stringData`) && !strings.Contains(line.in(text), `"kind": "Secret"`) {
		return nil
	}
	for at := line.start; ; {
		i := strings.IndexByte(text[at:line.end], '{')
		if i < 0 {
			return found
		}
		name := strings.TrimRight(text[at:at+i], `\": `)
		at += i + 1
		if !strings.HasSuffix(name, `"data`) && !strings.HasSuffix(name, "stringData") {
			continue
		}
		body, _, _ := strings.Cut(text[at:line.end], "}")
		for pair := range strings.SplitSeq(body, ",") {
			name, value, ok := strings.Cut(pair, ":")
			if !ok { // the comma was inside a value
				value = pair
			}
			value = strings.TrimLeft(value, `\"' `)
			start := at + len(pair) - len(value)
			if scalar := yamlScalar(text, start, len(strings.TrimRight(value, `\"' `))); !scalar.empty() {
				found = append(found, secret{scalar, isPublicField(name)})
			}
			at = min(at+len(pair)+1, line.end)
		}
	}
}

// encodedSecret finds a value in base64 whose text holds a secret, as in one line of a Secret's data.
func encodedSecret(text string, word span) span {
	const shortest = 16
	if word.end-word.start < shortest || !strings.HasSuffix(strings.TrimSuffix(text[:word.start], `"`), ": ") {
		return span{}
	}
	value := span{word.start, skip(text, word.start, "+/=")}
	if len(find(decodeText(value.in(text)))) == 0 {
		return span{}
	}
	return value
}

// decodeText returns the text that value encodes in base64, or "" if it encodes anything else.
func decodeText(value string) string {
	const shortest = 8
	decoded, err := base64.StdEncoding.Strict().DecodeString(value)
	if len(value) < shortest || err != nil || strings.ContainsFunc(string(decoded), func(r rune) bool { return r >= utf8.RuneSelf || !unicode.IsPrint(r) && !unicode.IsSpace(r) }) {
		return ""
	}
	return string(decoded)
}
