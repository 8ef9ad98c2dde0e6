package anthropic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"aiserve/assistant/llm/model"
)

// The API requires an output limit. These apply when the user has set none.
const (
	defaultMaxTokens  = 32000
	fallbackMaxTokens = 16384 // for a model that is not in the catalogue
)

// minThinkingBudget is the smallest thinking budget that the API accepts.
const minThinkingBudget = 1024

type body struct {
	Model       string            `json:"model"`
	Stream      bool              `json:"stream"`
	MaxTokens   int               `json:"max_tokens"`
	Temperature *float64          `json:"temperature,omitzero"`
	Thinking    thinking          `json:"thinking,omitzero"`
	Output      map[string]string `json:"output_config,omitzero"`
	Tools       []tool            `json:"tools,omitzero"`
	System      []any             `json:"system,omitzero"`
	Messages    []message         `json:"messages"`
}

type thinking struct {
	Type    string `json:"type"`
	Budget  int    `json:"budget_tokens,omitzero"`
	Display string `json:"display,omitzero"`
}

type tool struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Schema      map[string]any `json:"input_schema"`
}

type message struct {
	Role    model.Role `json:"role"`
	Content []any      `json:"content"` // each a *block, or thinking as it came
}

type block struct {
	Type         string            `json:"type"`
	Text         string            `json:"text,omitzero"`
	Source       *source           `json:"source,omitzero"`
	ID           string            `json:"id,omitzero"`
	Name         string            `json:"name,omitzero"`
	Input        json.RawMessage   `json:"input,omitzero"`
	CallID       string            `json:"tool_use_id,omitzero"`
	Content      string            `json:"content,omitzero"`
	CacheControl map[string]string `json:"cache_control,omitzero"`
}

type source struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// body builds a request, and returns a digest of the conversation. A thinking block's signature is
// valid only after exactly the messages that preceded it. So a block is sent back only if its digest
// still matches, which it does not after a compaction or a change of the system prompt.
func (m Messages) body(request model.Request) (b body, digest string) {
	b = body{Model: m.Model, Stream: true, MaxTokens: cmp.Or(request.MaxTokens, min(m.Facts.Output, defaultMaxTokens), fallbackMaxTokens)}
	for _, each := range request.Tools {
		b.Tools = append(b.Tools, tool{each.Name, each.Description, each.Schema()})
	}
	sum := crc32.NewIEEE()
	sum.Write(model.Encode(b.Tools))
	currentDigest := func() string { return fmt.Sprintf("%08x", sum.Sum32()) }
	for _, each := range (model.IDRule{MaxLength: 64, Punctuation: "_-"}).Apply(request.Messages) {
		order := ""
		if rest, fits := strings.CutPrefix(each.Opaque, currentDigest()); fits {
			order = rest
		}
		b.add(each, order)
		_, _ = fmt.Fprintln(sum, each.Role, len(order), len(each.Images), each.Text)
		for _, call := range each.Calls {
			_, _ = fmt.Fprintln(sum, call.ID, call.Arguments)
		}
	}
	m.setThinking(&b, request.Effort)
	if request.Temperature != nil && (b.Thinking.Type == "" || b.Thinking.Type == "disabled") {
		b.Temperature = new(min(*request.Temperature, 1))
	}
	if request.Continues() {
		b.markForCache()
	}
	return b, currentDigest()
}

// add leaves out empty text, which is refused, and puts the results of parallel calls into one message.
func (b *body) add(each model.Message, order string) {
	role, content := model.User, []any{}
	switch each.Role {
	case model.Assistant:
		role = model.Assistant
		for _, part := range each.Parts(order) {
			switch part.Kind {
			case model.ReasoningPart:
				content = append(content, part.Item)
			case model.TextPart:
				content = append(content, &block{Type: "text", Text: each.Text})
			case model.CallPart:
				content = append(content, &block{Type: "tool_use", ID: part.Call.ID, Name: part.Call.Name, Input: part.Call.Object()})
			}
		}
	case model.ToolResult:
		content = append(content, &block{Type: "tool_result", CallID: each.CallID, Content: each.Text})
	default:
		for _, image := range each.Images {
			content = append(content, &block{Type: "image", Source: &source{"base64", image.Type, image.Data}})
		}
		if strings.TrimSpace(each.Text) != "" {
			content = append(content, &block{Type: "text", Text: each.Text})
		}
	}
	switch last := len(b.Messages) - 1; {
	case each.Role == model.System:
		b.System = append(b.System, content...)
	case last >= 0 && b.Messages[last].Role == role:
		b.Messages[last].Content = append(b.Messages[last].Content, content...)
	case len(content) > 0:
		b.Messages = append(b.Messages, message{role, content})
	}
}

// setThinking asks older models for a number of tokens, and newer ones for an effort.
func (m Messages) setThinking(b *body, effort string) {
	switch {
	case effort == "":
	case effort == model.NoEffort && m.Facts.Toggle:
		b.Thinking.Type = "disabled"
	case m.Facts.Budget:
		budget := min(minThinkingBudget<<slices.Index(model.Efforts, effort)/2, b.MaxTokens/2)
		if budget >= minThinkingBudget && !b.inTurnWithoutThinking() {
			b.Thinking = thinking{Type: "enabled", Budget: budget}
		}
	default:
		if effort == model.NoEffort || effort == "minimal" {
			effort = "low"
		}
		b.Thinking, b.Output = thinking{Type: "adaptive", Display: "summarized"}, map[string]string{"effort": effort}
	}
}

// inTurnWithoutThinking reports whether the request continues a tool-calling turn that began with no
// thinking block, as after a change of model. The API rejects a thinking budget in such a turn.
func (b *body) inTurnWithoutThinking() (without bool) {
	for _, each := range slices.Backward(b.Messages) {
		first, plain := each.Content[0].(*block)
		if each.Role == model.Assistant {
			without = plain
		} else if first.Type != "tool_result" {
			break
		}
	}
	return without
}

// markForCache marks the end of the tools and the system prompt, the end of the request, and the end
// of the request before, which the server would not find if many blocks have been added since.
func (b *body) markForCache() {
	mark := func(content []any) {
		if len(content) > 0 {
			if last, ok := content[len(content)-1].(*block); ok {
				last.CacheControl = map[string]string{"type": "ephemeral"}
			}
		}
	}
	mark(b.System)
	for _, back := range []int{1, 3} {
		if i := len(b.Messages) - back; i >= 0 {
			mark(b.Messages[i].Content)
		}
	}
}
