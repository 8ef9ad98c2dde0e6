package gather

import (
	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/workspace"
)

// Warm parses the document at location, and the files that the declaration there uses, into the index's cache.
func Warm(files *index.Snapshot, location workspace.Location) {
	if focus, err := Locate(files, location); err == nil && focus.Symbol != nil {
		resolve.New(files).Uses(focus.Source, focus.Symbol.Span)
	}
}
