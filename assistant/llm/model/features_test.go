package model

import (
	"testing"
	"time"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestOnlyAStatementThatAFeatureIsMissingCounts(t *testing.T) {
	for message, want := range map[string]string{
		"registry.ollama.ai/library/gemma3:latest does not support tools":                   "tools",
		`"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser`:      "tools",
		"tools param requires --jinja flag":                                                 "tools",
		"No endpoints found that support tool use. Try disabling \"read_file\".":            "tools",
		"tools is not supported in this model.":                                             "tools",
		"Unsupported parameter: 'tools' is not supported with this model.":                  "tools",
		"Unrecognized request argument supplied: tools":                                     "tools",
		"Function calling is not enabled for models/gemma-3-27b-it":                         "tools",
		"deepseek-reasoner does not support Function Calling":                               "tools",
		"`tool calling` is not supported with this model":                                   "tools",
		"<400> InternalError.Algo.InvalidParameter: The tool call is not supported.":        "tools",
		"image input is not supported - hint: you may need to provide the mmproj":           "images",
		"No endpoints found that support image input":                                       "images",
		"Qwen/Qwen3 is not a multimodal model":                                              "images",
		"Invalid content type. image_url is only supported by certain models.":              "images",
		"tools.3.custom.input_schema: input_schema does not support oneOf at the top level": "",
		"Invalid schema for function 'ping': object schema missing properties. In tools[2]": "",
		"Invalid 'tools': array too long. Expected an array with maximum length 128":        "",
		"Unknown parameter: 'tools[0].strict'.":                                             "",
		"Unknown parameter: 'tools.function'.":                                              "",
		"Parallel tool calls are not supported":                                             "",
		"This model does not support tool_choice":                                           "",
		"Failed to call a function. Please adjust your prompt: tool_use_failed":             "",
		"model 'toolbench' not found":                                                       "",
		"messages.0.content.1.image: image exceeds 5 MB maximum":                            "",
		"This model does not support image/gif":                                             "",
	} {
		t.Run(message, func(t *testing.T) {
			refusal := &ServerError{Status: 400, Message: message}
			Equal(t, []bool{RefusesTools(refusal), RefusesImages(refusal)}, []bool{want == "tools", want == "images"})
		})
	}
}

func TestAWaitThatIsStatedInsideAStream(t *testing.T) {
	for message, want := range map[string]time.Duration{
		"Rate limit is exceeded. Try again in 26 seconds.": 26 * time.Second,
		"Please try again in 11.054s. Visit the docs":      11054 * time.Millisecond,
		"Please try again in 120ms":                        120 * time.Millisecond,
		"Please retry after 1 minute.":                     time.Minute,
		"Please try again in 1m26.4s.":                     86400 * time.Millisecond,
		"Try again in 3 more steps":                        0,
	} {
		t.Run(message, func(t *testing.T) {
			wait, transient := isTransient(ParseError(200, `{"error":{"message":"`+message+`"}}`))
			Equal(t, []any{wait, transient}, []any{want, want > 0})
		})
	}
}
