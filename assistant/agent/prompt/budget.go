package prompt

import (
	"cmp"
	"slices"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/marker"
)

// Budget divides a model's window.
type Budget struct {
	Input    int // everything that is sent
	Output   int
	Rules    int
	Context  int // the code of one turn
	Extended int // what Context may grow to, so that the code which the user names goes whole
	Question int
	Result   int // of one tool
}

const maxResultTokens = 10_000

// NewBudget leaves room for the answer and for error in the estimate. maxTokens may be 0.
func NewBudget(window, maxTokens, contextTokens int) Budget {
	answer := min(cmp.Or(maxTokens, min(window/4, 8192)), window/2)
	input := (window - answer) * 9 / 10
	return Budget{
		Input: input, Output: cmp.Or(maxTokens, window/4), Rules: input / 6, Context: min(contextTokens, input/2), Extended: input * 2 / 3,
		Question: input / 2, Result: min(input/4, maxResultTokens),
	}
}

// Corrected scales the budget by how a server counted a request that had this estimate. A count
// far below it is not believed, since some servers leave cached tokens out. Rules keep their
// share, so that the system prompt stays the same.
func (b Budget) Corrected(estimate, counted int) Budget {
	const telling = 500 // in less, a server's own template is too large a part
	if estimate >= telling && counted*10 >= estimate*6 {
		ratio := min(float64(counted)/float64(estimate), 2.5)
		b.Input = int(float64(b.Input) / ratio)
		b.Context, b.Question, b.Result = min(b.Context, b.Input/2), min(b.Question, b.Input/2), min(b.Result, b.Input/4)
		b.Extended = min(b.Extended, b.Input*2/3)
	}
	return b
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
		if total += cost(turns[i]); total > room {
			return turns[comfortable:]
		}
		if total <= room*3/4 || i == len(turns)-1 {
			comfortable = i
		}
	}
	return turns
}

// Fit drops the oldest results of tools until messages cost at most limit. It drops them in
// large steps, so that most requests still extend the one before.
func Fit(messages []model.Message, limit int) []model.Message {
	if !slices.ContainsFunc(messages, func(m model.Message) bool { return m.Role == model.ToolResult }) {
		return messages
	}
	step, excess := max(limit/2, 1), tokens.OfMessages(messages)-limit
	if excess <= 0 {
		return messages
	}
	spare := (step - excess%step) % step
	unread := len(messages) - 1 // the results that the model has just asked for go only if they must
	for unread > 0 && (messages[unread].Role != model.Assistant || messages[unread].Text == model.NoReply().Text) {
		unread--
	}
	for i, message := range messages[:len(messages)-1] {
		if message.Role == model.ToolResult && (excess > 0 || excess+spare > 0 && i < unread) {
			messages[i].Text = marker.DroppedResult
			excess -= tokens.Estimate(message.Text) - tokens.Estimate(marker.DroppedResult)
		}
	}
	return messages
}

// cost is a turn's tokens without its tools' results, which Fit can drop.
func cost(turn history.Turn) int {
	question := turn.Question
	context, _ := turn.Context()
	total := tokens.Estimate(context) + tokens.OfMessages([]model.Message{{Text: question.Text, Images: question.Images}})
	progress, steps := turn.Condensed()
	total += tokens.Estimate(progress)
	for _, step := range steps {
		switch step := step.(type) {
		case *history.Result:
			total += tokens.OfMessages([]model.Message{{Text: marker.DroppedResult, Images: step.Images}})
		case *history.Answer:
			total += tokens.OfMessages([]model.Message{{Text: step.Text, Calls: step.Calls}})
		case *history.Feedback, *history.Note:
			total += tokens.OfMessages([]model.Message{{Text: step.Head().Text}})
		}
	}
	return total
}
