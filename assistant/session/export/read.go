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

// Read parses a file that JSON has written, or OpenAI's messages alone or in a request. Every
// text passes through mask. A system message becomes part of the next question, since only the
// user's own rules belong in the system prompt.
func Read(path string, mask func(string) string) (title string, entries []history.Entry, err error) {
	title, messages, err := parse(path)
	if err != nil {
		return "", nil, err
	}
	var turn string
	var preface strings.Builder
	answered := false // so that a server would refuse another answer now
	for i, raw := range messages {
		var m message
		if err := json.Unmarshal(raw, &m); err != nil {
			return "", nil, fmt.Errorf("message %d: %w", i+1, err)
		}
		entry := history.NewEntry("", "")
		if entry.Turn, entry.Text = turn, mask(m.Content.text); m.At.Unix() > 0 && m.At.Before(entry.At) {
			entry.At = m.At
		}
		switch role := strings.ToLower(m.Role); {
		case role == "system" || role == "developer":
			preface.WriteString("(Instructions from earlier: " + entry.Text + ")\n\n")
			continue
		case role == "user" && turn != "" && (m.Kind == history.Feedback || m.Kind == history.Note):
			entry.Kind, entry.Text, answered = m.Kind, orNothing(entry.Text), answered && m.Kind == history.Note
		case role == "user":
			entry.Kind, entry.Turn, entry.Text = history.Question, "", strings.TrimSpace(orNothing(entry.Text))
			entry.Title, entry.Context, entry.Images = m.Title, preface.String()+mask(m.Context), m.Content.images
			for j, image := range entry.Images {
				entry.Images[j].Name = mask(image.Name)
			}
			turn, answered = entry.ID, false
			preface.Reset()
		case role != "assistant" && role != "tool":
			return "", nil, fmt.Errorf("message %d has the role %.40q%s", i+1, m.Role, spelling.Hint(role, []string{"system", "user", "assistant", "tool"}))
		case turn == "":
			preface.WriteString("(You had said: " + entry.Text + ")\n\n")
			continue
		case role == "tool":
			entry.Kind, entry.CallID, entry.Text = history.Result, m.CallID, orNothing(entry.Text)
		default:
			if m.fillAnswer(&entry, mask); len(entry.Calls) > 0 || strings.TrimSpace(entry.Text) != "" {
				if answered {
					between := history.NewEntry("", history.Feedback)
					between.Turn, between.Text, between.At = turn, "(Go on.)", entry.At
					entries = append(entries, between)
				}
				answered = len(entry.Calls) == 0
			}
		}
		entries = append(entries, entry)
	}
	if turn == "" {
		return "", nil, errors.New("it holds no message from a user")
	}
	return title, entries, nil
}

// orNothing stands in for an empty message, which servers refuse.
func orNothing(text string) string {
	if strings.TrimSpace(text) == "" {
		return "(no text)"
	}
	return text
}

func (m message) fillAnswer(entry *history.Entry, mask func(string) string) {
	entry.Kind, entry.Finish, entry.Spent = history.Answer, cmp.Or(m.Finish, model.Stop), m.Spent
	entry.Model, entry.Reasoning = mask(m.Model), mask(m.Reasoning)
	for _, c := range m.Calls {
		entry.Calls = append(entry.Calls, model.Call{ID: cmp.Or(c.ID, rand.Text()), Name: cmp.Or(c.Function.Name, "unnamed"), Arguments: mask(c.Function.Arguments)})
	}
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
