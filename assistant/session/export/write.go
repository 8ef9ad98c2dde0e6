// Package export turns a conversation into files that other programs read, and back. Its JSON
// holds OpenAI's messages with a few more fields, so one reader takes both.
package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
)

const version = 1

type document struct {
	Version  int       `json:"aiserve"`
	Title    string    `json:"title"`
	Messages []message `json:"messages"`
}

type message struct {
	Role    string               `json:"role"`
	Content content              `json:"content"`
	Calls   []model.FunctionCall `json:"tool_calls,omitempty"`
	CallID  string               `json:"tool_call_id,omitempty"`

	Kind      history.Kind `json:"kind,omitempty"` // of a user's message that is no question
	At        time.Time    `json:"at,omitzero"`
	Title     string       `json:"title,omitempty"`
	Context   string       `json:"context,omitempty"`
	Reasoning string       `json:"reasoning,omitempty"`
	Model     string       `json:"model,omitempty"`
	Finish    model.Finish `json:"finish,omitempty"`
	Spent     ledger.Spent `json:"usage,omitzero"`
}

var roles = map[history.Kind]model.Role{
	history.Question: model.User, history.Feedback: model.User, history.Note: model.User,
	history.Answer: model.Assistant, history.Result: model.ToolResult,
}

// JSON renders all that the model was told and has said.
func JSON(title string, entries []history.Entry) string {
	all := document{version, title, []message{}}
	for _, turn := range history.AllTurns(entries) {
		called := map[string]bool{} // an amended turn has results whose calls are gone
		for _, e := range slices.Concat([]history.Entry{turn.Question}, turn.Steps) {
			m := message{
				Role: string(roles[e.Kind]), Content: content{e.Text, e.Images}, CallID: e.CallID, At: e.At.Truncate(time.Second),
				Title: e.Title, Context: e.Context, Reasoning: e.Reasoning, Model: e.Model, Finish: e.Finish, Spent: e.Spent,
			}
			switch e.Kind {
			case history.Feedback, history.Note:
				m.Kind = e.Kind
			case history.Answer:
				m.Finish = cmp.Or(e.Finish, model.Interrupted)
			}
			for _, made := range e.Calls {
				m.Calls, called[made.ID] = append(m.Calls, made.FunctionCall()), true
			}
			if m.Role != "" && (e.Kind != history.Result || called[e.CallID]) {
				all.Messages = append(all.Messages, m)
			}
		}
	}
	encoded, _ := json.MarshalIndent(all, "", "  ") // plain data
	return string(encoded) + "\n"
}

// Markdown renders the questions, answers and edits, for people.
func Markdown(title string, entries []history.Entry) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n", title)
	for _, turn := range history.AllTurns(entries) {
		q := turn.Question
		fmt.Fprintf(&out, "\n## You, %s\n\n%s\n", q.At.Format("2006-01-02 15:04"), edit.Closed(q.Typed()))
		for _, image := range q.Images {
			fmt.Fprintf(&out, "\n*With the image %s.*\n", image.Name)
		}
		fmt.Fprintf(&out, "\n## %s\n", cmp.Or(turn.Answer().Model, "Assistant"))
		for _, step := range turn.Steps {
			switch step.Kind {
			case history.Answer:
				if step.Text != "" {
					fmt.Fprintf(&out, "\n%s\n", edit.Closed(strings.TrimSpace(step.Text)))
				}
				if step.Finish != model.Stop {
					out.WriteString("\n*This answer is incomplete.*\n")
				}
			case history.Edit, history.Diff:
				fmt.Fprintf(&out, "\n%s\n", textutil.Fenced("diff", strings.TrimSuffix(step.Text, "\n")))
			}
		}
	}
	return out.String()
}
