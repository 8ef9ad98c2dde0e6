// Package anthropic speaks the Messages format. It is the only owner of Anthropic's SDK.
package anthropic

import (
	"context"
	"net/http"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider/preset"
)

// Messages is one model on a server of the Messages API.
type Messages struct {
	model.Server
	Model string
	Facts preset.Facts
}

// Stream implements model.Model.
func (m Messages) Stream(ctx context.Context, request model.Request, receive func(model.Delta)) (model.Reply, error) {
	// Not sdk.NewClient, which looks for credentials in the environment and on the disk.
	client := sdk.Client{Options: []option.RequestOption{
		option.WithBaseURL(m.BaseURL + "/"), option.WithHTTPClient(m.Server), option.WithMaxRetries(0),
	}}
	body, digest := m.body(request)
	var blocks blocks
	reply, err := m.Server.Stream(ctx, func(ctx context.Context) (response *http.Response, err error) {
		err = client.Post(ctx, "messages", model.Encode(body), &response)
		return response, err
	}, model.StreamFormat{Framing: model.ServerSentEvents, Read: blocks.read}, receive)
	if reply.Finish == model.Stop {
		reply.Opaque = blocks.opaque(digest)
	}
	return reply, err
}
