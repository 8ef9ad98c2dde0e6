package prompt

import (
	"cmp"
	"slices"
	"strings"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/marker"
)

// Past is what a request is made from.
type Past struct {
	System  string
	Summary string // of the turns before these
	Turns   []history.Turn
}

// Tokens estimates its size, without the results of tools, which Fit can drop.
func (p Past) Tokens() int {
	total := tokens.OfMessages([]model.Message{{Text: p.System}, {Text: p.Summary}})
	for _, turn := range p.Turns {
		total += cost(turn)
	}
	return total
}

// Messages renders it for an endpoint. Whatever became of the turns, no role follows itself, no message
// is empty and every call has its result. An earlier image goes along only if some model has taken
// it and this model takes images, so that a refusal is never repeated.
func (p Past) Messages(endpoint string, noImages bool) []model.Message {
	b := builder{messages: []model.Message{{Role: model.System, Text: p.System}}}
	if p.Summary != "" { // a model wrote it from files and results, so it is no part of the system prompt
		b.aside = "(A summary of our earlier turns:\n\n" + p.Summary + ")\n\n"
	}
	for i, turn := range p.Turns {
		images := turn.Question.Images
		if len(images) > 0 && i < len(p.Turns)-1 && (noImages || turn.Answer().Text == "") {
			b.aside, images = b.aside+"(An image was here, which you cannot see.)\n\n", nil
		}
		progress, steps := turn.Condensed()
		context, _ := turn.Context()
		b.user(context + turn.Question.Text + progress)
		b.messages[len(b.messages)-1].Images = images
		for j, step := range steps {
			switch step := step.(type) {
			case *history.Answer:
				b.answer(step, steps[j:], step.Endpoint == endpoint)
				b.resultImages(step, steps[j:], noImages)
			case *history.Feedback:
				b.user(step.Text)
			case *history.Note:
				b.aside += step.Text + "\n\n"
			}
		}
	}
	return b.messages
}

type builder struct {
	messages []model.Message
	aside    string // opens the next user message, since a model imitates what it finds in its own
}

var endings = map[model.Finish]string{
	model.Length:      "(Your last reply was cut off at the output limit, so it is incomplete.)\n\n",
	model.Cancelled:   "(I cancelled your last reply, so it is incomplete.)\n\n",
	model.Interrupted: "(Your last reply was interrupted by an error, so it is incomplete.)\n\n",
}

const missingResult = "There is no result: the turn ended first. The call may or may not have taken effect."

func (b *builder) user(text string) {
	if b.messages[len(b.messages)-1].Role == model.User {
		b.messages = append(b.messages, model.NoReply())
	}
	b.messages, b.aside = append(b.messages, model.Message{Role: model.User, Text: b.aside + text}), ""
}

func (b *builder) answer(answer *history.Answer, later []history.Entry, sameModel bool) {
	b.aside += endings[cmp.Or(answer.Finish, model.Interrupted)]
	if strings.TrimSpace(answer.Text) == "" && len(answer.Calls) == 0 {
		return
	}
	message := model.Message{Role: model.Assistant, Text: answer.Text, Calls: slices.Clone(answer.Calls)}
	if sameModel {
		message.Reasoning, message.Opaque = answer.Reasoning, answer.Opaque
	}
	b.messages = append(b.messages, message)
	for i, call := range message.Calls {
		if !sameModel {
			message.Calls[i].Extra = ""
		}
		b.messages = append(b.messages, model.Message{Role: model.ToolResult, CallID: call.ID, Text: resultOf(call, later).Text})
	}
}

// resultImages sends the images that an answer's calls have read. Only a user's message can hold images in every wire format.
func (b *builder) resultImages(answer *history.Answer, later []history.Entry, noImages bool) {
	var images []model.Image
	for _, call := range answer.Calls {
		images = append(images, resultOf(call, later).Images...)
	}
	if len(images) > 0 && noImages {
		b.user(marker.NotShown("you cannot see images, so go on without this one"))
	} else if len(images) > 0 {
		b.user("(This is the image that you have read. Go on.)")
		b.messages[len(b.messages)-1].Images = images
	}
}

func resultOf(call model.Call, steps []history.Entry) *history.Result {
	for _, step := range steps {
		if result, ok := step.(*history.Result); ok && result.CallID == call.ID {
			return result
		}
	}
	return &history.Result{Header: history.Header{Text: missingResult}}
}

// WithoutTools rewrites calls and their results as text, for a model that has no tools.
func WithoutTools(messages []model.Message) (plain []model.Message) {
	for _, message := range messages {
		for _, call := range message.Calls {
			message.Text += "\n(I used " + call.Name + " with " + call.Arguments + ")"
		}
		if message.Role == model.ToolResult {
			if message.Role = model.User; plain[len(plain)-1].Role != model.User {
				message.Text = "The results:\n\n" + message.Text
			}
		}
		plain = model.AppendJoined(plain, model.Message{Role: message.Role, Text: message.Text, Images: message.Images}, "\n\n")
	}
	return plain
}
