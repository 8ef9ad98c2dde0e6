package export

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/spelling"
	"aiserve/assistant/workspace"
)

const (
	maxFileBytes = 64 << 20
	maxMessages  = 100_000
)

// Read parses a file that JSON has written, or OpenAI's messages alone or in a request. A system
// message becomes part of the next question, since only the user's own rules belong in the system prompt.
func Read(path string) (title string, entries []history.Entry, err error) {
	title, messages, err := parse(path)
	if err != nil {
		return "", nil, err
	}
	var log logBuilder
	for i, raw := range messages {
		var m message
		if err := json.Unmarshal(raw, &m); err != nil {
			return "", nil, fmt.Errorf("message %d: %w", i+1, err)
		}
		if err := log.add(m); err != nil {
			return "", nil, fmt.Errorf("message %d %w", i+1, err)
		}
	}
	if log.turn == "" {
		return "", nil, errors.New("it holds no message from a user")
	}
	return title, log.entries, nil
}

// logBuilder turns messages into a log that every server accepts.
type logBuilder struct {
	entries  []history.Entry
	turn     string          // the ID of the latest question
	preface  strings.Builder // goes with the next question
	answered bool            // a server would refuse another answer now
}

func (b *logBuilder) add(m message) error {
	header := history.NewHeader("", b.turn, orNothing(m.Content.text))
	if m.At.Unix() > 0 && m.At.Before(header.At) {
		header.At = m.At
	}
	switch role := strings.ToLower(m.Role); {
	case role == "system" || role == "developer":
		b.preface.WriteString("(Instructions from earlier: " + m.Content.text + ")\n\n")
	case role == "user" && b.turn != "" && m.Kind == noteKind:
		b.entries = append(b.entries, &history.Note{Header: header})
	case role == "user" && b.turn != "" && m.Kind == feedbackKind:
		b.entries, b.answered = append(b.entries, &history.Feedback{Header: header, FromUser: m.Steers}), false
	case role == "user":
		header.Turn, header.Text = "", strings.TrimSpace(header.Text)
		b.entries = append(b.entries, &history.Question{Header: header, Title: m.Title, Context: b.preface.String() + m.Context, Images: m.Content.images})
		b.turn, b.answered = header.ID, false
		b.preface.Reset()
	case role != "assistant" && role != "tool":
		return fmt.Errorf("has the role %.40q%s", m.Role, spelling.Hint(role, []string{"system", "user", "assistant", "tool"}))
	case b.turn == "":
		b.preface.WriteString("(You had said: " + m.Content.text + ")\n\n")
	case role == "tool":
		b.entries = append(b.entries, &history.Result{Header: header, CallID: m.CallID, Status: m.Status})
	default:
		header.Text = m.Content.text
		b.addAnswer(header, m)
	}
	return nil
}

func (b *logBuilder) addAnswer(header history.Header, m message) {
	answer := &history.Answer{Header: header, Finish: cmp.Or(m.Finish, model.Stop), Spent: m.Spent, Model: m.Model, Reasoning: m.Reasoning}
	for _, call := range m.Calls {
		answer.Calls = append(answer.Calls, model.Call{ID: cmp.Or(call.ID, rand.Text()), Name: cmp.Or(call.Function.Name, "unnamed"), Arguments: call.Function.Arguments})
	}
	if len(answer.Calls) > 0 || strings.TrimSpace(answer.Text) != "" {
		if b.answered {
			between := &history.Feedback{Header: history.NewHeader("", b.turn, "(Go on.)")}
			between.At = header.At
			b.entries = append(b.entries, between)
		}
		b.answered = len(answer.Calls) == 0
	}
	b.entries = append(b.entries, answer)
}

// orNothing stands in for an empty message, which servers refuse.
func orNothing(text string) string {
	if strings.TrimSpace(text) == "" {
		return "(no text)"
	}
	return text
}

func parse(path string) (title string, messages []json.RawMessage, err error) {
	if info, err := os.Stat(path); err == nil && (info.Size() > maxFileBytes || !info.Mode().IsRegular()) {
		return "", nil, fmt.Errorf("it must be a file of %d MB at most", maxFileBytes>>20)
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return "", nil, err
	}
	text := workspace.Decode(string(raw))
	var file struct {
		Version  int `json:"aiserve"`
		Title    string
		Messages []json.RawMessage
	}
	var target any = &file
	count := "messages.#"
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		target, count = &file.Messages, "#"
	}
	if gjson.Get(text, count).Int() > maxMessages {
		return "", nil, fmt.Errorf("it may hold %s messages at most", ledger.Count(maxMessages))
	}
	err = json.Unmarshal([]byte(text), target)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return "", nil, fmt.Errorf("line %d is not valid JSON: %w", strings.Count(text[:syntax.Offset], "\n")+1, err)
	} else if err != nil || file.Messages == nil {
		return "", nil, errors.New(`it is neither an array of messages nor an object with one under "messages"`)
	} else if file.Version > version {
		return "", nil, fmt.Errorf("a newer aiserve wrote it (format %d, and this one reads %d)", file.Version, version)
	}
	return file.Title, file.Messages, nil
}
