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

	"aiserve/assistant/event"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
)

// version changes only if an earlier release would misread a file. It passes over fields that it does not know.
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

	Kind      string           `json:"kind,omitempty"`
	Steers    bool             `json:"steers,omitzero"` // the user has typed this feedback
	Status    event.ToolStatus `json:"status,omitempty"`
	At        time.Time        `json:"at,omitzero"`
	Title     string           `json:"title,omitempty"`
	Context   string           `json:"context,omitempty"`
	Reasoning string           `json:"reasoning,omitempty"`
	Model     string           `json:"model,omitempty"`
	Finish    model.Finish     `json:"finish,omitempty"`
	Spent     ledger.Spent     `json:"usage,omitzero"`
}

// The kinds of a user's message that is no question.
const feedbackKind, noteKind = "feedback", "note"

// Format renders a conversation. JSON and Markdown are the two formats.
type Format func(title string, entries []history.Entry) string

// JSON renders all that the model was told and has said.
func JSON(title string, entries []history.Entry) string {
	all := document{version, title, []message{}}
	for _, turn := range history.AllTurns(entries) {
		called := map[string]bool{} // An amended turn has results whose calls are gone.
		for _, entry := range slices.Concat([]history.Entry{turn.Question}, turn.Steps) {
			m := message{Role: string(model.User), Content: content{text: entry.Head().Text}, At: entry.Head().At.Truncate(time.Second)}
			switch entry := entry.(type) {
			case *history.Question:
				m.Content.images, m.Title, m.Context = entry.Images, entry.Title, entry.Context
			case *history.Feedback:
				m.Kind, m.Steers = feedbackKind, entry.FromUser
			case *history.Note:
				m.Kind = noteKind
			case *history.Answer:
				m.Role, m.Reasoning, m.Model = string(model.Assistant), entry.Reasoning, entry.Model
				m.Finish, m.Spent = cmp.Or(entry.Finish, model.Interrupted), entry.Spent
				for _, call := range entry.Calls {
					m.Calls = append(m.Calls, call.FunctionCall())
					called[call.ID] = true
				}
			case *history.Result:
				if !called[entry.CallID] {
					continue
				}
				m.Role, m.CallID, m.Status = string(model.ToolResult), entry.CallID, entry.Status
			default:
				continue
			}
			all.Messages = append(all.Messages, m)
		}
	}
	encoded, _ := json.MarshalIndent(all, "", "  ") // Plain data cannot fail.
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
			switch step := step.(type) {
			case *history.Answer:
				if step.Text != "" {
					fmt.Fprintf(&out, "\n%s\n", edit.Closed(strings.TrimSpace(step.Text)))
				}
				if step.Finish != model.Stop {
					out.WriteString("\n*This answer is incomplete.*\n")
				}
			case *history.Feedback:
				if step.FromUser {
					fmt.Fprintf(&out, "\n## You\n\n%s\n\n## %s\n", edit.Closed(step.Text), cmp.Or(turn.Answer().Model, "Assistant"))
				}
			case *history.Edit, *history.Diff:
				fmt.Fprintf(&out, "\n%s\n", textutil.Fenced("diff", strings.TrimSuffix(step.Head().Text, "\n")))
			}
		}
	}
	return out.String()
}
