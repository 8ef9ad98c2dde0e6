package rpc

import (
	"aiserve/assistant/event"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/workspace"
)

// followEdits moves a location from the text in which it was made to its document as that is now.
func followEdits(editor workspace.Editor, location workspace.Location, then string) (*workspace.Location, error) {
	var now string
	if document := editor.Document(location.URI); document != nil {
		now = document.Text
	} else if text, err := workspace.ReadText(workspace.PathOf(location.URI)); err == nil {
		now = text
	} else {
		return &location, nil //nolint:nilerr // The turn says why the file cannot be read.
	}
	then, now = workspace.Decode(then), workspace.Decode(now)
	start, end := editor.Encoding.Offsets(then, location.Range)
	start, end, ok := edit.FollowSpan(then, now, start, end)
	if !ok && location.Range.Start == location.Range.End {
		return nil, nil // A question does without its cursor, and a rewrite says that it has none.
	} else if !ok {
		const gone = "the selected code has been removed since this was asked: select it again"
		return nil, &event.FailureError{Cause: event.BadRequest(gone), Failure: event.NewFailure(event.WrongRequest, gone, "")}
	}
	location.Range = editor.Encoding.Range(now, start, end)
	return &location, nil
}
