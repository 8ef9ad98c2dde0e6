package redact

import (
	"encoding/base64"
	"strings"
	"unicode"
	"unicode/utf8"
)

// manifest is a mapping of a YAML or JSON text that may turn out to be a Kubernetes Secret.
// The text is read by its indentation, because a diff, an excerpt or a template does not parse.
type manifest struct {
	column int
	kind   string
	data   []secret // the values under "data"; the kind may come after them
}

// kubernetesSecrets finds the values under a Secret's data and stringData, whatever their names.
func kubernetesSecrets(text string) (found []secret) {
	if !mayHoldSecretData(text) {
		return nil
	}
	var open []manifest
	closeFrom := func(column int) {
		for len(open) > 0 && open[len(open)-1].column >= column {
			found, open = append(found, open[len(open)-1].secrets(text)...), open[:len(open)-1]
		}
	}
	section, fieldColumn, field, next := "", 0, "", 0
	for line := range strings.Lines(text) {
		start, margin := next+contentStart(line), marginEnd(line)
		column, body := contentStart(line)-margin, content(line)
		next += len(line)
		if isFence(line) || body == "" && strings.Contains(line, "---") {
			closeFrom(0)
			section = ""
		}
		if body == "" || body[0] == '#' || strings.HasPrefix(body, "{{") || strings.HasPrefix(body, "[line ") {
			continue
		}
		name, value, isField := cutSetting(body)
		if section != "" && column > open[len(open)-1].column {
			if fieldColumn == 0 || column <= fieldColumn {
				fieldColumn, field = column, name
			} else {
				value = body // a line of a block scalar
			}
			if scalar := yamlScalar(text, start+len(body)-len(value), len(value)); !scalar.empty() {
				entry := secret{scalar, isPublicField(field) || column > fieldColumn && !random(value)}
				if section == "stringData" {
					found = append(found, entry)
				} else {
					open[len(open)-1].data = append(open[len(open)-1].data, entry)
				}
			}
			continue
		}
		section = ""
		found = append(found, inlineSecretData(text, span{start, start + len(body)})...)
		if closeFrom(column + 1); strings.HasSuffix(line[:contentStart(line)], "- ") && len(open) > 0 && strings.HasPrefix(body, "apiVersion") {
			closeFrom(column) // the next item of a list
		}
		if !isField {
			continue
		}
		if len(open) == 0 || open[len(open)-1].column < column {
			open = append(open, manifest{column: column})
		}
		if value = strings.Trim(withoutComment(value), quotes+","); name == "kind" {
			open[len(open)-1].kind = value
		} else if (name == "data" || name == "stringData") && (value == "" || value[0] == '#' || value == "{" && body[0] == '"') {
			section, fieldColumn = name, 0
		}
	}
	closeFrom(0)
	return found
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
