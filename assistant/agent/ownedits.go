package agent

import (
	"path"

	"github.com/tidwall/gjson"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/event"
	"aiserve/assistant/session/history"
)

// ownEdits lists the replacements of the edit tool that succeeded in some turns, apart from those that a summary has replaced.
func ownEdits(turns []history.Turn) (edits []gather.OwnEdit) {
	for _, turn := range turns {
		arguments := map[string]string{} // by the call's ID
		_, steps := turn.Condensed()
		for _, step := range steps {
			switch step := step.(type) {
			case *history.Answer:
				clear(arguments)
				for _, call := range step.Calls {
					if call.Name == "edit" {
						arguments[call.ID] = call.Arguments
					}
				}
			case *history.Result:
				if step.Status != event.Done {
					continue
				}
				for _, each := range gjson.Get(arguments[step.CallID], "edits").Array() {
					edits = append(edits, gather.OwnEdit{Path: path.Clean(each.Get("path").Str), Old: each.Get("old").Str, New: each.Get("new").Str})
				}
			}
		}
	}
	return edits
}
