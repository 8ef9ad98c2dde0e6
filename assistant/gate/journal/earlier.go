package journal

import (
	"slices"
	"time"

	"aiserve/assistant/workspace"
)

// Overwritten returns the decoded texts that a file in the journal's workspace has had before changes
// on disk, newest first. It follows the changes back from the text that the file has now, and stops
// at a moment, at a write that the journal has not seen, or at an edit that was made through the editor.
func (j Journal) Overwritten(name, now string, since time.Time) (versions []string) {
	for _, file := range slices.Backward(listFiles(j.Dir, "conversation-*/records/*", "conversation-*/jobs/*")) {
		if file.modified.Before(since) {
			break
		}
		record, err := readRecord(file.path)
		if err != nil || record.Root != "" {
			continue
		}
		for _, change := range record.Changes {
			if change.Path != name {
				continue
			}
			if change.InBuffer || change.Before.Type != Regular || workspace.Decode(change.After.Data) != now {
				return versions
			}
			now = workspace.Decode(change.Before.Data)
			versions = append(versions, now)
		}
	}
	return versions
}
