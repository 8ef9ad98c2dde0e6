// Package openai speaks the Chat Completions and Responses formats. It is the only owner of OpenAI's SDK.
//
// The SDK sends each request, and its types describe the request's options. Messages, tools and
// chunks do not use its types, which are several times slower: see BenchmarkSDKTypes.
package openai

import (
	"context"
	"net/http"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
)

func stream(ctx context.Context, server model.Server, path string, body any, read func(*model.Assembly, gjson.Result) error, receive func(model.Delta)) (model.Reply, error) {
	// Not sdk.NewClient, which sends OPENAI_API_KEY from the environment to any server.
	client := sdk.Client{Options: []option.RequestOption{
		option.WithBaseURL(server.BaseURL + "/"), option.WithHTTPClient(server), option.WithMaxRetries(0),
	}}
	return server.Stream(ctx, func(ctx context.Context) (response *http.Response, err error) {
		err = client.Post(ctx, path, model.Encode(body), &response)
		return response, err
	}, model.StreamFormat{Framing: model.ServerSentEvents, Read: read}, receive)
}
