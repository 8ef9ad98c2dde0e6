package openai

import (
	"cmp"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"aiserve/assistant/model"
)

const (
	maxCalls         = 128
	maxArgumentBytes = 4 << 20
)

// calls assembles tool calls from their pieces. Some servers give no index, or 0 for every
// call, so a new id always starts a new one.
type calls []*partialCall

type partialCall struct {
	model.Call
	index     int64
	arguments strings.Builder
}

func (c *calls) add(piece gjson.Result) error {
	id, name, index := piece.Get("id").Str, piece.Get("function.name").Str, piece.Get("index")
	var call *partialCall
	for _, earlier := range *c {
		if (!index.Exists() || earlier.index == index.Int()) && (id == "" || earlier.ID == id) {
			call = earlier
		}
	}
	if call == nil || name != "" && call.Name != "" && gjson.Valid(call.arguments.String()) && piece.Get("function.arguments").String() != "" {
		call = &partialCall{Call: model.Call{ID: id}, index: index.Int()}
		*c = append(*c, call)
	}
	call.Name, call.Extra = cmp.Or(call.Name, name), cmp.Or(piece.Get("extra_content").Raw, call.Extra)
	call.arguments.WriteString(piece.Get("function.arguments").String()) // text, or from some servers an object
	if len(*c) > maxCalls || call.arguments.Len() > maxArgumentBytes {
		return errors.New("the model's tool calls have no end")
	}
	return nil
}

// done gives each call a name and an id of its own.
func (c calls) done() (all []model.Call) {
	for _, partial := range c {
		call := partial.Call
		call.Name, call.Arguments = cmp.Or(call.Name, "unnamed"), cmp.Or(strings.TrimSpace(partial.arguments.String()), "{}")
		if call.ID == "" || slices.ContainsFunc(all, func(other model.Call) bool { return other.ID == call.ID }) {
			call.ID = rand.Text()[:9] // the only length that Mistral takes
		}
		all = append(all, call)
	}
	return all
}
