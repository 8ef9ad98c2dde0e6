// Package anthropic speaks the Messages format. It does not link Anthropic's SDK: only its tests use
// that, to check that each request decodes as the SDK's types.
package anthropic

import (
	"context"
	"net/http"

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
	body, digest := m.body(request)
	var blocks replyReader
	reply, err := m.Server.Stream(ctx, func(ctx context.Context) (*http.Response, error) {
		return m.Send(ctx, m.BaseURL+"/messages", model.Encode(body))
	}, model.StreamFormat{Framing: model.ServerSentEvents, Read: blocks.read}, receive)
	reply.CheckLimits(reply.Usage, body.MaxTokens, m.Facts.Window)
	if reply.Finish == model.Stop {
		reply.Opaque = blocks.opaque(digest)
	}
	return reply, err
}
