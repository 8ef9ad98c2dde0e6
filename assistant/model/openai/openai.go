// Package openai speaks the Chat Completions format. It is the only owner of OpenAI's SDK.
package openai

import (
	"context"
	"encoding/json"
	"net/http"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"aiserve/assistant/model"
)

// Chat is one model on an OpenAI-compatible server.
type Chat struct {
	model.Server
	Model            string
	CompletionTokens bool // the output limit is max_completion_tokens, which only some servers know
}

// Stream implements model.Model.
func (c Chat) Stream(ctx context.Context, request model.Request, receive func(model.Delta)) (model.Reply, error) {
	ctx, watchdog, release := model.Watch(ctx, c.Silence)
	defer release()
	reply := reply{receive: receive}
	response, err := c.post(ctx, request)
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		err = reply.read(response, watchdog.Reading(response.Body))
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return reply.Reply, err
}

// post sends the request and returns the raw response. The SDK's own stream reports no error
// for a reply that is cut short or is not a stream at all, so the caller reads the events.
func (c Chat) post(ctx context.Context, request model.Request) (response *http.Response, err error) {
	options := []option.RequestOption{
		option.WithBaseURL(c.BaseURL + "/"), option.WithHTTPClient(c.Server), option.WithMaxRetries(0),
		option.WithJSONSet("stream", true), option.WithResponseBodyInto(&response),
	}
	// Not sdk.NewClient, which sends OPENAI_API_KEY from the environment to any server.
	service := sdk.NewChatCompletionService(options...)
	_, err = service.New(ctx, c.params(request))
	return response, err
}

func (c Chat) params(request model.Request) sdk.ChatCompletionNewParams {
	params := sdk.ChatCompletionNewParams{
		Model:         c.Model,
		StreamOptions: sdk.ChatCompletionStreamOptionsParam{IncludeUsage: sdk.Bool(true)},
	}
	for _, message := range request.Messages {
		params.Messages = append(params.Messages, messageParam(message))
	}
	for _, tool := range request.Tools {
		definition := sdk.FunctionDefinitionParam{Name: tool.Name, Description: sdk.String(tool.Description), Parameters: tool.Parameters}
		params.Tools = append(params.Tools, sdk.ChatCompletionFunctionTool(definition))
	}
	if request.Temperature != nil {
		params.Temperature = sdk.Float(*request.Temperature)
	}
	if limit := int64(request.MaxTokens); limit > 0 && c.CompletionTokens {
		params.MaxCompletionTokens = sdk.Int(limit)
	} else if limit > 0 {
		params.MaxTokens = sdk.Int(limit)
	}
	return params
}

func messageParam(message model.Message) sdk.ChatCompletionMessageParamUnion {
	switch message.Role {
	case model.System:
		return sdk.SystemMessage(message.Text)
	case model.Assistant:
		return assistantParam(message)
	case model.ToolResult:
		return sdk.ToolMessage(message.Text, message.CallID)
	default:
		return sdk.UserMessage(message.Text)
	}
}

func assistantParam(message model.Message) sdk.ChatCompletionMessageParamUnion {
	param := sdk.AssistantMessage(message.Text)
	if message.Opaque == wantsReasoning {
		param.OfAssistant.SetExtraFields(map[string]any{"reasoning_content": message.Reasoning})
	}
	for _, call := range message.Calls {
		made := &sdk.ChatCompletionMessageFunctionToolCallParam{ID: call.ID}
		if made.Function.Name, made.Function.Arguments = call.Name, call.Arguments; !json.Valid([]byte(call.Arguments)) {
			made.Function.Arguments = "{}" // servers parse the history too
		}
		if call.Extra != "" {
			made.SetExtraFields(map[string]any{"extra_content": json.RawMessage(call.Extra)})
		}
		param.OfAssistant.ToolCalls = append(param.OfAssistant.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{OfFunction: made})
	}
	return param
}
