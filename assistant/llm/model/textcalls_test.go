package model

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

// writer is a model that writes a text in pieces of one size, through an Assembly as a wire format does.
type writer struct {
	text   string
	piece  int
	finish string
}

func (w writer) Stream(_ context.Context, _ Request, receive func(Delta)) (Reply, error) {
	a := &Assembly{receive: receive}
	for piece := range slices.Chunk([]byte(w.text), w.piece) {
		a.AddText(string(piece))
	}
	a.flush()
	a.SetFinish(w.finish, "")
	return a.reply()
}

// reading is what a turn makes of a reply.
type reading struct {
	text, reasoning, calls string
	unread                 bool
}

func read(w writer, request Request, expected *atomic.Bool) (got reading) {
	reply, _ := TextCalls{UnopenedThinking{w, expected}}.Stream(context.Background(), request, func(delta Delta) {
		if delta.WasReasoning {
			got.text, got.reasoning = "", got.reasoning+got.text
		}
		got.text, got.reasoning = got.text+delta.Text, got.reasoning+delta.Reasoning
	})
	for _, call := range reply.Calls {
		got.calls += call.Name + " " + call.Arguments + ";"
	}
	got.unread = reply.UnreadCall != NoUnreadCall
	return got
}

var withTools = Request{Tools: []Tool{{Name: "read_file"}, {Name: "create", Parameters: map[string]any{"properties": map[string]any{
	"content": map[string]any{"type": "string"}, "line": map[string]any{"type": "integer"}, "force": map[string]any{"type": "boolean"}, "tags": map[string]any{"type": "array"},
}}}}}

const (
	jsonCall   = `{"name": "read_file", "arguments": {"path":"a"}}`
	hermesCall = "<tool_call>\n" + jsonCall + "\n</tool_call>"
	readsA     = `read_file {"path":"a"};`
)

var replies = map[string]struct {
	written string
	want    reading
}{
	"Hermes":                    {hermesCall, reading{calls: readsA}},
	"two, after words":          {"I will look.\n" + hermesCall + "\n" + hermesCall + "\n", reading{text: "I will look.\n", calls: readsA + readsA}},
	"no closing tag":            {"<tool_call>" + jsonCall, reading{calls: readsA}},
	"after a code block":        {"```\nx\n```\n" + hermesCall, reading{text: "```\nx\n```\n", calls: readsA}},
	"an unknown tool":           {`<tool_call>{"name":"cat","arguments":{}}</tool_call>`, reading{calls: "cat {};"}},
	"no arguments":              {`<tool_call>{"name":"read_file"}</tool_call>`, reading{calls: "read_file {};"}},
	"broken JSON":               {`<tool_call>{"name":"create","arguments":{"content":"a"b"}}</tool_call>`, reading{calls: `create {"content":"a"b"}};`}},
	"a missing brace":           {"<tool_call>" + jsonCall[:len(jsonCall)-1] + "</tool_call>", reading{calls: readsA}},
	"half the arguments":        {`<tool_call>{"name":"create","arguments":{"content":"a"</tool_call>`, reading{calls: `create {"content":"a";`}},
	"arguments beside the name": {`<tool_call>{"name":"read_file","path":"a"}</tool_call>`, reading{calls: readsA}},
	"a tag in an argument":      {`<tool_call>{"name":"create","arguments":{"content":"</tool_call>"}}</tool_call>`, reading{calls: `create {"content":"</tool_call>"};`}},
	"bare JSON":                 {"\n" + jsonCall, reading{calls: readsA}},
	"a list":                    {"[" + jsonCall + "," + jsonCall + "]", reading{calls: readsA + readsA}},
	"OpenAI's shape":            {`{"type":"function","function":{"name":"read_file","arguments":"{\"path\":\"a\"}"}}`, reading{calls: readsA}},
	"one code block":            {"```json\r\n" + jsonCall + "\r\n```\r\n", reading{calls: readsA}},
	"tags in one code block":    {"```xml\n" + hermesCall + "\n```", reading{calls: readsA}},
	"Llama":                     {`<|python_tag|>{"name":"read_file","parameters":{"path":"a"}}`, reading{calls: readsA}},
	"Mistral":                   {`[TOOL_CALLS]read_file[ARGS]{"path":"a"}`, reading{calls: readsA}},
	"Qwen, with no opening":     {"Look.\n\n<function=read_file>\r\n<parameter=path>\r\na\r\n</parameter>\r\n</function>\n</tool_call>", reading{text: "Look.\n\n", calls: readsA}},
	"Qwen's types": {
		"<tool_call>\n<function=create>\n<parameter=content>\n  1</parameter>x\n\n</parameter>\n<parameter=line>\n3\n</parameter>\n<parameter=force>True</parameter><parameter=tags>[1]</parameter></function></tool_call>",
		reading{calls: `create {"content":"  1</parameter>x\n","force":true,"line":3,"tags":[1]};`},
	},
	"Kimi":                 {`<|tool_calls_section_begin|><|tool_call_begin|>functions.read_file:0<|tool_call_argument_begin|>{"path":"a"}<|tool_call_end|><|tool_calls_section_end|>`, reading{calls: readsA}},
	"DeepSeek V3":          {"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>read_file\n```json\n{\"path\":\"a\"}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>", reading{calls: readsA}},
	"DeepSeek V3.1":        {`<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read_file<｜tool▁sep｜>{"path":"a"}<｜tool▁call▁end｜><｜tool▁calls▁end｜><｜end▁of▁sentence｜>`, reading{calls: readsA}},
	"DeepSeek V3.2":        {`<｜DSML｜function_calls><｜DSML｜invoke name="read_file"><｜DSML｜parameter name="path" string="true">a</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜function_calls>`, reading{calls: readsA}},
	"MiniMax":              {"<minimax:tool_call>\n<invoke name=\"create\">\n<parameter name=\"content\">1</parameter>\n<parameter name=\"line\">3</parameter>\n</invoke>\n</minimax:tool_call>", reading{calls: `create {"content":"1","line":3};`}},
	"GLM":                  {"<tool_call>create\n<arg_key>content</arg_key>\n<arg_value>1</arg_value>\n<arg_key>line</arg_key><arg_value>3</arg_value>\n</tool_call>", reading{calls: `create {"content":"1","line":3};`}},
	"Granite":              {"<|tool_call|>[" + jsonCall + "]", reading{calls: readsA}},
	"Gemma 3":              {"```tool_code\nread_file(path=\"a\")\n```", reading{calls: readsA}},
	"Gemma 4":              {`<|tool_call>call:create{content:<|"|>a, "b"\n}<|"|>,line:3}<tool_call|>`, reading{calls: `create {"content":"a, \"b\"\\n}","line":3};`}},
	"Python":               {`[read_file(path="a"), create(content='it\'s é\n)', force=True, tags=[1, {"a": None},],)]`, reading{calls: readsA + `create {"content":"it's é\n)","force":true,"tags":[1,{"a":null}]};`}},
	"Mistral's reasoning":  {"[THINK]a[0]\n```\ndraft\n```[/THINK]No.", reading{reasoning: "a[0]\n```\ndraft\n```", text: "No."}},
	"Gemma's reasoning":    {"<|channel>thought\nHm.<channel|>No.", reading{reasoning: "\nHm.", text: "No."}},
	"Mistral's, unopened":  {"Hm.[/THINK]No.", reading{reasoning: "Hm.", text: "No."}},
	"only a reasoned call": {"<think>" + hermesCall + "</think>", reading{reasoning: hermesCall, unread: true}},
	"gpt-oss calls": {
		`<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>commentary to=functions.read_file <|constrain|>json<|message|>{"path":"a"}<|call|>`,
		reading{reasoning: "Hm.", calls: readsA},
	},
	"gpt-oss answers":     {"<|channel|>analysis<|message|>a < b<|end|><|start|>assistant<|channel|>final<|message|>Yes.<|return|>", reading{reasoning: "a < b", text: "Yes."}},
	"gpt-oss, half read":  {"<|channel|>analysis<|message|>Hm.<|end|>Yes.", reading{reasoning: "Hm.", text: "Yes."}},
	"a call in reasoning": {"<think>\n" + hermesCall + "</think>No.", reading{reasoning: "\n" + hermesCall, text: "No."}},

	"unopened reasoning":          {"Hm.\n```\ndraft\n```\n</think>\n\nYes.", reading{reasoning: "Hm.\n```\ndraft\n```\n", text: "Yes."}},
	"unopened, on one line":       {"Use `a`</think>Yes.", reading{reasoning: "Use `a`", text: "Yes."}},
	"unopened, with a draft call": {hermesCall + "\n</think>\nNo.", reading{reasoning: hermesCall + "\n", text: "No."}},
	"unopened, and then a call":   {"Hm.\n</think>\n" + jsonCall, reading{reasoning: "Hm.\n", calls: readsA}},
}

// These stay as they are. The value says whether the user is told of a call that was not made.
var explanations = map[string]bool{
	"It looks like this:\n```\n" + hermesCall + "\n```":                true,
	"It looks like this:\n```json\n" + jsonCall + "\n```":              true,
	"Send this:\n" + jsonCall:                                          true,
	"Write `<tool_call>" + jsonCall + "</tool_call>`":                  true,
	"For example: <tool_call>" + jsonCall:                              true,
	"> <tool_call>" + jsonCall:                                         true,
	"Indented:\n\n    <tool_call>" + jsonCall:                          true,
	hermesCall + "\nThat is what a call looks like.":                   true,
	"<tool_call>" + jsonCall + " starts a call.":                       true,
	jsonCall + "\n\nThat reads a file.":                                true,
	"<function=create>\n<parameter=content>\nhalf a fi":                true,
	"<tool_call>read_file a</tool_call>":                               true,
	`def"}}</tool_call>`:                                               true,
	`[read_file(path=name)]`:                                           true,
	`[create(line=1 2)]`:                                               true,
	`[create(content="\d")]`:                                           true,
	"Call it so: [read_file(path='a')]":                                true,
	`[shop(path="a")]`:                                                 false,
	"```python\nread_file(path='a')\n```":                              false,
	"```\nread_file(path='a')\n```":                                    false,
	"Mistral writes [THINK] and [/THINK].":                             false,
	`{"name": "shop", "arguments": {}}`:                                false,
	`{"name": "read_file", "version": "1.0"}`:                          false,
	`{"name": "read_file", "description": "Reads.", "parameters": {}}`: false,
	"Strip </think> from replies":                                      false,
	"```jinja\n</think>\n```\nand `</think>`":                          false,
	"A pair:\n<think>\nhm\n</think>\nends here.":                       false,
	"[a link](x) and a < b <":                                          false,
}

func TestCallsAndReasoningThatArriveAsText(t *testing.T) {
	for name, test := range replies {
		t.Run(name, func(t *testing.T) {
			for _, piece := range []int{1, 7, 4000} {
				Equal(t, read(writer{test.written, piece, "stop"}, withTools, new(atomic.Bool)), test.want)
			}
		})
	}
}

func TestAnExplanationStaysText(t *testing.T) {
	for written, told := range explanations {
		t.Run(written, func(t *testing.T) {
			for _, piece := range []int{1, 7, 4000} {
				got := read(writer{written, piece, "stop"}, withTools, new(atomic.Bool))
				Equal(t, []any{got.text, got.calls, got.unread}, []any{written, "", told})
			}
		})
	}
}

func TestWhenACallIsNotRead(t *testing.T) {
	rewrite, shown := withTools, withTools
	rewrite.WantsCode, shown.Messages = true, []Message{{Role: ToolResult, Text: "notes.txt:\n<tool_call>" + jsonCall + "</tool_call>"}}
	for name, test := range map[string]struct {
		request         Request
		written, finish string
	}{
		"no tools were offered":    {Request{}, hermesCall, "stop"},
		"the reply was cut off":    {withTools, hermesCall, "length"},
		"the reply broke":          {withTools, hermesCall, "error"},
		"code was asked for":       {rewrite, "```json\n" + jsonCall + "\n```", "stop"},
		"it repeats a file's text": {shown, hermesCall, "stop"},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(writer{test.written, 5, test.finish}, test.request, new(atomic.Bool))
			Equal(t, []string{got.text, got.calls}, []string{test.written, ""})
		})
	}
}

func TestAToolThatWasFoundByASearchCanBeCalledInBareJSON(t *testing.T) {
	request := Request{Tools: []Tool{{Name: "find"}}, Unlisted: withTools.Tools}
	Equal(t, read(writer{jsonCall, 5, "stop"}, request, new(atomic.Bool)), reading{calls: readsA})
}

func TestOrdinaryTextIsNotHeldBack(t *testing.T) {
	for _, text := range []string{"H", "```go\nx", "[a", "Hi.\n```json\n{", `{"rows": [` + strings.Repeat("1, ", 60)} {
		var shown string
		(&callFilter{request: withTools, tools: withTools.Tools, receive: func(delta Delta) { shown += delta.Text }}).add(Delta{Text: text})
		Equal(t, shown, text)
	}
}

func TestUnopenedReasoningIsExpectedOnceItHasBeenSeen(t *testing.T) {
	var expected atomic.Bool
	shown := func(written string) (text string) {
		_, err := UnopenedThinking{writer{written, 3, "stop"}, &expected}.Stream(t.Context(), Request{}, func(delta Delta) { text += delta.Text })
		OK(t, err)
		return text
	}
	Equal(t, shown("Hm.</think>One."), "Hm.One.")
	Equal(t, shown("Hm.</think>Two."), "Two.")
	Equal(t, shown("Three, with no reasoning <"), "Three, with no reasoning <")
	Equal(t, expected.Load(), false)
}

func FuzzTextCalls(f *testing.F) {
	for _, test := range replies {
		f.Add(test.written, uint8(3))
	}
	for written := range explanations {
		f.Add(written, uint8(1))
	}
	f.Fuzz(func(t *testing.T, written string, piece uint8) {
		var shown string
		plain := passThrough{written, int(piece) + 1}
		reply, _ := TextCalls{plain}.Stream(t.Context(), withTools, func(delta Delta) { shown += delta.Text })
		if !strings.HasPrefix(written, shown) || (shown == written) != (len(reply.Calls) == 0) || len(reply.Calls) > maxCalls {
			t.Fatalf("%q was shown, with the calls %v", shown, reply.Calls)
		}
		for _, call := range reply.Calls {
			if call.ID == "" || call.Name == "" || !json.Valid(call.Object()) {
				t.Fatalf("the call is %+v", call)
			}
		}
		whole := read(writer{written, len(written) + 1, "stop"}, withTools, new(atomic.Bool))
		inPieces := read(writer{written, plain.piece, "stop"}, withTools, new(atomic.Bool))
		Equal(t, inPieces.calls, whole.calls)
	})
}

// passThrough is a model whose text arrives untouched.
type passThrough struct {
	text  string
	piece int
}

func (p passThrough) Stream(_ context.Context, _ Request, receive func(Delta)) (Reply, error) {
	for piece := range slices.Chunk([]byte(p.text), p.piece) {
		receive(Delta{Text: string(piece)})
	}
	return Reply{Finish: Stop}, nil
}
