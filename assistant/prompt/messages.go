package prompt

import (
	"cmp"
	"strings"

	"aiserve/assistant/history"
	"aiserve/assistant/model"
	"aiserve/assistant/tokens"
)

// Messages renders the system prompt, the turns and the new question. Roles alternate and no
// message is empty, whatever became of the earlier answers.
func Messages(system string, turns []history.Turn, question history.Entry) []model.Message {
	messages := []model.Message{{Role: model.System, Text: system}}
	aside := ""
	for _, turn := range turns {
		answer := turn.Answer.Text
		if strings.TrimSpace(answer) == "" {
			answer = "(no reply)"
		}
		messages = append(messages,
			model.Message{Role: model.User, Text: aside + turn.Question.Context + turn.Question.Text},
			model.Message{Role: model.Assistant, Text: answer})
		aside = asides[cmp.Or(turn.Answer.Finish, model.Interrupted)]
	}
	return append(messages, model.Message{Role: model.User, Text: aside + question.Context + question.Text})
}

// asides tell the model about its last reply. They open the next question, since a model
// imitates what it finds in its own messages.
var asides = map[model.Finish]string{
	model.Length:      "(Your last reply was cut off at the output limit, so it is incomplete.)\n\n",
	model.Cancelled:   "(I cancelled your last reply, so it is incomplete.)\n\n",
	model.Interrupted: "(Your last reply was interrupted by an error, so it is incomplete.)\n\n",
}

// messageOverhead is what a server adds around each message, with room for an aside.
const messageOverhead = 12

// Tokens estimates the size of a request.
func Tokens(messages []model.Message) (total int) {
	for _, message := range messages {
		total += messageOverhead + tokens.Estimate(message.Text)
	}
	return total
}

// Budget divides a model's window.
type Budget struct {
	Input    int // everything that is sent
	Rules    int
	Context  int
	Question int
}

// NewBudget leaves room for the answer and for error in the estimate. maxTokens may be 0.
func NewBudget(window, maxTokens, contextTokens int) Budget {
	answer := min(cmp.Or(maxTokens, min(window/4, 8192)), window/2)
	input := (window - answer) * 9 / 10
	return Budget{Input: input, Rules: input / 6, Context: min(contextTokens, input/2), Question: input / 2}
}

// Carried is the turns that a new request starts from: those of the last request and that
// request's own, so that it is extended byte for byte. With another window, all are candidates.
func Carried(turns []history.Turn, window int) []history.Turn {
	if len(turns) == 0 || turns[len(turns)-1].Question.Window != window {
		return turns
	}
	return turns[max(0, len(turns)-1-turns[len(turns)-1].Question.Kept):]
}

// Trim drops the oldest turns if they cost more than room. It then drops a few more, so that
// the next several requests share a prefix and the provider's cache keeps working.
func Trim(turns []history.Turn, room int) []history.Turn {
	total, comfortable := 0, len(turns)
	for i := len(turns) - 1; i >= 0; i-- {
		question := turns[i].Question
		total += 2*messageOverhead + tokens.Estimate(question.Context) + tokens.Estimate(question.Text) + tokens.Estimate(turns[i].Answer.Text)
		if total > room {
			return turns[comfortable:]
		}
		if total <= room*3/4 || i == len(turns)-1 {
			comfortable = i
		}
	}
	return turns
}

// Shorten cuts the middle out of a text that costs more than limit. A question's point is
// usually at one end of what was pasted.
func Shorten(text string, limit int) (short string, cut bool) {
	if tokens.Estimate(text) <= limit {
		return text, false
	}
	head := tokens.Head(text, limit*2/3)
	tail := text[len(text)-min(len(head)/2, len(text)-len(head)):]
	for tokens.Estimate(tail) > limit/3 {
		tail = tail[len(tail)/4+1:]
	}
	return head + "\n[… the middle of this message was cut to fit …]\n" + strings.ToValidUTF8(tail, ""), true
}
