package model

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxCalls         = 128
	maxArgumentBytes = 4 << 20 // for the arguments of all calls together
	idLength         = 9       // the only length that Mistral accepts
)

type partialCall struct {
	Call
	index     int64
	arguments strings.Builder
}

// AddCall takes the next piece of a call. Some servers give no index, or 0 for every call, so a
// new id always starts a new one.
func (a *Assembly) AddCall(piece Call, index gjson.Result) error {
	var call *partialCall
	for _, earlier := range a.calls {
		if (!index.Exists() || earlier.index == index.Int()) && (piece.ID == "" || earlier.ID == piece.ID) {
			call = earlier
		}
	}
	if call == nil || piece.Name != "" && call.Name != "" && piece.Arguments != "" && json.Valid([]byte(call.arguments.String())) {
		call = &partialCall{Call: Call{ID: piece.ID}, index: index.Int()}
		a.calls = append(a.calls, call)
	}
	call.Name, call.Extra = cmp.Or(call.Name, piece.Name), cmp.Or(piece.Extra, call.Extra)
	call.arguments.WriteString(piece.Arguments)
	a.argumentBytes += len(piece.Arguments)
	if len(a.calls) > maxCalls || a.argumentBytes > maxArgumentBytes {
		return errors.New("the model's tool calls have no end")
	}
	return nil
}

func (a *Assembly) finishedCalls() (all []Call) {
	for _, partial := range a.calls {
		call := partial.Call
		call.Arguments = partial.arguments.String()
		all = append(all, call)
	}
	return withIDs(all)
}

// withIDs gives each call a name, arguments and an id of its own.
func withIDs(calls []Call) (all []Call) {
	for _, call := range calls {
		call.Name, call.Arguments = cmp.Or(call.Name, "unnamed"), cmp.Or(strings.TrimSpace(call.Arguments), "{}")
		if call.ID == "" || slices.ContainsFunc(all, func(other Call) bool { return other.ID == call.ID }) {
			call.ID = rand.Text()[:idLength]
		}
		all = append(all, call)
	}
	return all
}

// Object returns the call's arguments as a JSON object, or {} if they are not one. Servers parse
// the calls in the history, and reject invalid arguments.
func (c Call) Object() json.RawMessage {
	if !strings.HasPrefix(c.Arguments, "{") || !json.Valid([]byte(c.Arguments)) {
		return json.RawMessage("{}")
	}
	return json.RawMessage(c.Arguments)
}

// IDRule says which call ids a server accepts.
type IDRule struct {
	MinLength, MaxLength int
	Punctuation          string // the characters allowed besides letters and digits
}

func (r IDRule) allows(id string) bool {
	return len(id) >= max(r.MinLength, 1) && len(id) <= r.MaxLength && !strings.ContainsFunc(id, func(c rune) bool {
		return (c < '0' || c > '9') && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && !strings.ContainsRune(r.Punctuation, c)
	})
}

// Apply replaces the ids that the server would refuse, such as another provider's, and those that
// come twice. A new id depends only on what comes before it, so a request still extends the last.
func (r IDRule) Apply(messages []Message) []Message {
	messages = slices.Clone(messages)
	uses, current := map[string]int{}, map[string]string{}
	for i := range messages {
		message := &messages[i]
		message.CallID, message.Calls = current[message.CallID], slices.Clone(message.Calls)
		for j, call := range message.Calls {
			pinned := message.Opaque != "" // the opaque data may refer to the id
			uses[call.ID]++
			if uses[call.ID] > 1 || !pinned && !r.allows(call.ID) {
				message.Calls[j].ID = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, call.ID, " ", uses[call.ID])))[:idLength]
			}
			current[call.ID] = message.Calls[j].ID
		}
	}
	return messages
}
