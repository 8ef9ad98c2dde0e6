package model

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

const (
	hermesOpen, hermesClose     = "<tool_call>", "</tool_call>"
	functionOpen, functionClose = "<function=", "</function>"
)

var (
	// callTags are what a model writes before a call: Hermes, Qwen, Mistral, Llama and gpt-oss.
	callTags = []string{hermesOpen, functionOpen, "[TOOL_CALLS]", "<|python_tag|>", messageStart, channelStart}
	// callSeparators may stand around calls. Models often leave one of a pair out.
	callSeparators = []string{hermesOpen, hermesClose, functionClose, "[TOOL_CALLS]", "<|python_tag|>", "<|call|>", "<|eom_id|>", "<|im_end|>", ";"}

	// namedHeader matches the forms that give a tool's name first and then its arguments as JSON: gpt-oss, Mistral and Llama.
	namedHeader = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:<\|(?:start|channel)\|>[^{]{0,80}?to=(?:functions\.)?([\w.-]+)[^{]{0,80}?<\|message\|>|([\w.-]+)\[ARGS\]|<function=([\w.-]+)>)\s*`)
	})
	parameter = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?s)\s*<parameter=([^<>\s]+)>(?:\r?\n)?(.*?)(?:\r?\n)?</parameter>(\s*(?:<parameter=|</function>|</tool_call>|$))`)
	})
	nameField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\{\s*["']name["']\s*:\s*["']([\w.-]+)["']`) })
)

// parseCalls reads a text that consists of calls alone. For any other text it returns none.
func parseCalls(text string, tools []Tool) (calls []Call) {
	inHermesTags := false
	for len(calls) <= maxCalls {
		if text = strings.TrimSpace(text); text == "" {
			return calls
		}
		if rest, found := cutAnyPrefix(text, callSeparators...); found {
			text, inHermesTags = rest, strings.HasPrefix(text, hermesOpen)
			continue
		}
		next, rest := cutCalls(text, tools)
		if next == nil && inHermesTags {
			next, rest = cutBrokenCall(text)
		}
		if next == nil {
			return nil
		}
		calls, text = append(calls, next...), rest
	}
	return nil
}

// cutCalls reads the call, or the list of calls, at the start of text.
func cutCalls(text string, tools []Tool) (calls []Call, rest string) {
	header := namedHeader().FindStringSubmatch(text)
	if header == nil {
		value, rest := cutJSON(text)
		return jsonCalls(value), rest
	}
	call, body := Call{Name: strings.Join(header[1:], "")}, text[len(header[0]):]
	if value, rest := cutJSON(body); value.IsObject() {
		call.Arguments = value.Raw
		return []Call{call}, rest
	}
	if !strings.HasPrefix(text, functionOpen) {
		return nil, ""
	}
	call.Arguments, rest = cutParameters(body, parametersOf(tools, call.Name))
	return []Call{call}, rest
}

// cutJSON reads the JSON value at the start of text, if there is one.
func cutJSON(text string) (value gjson.Result, rest string) {
	decoder := json.NewDecoder(strings.NewReader(text))
	var raw json.RawMessage
	if decoder.Decode(&raw) != nil {
		return value, text
	}
	return gjson.ParseBytes(raw), text[decoder.InputOffset():]
}

// jsonCalls reads an object with a name and arguments, or a list of those. An object with any other field is data.
func jsonCalls(value gjson.Result) (calls []Call) {
	for _, item := range value.Array() {
		if wrapped := item.Get("function"); wrapped.IsObject() {
			item = wrapped
		}
		name, arguments := item.Get("name").Str, cmp.Or(item.Get("arguments").String(), item.Get("parameters").String())
		for field := range item.Map() {
			if !slices.Contains([]string{"name", "arguments", "parameters", "id", "type"}, field) {
				return nil
			}
		}
		if name == "" || !item.Get("arguments").Exists() && !item.Get("parameters").Exists() {
			return nil
		}
		calls = append(calls, Call{Name: name, Arguments: arguments})
	}
	return calls
}

// cutBrokenCall reads a call in Hermes tags whose JSON is wrong. Its arguments are not guessed: the
// tool refuses them, so the model learns of its mistake.
func cutBrokenCall(text string) (calls []Call, rest string) {
	body, rest, _ := strings.Cut(text, hermesClose)
	name := nameField().FindStringSubmatch(body)
	if name == nil {
		return nil, ""
	}
	if value, after := cutJSON(body); value.Exists() && strings.Trim(after, "} \r\n") != "" { // prose follows
		return nil, ""
	}
	return []Call{{Name: name[1], Arguments: strings.Trim(body[len(name[0]):], ", \r\n}")}}, rest
}

// cutParameters reads Qwen's parameters as a JSON object. They have no types, so those come from the tool's schema.
func cutParameters(text string, schemas map[string]gjson.Result) (arguments, rest string) {
	values := map[string]any{}
	for {
		match := parameter().FindStringSubmatch(text)
		if match == nil {
			return string(Encode(values)), text
		}
		values[match[1]], text = typedValue(match[2], schemas[match[1]]), text[len(match[0])-len(match[3]):]
	}
}

func typedValue(text string, schema gjson.Result) any {
	kind := schema.Get("type").Raw
	if strings.Contains(kind, "string") || kind == "" && !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return text
	}
	if strings.Contains(kind, "boolean") {
		text = strings.ToLower(text) // Qwen writes Python's True and False.
	}
	if json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return text
}

func parametersOf(tools []Tool, name string) map[string]gjson.Result {
	for _, tool := range tools {
		if tool.Name == name {
			return gjson.GetBytes(Encode(tool.Schema()), "properties").Map()
		}
	}
	return nil
}
