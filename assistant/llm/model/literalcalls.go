package model

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

const gemmaQuote = `<|"|>`

var (
	// literalHeader matches up to the bracket that opens a call's arguments: name( in Python, and call:name{ for Gemma.
	literalHeader = pattern(`^(?:([\w.-]+)\(|call:([\w.-]+)\{)`)
	// literalToken matches anything but a string. Its group is the name of an argument or a key.
	literalToken = pattern(`^(?:([A-Za-z_][\w-]*)\s*[=:]|[\w.+-]+|,\s*[\])}]|[\[\]{}),:])`)

	jsonSpellings = map[string]string{"True": "true", "False": "false", "None": "null", ")": "}"}
)

// cutLiteralCalls reads one call whose arguments are named literals, or a Python list of such calls.
func cutLiteralCalls(text string) (calls []Call, rest string) {
	text, inList := strings.CutPrefix(text, "[")
	for len(calls) <= maxCalls {
		text = strings.TrimSpace(text)
		if rest, closed := strings.CutPrefix(text, "]"); closed && inList {
			return calls, rest
		}
		header := literalHeader().FindStringSubmatch(text)
		if header == nil {
			break
		}
		written, rest := cutLiteralArguments(text[len(header[0]):])
		var arguments bytes.Buffer
		if json.Compact(&arguments, []byte(written)) != nil {
			break
		}
		if calls = append(calls, Call{Name: header[1] + header[2], Arguments: arguments.String()}); !inList {
			return calls, rest
		}
		text = strings.TrimPrefix(strings.TrimSpace(rest), ",")
	}
	return nil, ""
}

// cutLiteralArguments respells arguments as JSON, up to their closing bracket. What is no literal gives invalid JSON.
func cutLiteralArguments(text string) (arguments, rest string) {
	tokens := []string{"{"}
	for depth := 1; depth > 0; {
		text = strings.TrimSpace(text)
		if value, rest, ok := cutLiteralString(text); ok {
			tokens, text = append(tokens, string(Encode(value))), rest
			continue
		}
		match := literalToken().FindStringSubmatch(text)
		if match == nil {
			return "", ""
		}
		token := match[0]
		text = text[len(token):]
		if match[1] != "" {
			token = strconv.Quote(match[1]) + ":"
		} else if token[0] == ',' {
			token = token[len(token)-1:] // JSON allows no comma before a closing bracket.
		}
		switch token {
		case "[", "{":
			depth++
		case "]", "}", ")":
			depth--
		}
		if spelling, differs := jsonSpellings[token]; differs {
			token = spelling
		}
		tokens = append(tokens, token)
	}
	return strings.Join(tokens, " "), text // The spaces keep two numbers from becoming one.
}

// cutLiteralString reads a string in Python's quotes, or in Gemma's, which have no escapes.
func cutLiteralString(text string) (value, rest string, ok bool) {
	if body, found := strings.CutPrefix(text, gemmaQuote); found {
		return strings.Cut(body, gemmaQuote)
	}
	body, found := cutAnyPrefix(text, `"""`, `'''`, `"`, `'`)
	if !found {
		return "", "", false
	}
	quote := text[:len(text)-len(body)]
	var read strings.Builder
	for body != "" && !strings.HasPrefix(body, quote) {
		switch char, _, tail, err := strconv.UnquoteChar(body, 0); {
		case strings.HasPrefix(body, `\"`) || strings.HasPrefix(body, `\'`):
			read.WriteByte(body[1])
			body = body[2:]
		case err != nil: // An escape that Python and JSON read differently is not guessed.
			return "", "", false
		default:
			read.WriteRune(char)
			body = tail
		}
	}
	rest, ok = strings.CutPrefix(body, quote)
	return read.String(), rest, ok
}
