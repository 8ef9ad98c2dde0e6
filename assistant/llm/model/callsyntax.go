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

const hermesOpen, hermesClose = "<tool_call>", "</tool_call>"

var (
	// callTags are what a model writes before a call: Hermes and GLM, Qwen, Mistral, Llama, gpt-oss, Granite, Gemma, Kimi, MiniMax and DeepSeek.
	callTags = []string{
		hermesOpen, "<function=", "[TOOL_CALLS]", "<|python_tag|>", messageStart, channelStart, "<|tool_call|>", "<|tool_call>",
		"<|tool_calls_section_begin|>", "<|tool_call_begin|>", "<minimax:tool_call>", "<｜tool▁call", "<｜DSML｜",
	}

	// separator matches what may stand around calls. Models often leave one of a pair out.
	separator = pattern(`^(?:</?(?:minimax:)?tool_call>|</(?:function|invoke|｜DSML｜ ?invoke)>|</?｜DSML｜ ?\w*calls>|\[TOOL_CALLS\]|<\|tool_call\|?>|<tool_call\|>` +
		`|<\|(?:python_tag|call|tool_call_begin|tool_call_end|tool_calls_section_begin|tool_calls_section_end)\|>|<｜tool▁calls?▁(?:begin|end)｜>|` + endOfTurn + `|;)`)

	// jsonHeader matches the forms that give a tool's name and then its arguments as JSON: gpt-oss, Mistral, Llama, Kimi and DeepSeek.
	jsonHeader = pattern(`^(?:<\|(?:start|channel)\|>[^{]{0,80}?to=(?:functions\.)?([\w.-]+)[^{]{0,80}?<\|message\|>|([\w.-]+)\[ARGS\]|<function=([\w.-]+)>` +
		`|(?:functions\.)?([\w.-]+):\d+\s*<\|tool_call_argument_begin\|>|function<｜tool▁sep｜>([\w.-]+)\s*` + "```json" + `|([\w.-]+)<｜tool▁sep｜>)\s*`)

	nameField      = pattern(`^\{\s*["']name["']\s*:\s*["']([\w.-]+)["']\s*,?\s*`)
	argumentsField = pattern(`^["']?(?:arguments|parameters)["']?\s*:\s*`)
	trailingEnd    = pattern(`(?:` + endOfTurn + `\s*)+$`)
)

// endOfTurn matches the tokens that end a reply, which a server with the wrong template passes on.
const endOfTurn = `(?:<\|(?:im_end|eom_id|eot_id|end|endoftext)\|>|<end_of_turn>|<｜end▁of▁sentence｜>)`

// elementForms give each argument an element of its own. A parameter's groups are its name, its value and what follows it.
var elementForms = []struct{ header, parameter func() *regexp.Regexp }{
	{ // Qwen
		pattern(`^<function=([\w.-]+)>`),
		pattern(`^(?s)\s*<parameter=([^<>\s]+)>(?:\r?\n)?(.*?)(?:\r?\n)?</parameter>(\s*(?:<parameter=|</function>|</tool_call>|$))`),
	},
	{ // MiniMax and DeepSeek
		pattern(`^<(?:｜DSML｜ ?)?invoke name="([\w.-]+)">`),
		pattern(`^(?s)\s*<(?:｜DSML｜ ?)?parameter name="([^<>"]+)"[^<>]*>(.*?)</(?:｜DSML｜ ?)?parameter>(\s*(?:</?(?:｜DSML｜ ?)?(?:parameter name=|invoke>)|$))`),
	},
	{ // GLM
		pattern(`^([\w.-]+)\s*<arg_key>`),
		pattern(`^(?s)\s*(?:<arg_key>)?([^<>\s]+)</arg_key>\s*<arg_value>(.*?)</arg_value>(\s*(?:<arg_key>|</tool_call>|$))`),
	},
}

// pattern compiles an expression when it is first used, so that it does not slow the start.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// WithoutEndOfTurn drops the tokens that end a reply, if the server has left them in its text.
func WithoutEndOfTurn(text string) string { return trailingEnd().ReplaceAllString(text, "") }

// ParseCalls reads a text that consists of calls alone. For any other text it returns none.
func ParseCalls(text string, tools []Tool) (calls []Call) {
	inHermesTags := false
	for len(calls) <= maxCalls {
		if text = strings.TrimSpace(text); text == "" {
			return calls
		}
		if found := separator().FindString(text); found != "" {
			text, inHermesTags = text[len(found):], found == hermesOpen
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
	if header := jsonHeader().FindStringSubmatch(text); header != nil {
		if value, rest := cutJSON(text[len(header[0]):]); value.IsObject() {
			return []Call{{Name: strings.Join(header[1:], ""), Arguments: value.Raw}}, strings.TrimPrefix(strings.TrimSpace(rest), "```")
		}
	}
	for _, form := range elementForms {
		if header := form.header().FindStringSubmatch(text); header != nil {
			arguments, rest := cutParameters(text[len(header[0]):], form.parameter(), parametersOf(tools, header[1]))
			return []Call{{Name: header[1], Arguments: arguments}}, rest
		}
	}
	if value, rest := cutJSON(text); value.Exists() {
		return jsonCalls(value), rest
	}
	return cutLiteralCalls(text)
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

// cutBrokenCall reads a call in Hermes tags whose JSON is wrong. If the arguments are whole, only braces around
// them are amiss. Otherwise they are not guessed: the tool refuses them, so the model learns of its mistake.
func cutBrokenCall(text string) (calls []Call, rest string) {
	body, rest, _ := strings.Cut(text, hermesClose)
	name := nameField().FindStringSubmatch(body)
	if name == nil {
		return nil, ""
	}
	onlyBraces := func(text string) bool { return strings.Trim(text, "} \r\n") == "" }
	if value, after := cutJSON(body); value.Exists() && !onlyBraces(after) { // prose follows
		return nil, ""
	}
	arguments := strings.TrimSpace(body[len(name[0]):])
	if field := argumentsField().FindString(arguments); field == "" {
		arguments = "{" + arguments // They stand beside the name, if there are any.
	} else if value, after := cutJSON(arguments[len(field):]); value.IsObject() && onlyBraces(after) {
		arguments = value.Raw
	} else {
		arguments = arguments[len(field):]
	}
	return []Call{{Name: name[1], Arguments: arguments}}, rest
}

// cutParameters reads elements as a JSON object. They have no types, so those come from the tool's schema.
func cutParameters(text string, parameter *regexp.Regexp, schemas map[string]gjson.Result) (arguments, rest string) {
	values := map[string]any{}
	for {
		match := parameter.FindStringSubmatch(text)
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
