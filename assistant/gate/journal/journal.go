// Package journal records the real bytes and modes of what edits and commands change, so that
// they can be taken back. It is never sent or exported, so it alone may hold a file's secrets.
package journal

import (
	"bufio"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"aiserve/assistant/support/fsutil"
)

// The limits of the journal.
const (
	MaxAge         = 30 * 24 * time.Hour
	MaxBytes       = 2 << 30   // for the records of all workspaces together
	maxFileBytes   = 64 << 20  // for one file that a command changes
	maxChangeBytes = 512 << 20 // for all that one command changes
	maxCopiedBytes = 2 << 30   // for one workspace's baseline

	// A small ignored file may be the user's own, such as local settings, so it is copied too.
	maxIgnoredFileBytes = 1 << 20
	maxIgnoredBytes     = 64 << 20
)

// formatVersion numbers the layout of a record.
const formatVersion = 1

// Journal is one workspace's records. Several processes may use it at once. Its folder holds:
//
//	conversation-ID/records/ID  a finished change
//	conversation-ID/jobs/ID     what has changed while a background job ran
//	conversation-ID/scratch     the temporary folders of the conversation's commands
//	conversation-ID/before-ID   earlier versions of files, which an undo cannot restore
//	pending/ID                  a change that is being made, or whose process has died
//	baseline                    the workspace as it was before the last command
type Journal struct {
	Dir string // lies at STATE/WORKSPACE/journal
}

// Header says where a change belongs.
type Header struct {
	Version      int
	ID           string // the ID of the change's entry in the history
	Conversation string
	Turn         string
	Batch        string // is the same for all the changes that one message has caused
	Root         string // "" means the journal's own workspace
	Cause        Cause
	Undoes       []string // the IDs of the changes that an undo takes back
	Started      time.Time
}

// Cause is what has made a change.
type Cause int

// The causes. Their numbers are part of the stored format.
const (
	ByEdit Cause = iota
	ByCommand
	ByUndo
	ByMove
	ByJob // or by anyone else while a background job ran
)

// Record is one edit, command or undo, with all that it changed.
type Record struct {
	Header
	Changes []Change
	// Uncovered lists what else has changed during a job, until the user has been told.
	Uncovered []string
}

func (j Journal) conversationDir(conversation string) string {
	return filepath.Join(j.Dir, "conversation-"+url.QueryEscape(conversation))
}

func (j Journal) recordPath(conversation, id string) string {
	return filepath.Join(j.conversationDir(conversation), "records", url.QueryEscape(id))
}

// finishedPath is where a record goes when it is finished. Those of jobs lie apart, since no history leads to them.
func (j Journal) finishedPath(header Header) string {
	if header.Cause == ByJob {
		return filepath.Join(j.conversationDir(header.Conversation), "jobs", url.QueryEscape(header.ID))
	}
	return j.recordPath(header.Conversation, header.ID)
}

// OfJobs yields the records of all conversations' jobs, newest first.
func (j Journal) OfJobs() iter.Seq[Record] {
	return func(yield func(Record) bool) {
		for _, file := range slices.Backward(listFiles(j.Dir, "conversation-*/jobs/*")) {
			if record, err := readRecord(file.path); err == nil && !yield(record) {
				return
			}
		}
	}
}

// ScratchDir returns the folder that keeps the temporary files of a conversation's commands. It fails if the journal cannot be written.
func (j Journal) ScratchDir(conversation string) (string, error) {
	if err := j.markUsed(conversation); err != nil {
		return "", err
	}
	return filepath.Join(j.conversationDir(conversation), "scratch"), nil
}

// Read returns a finished record. The error matches fs.ErrNotExist if the journal has none, or no longer.
func (j Journal) Read(conversation, id string) (Record, error) {
	return readRecord(j.recordPath(conversation, id))
}

// FinishedSince returns the records of all conversations that were finished after a moment.
func (j Journal) FinishedSince(moment time.Time) (records []Record) {
	for _, file := range listFiles(j.Dir, "conversation-*/records/*") {
		if file.modified.Before(moment) {
			continue
		}
		if record, err := readRecord(file.path); err == nil {
			records = append(records, record)
		}
	}
	return records
}

// Delete removes all that the journal holds of a conversation. The baseline goes too, since it
// holds copies that the conversation's commands have made.
func (j Journal) Delete(conversation string) error {
	err := errors.Join(fsutil.RemoveAll(j.conversationDir(conversation)), os.RemoveAll(j.baselineDir()))
	for _, other := range j.Interrupted() { // Looking for them discards those of a deleted conversation.
		other.Release()
	}
	return err
}

func readRecord(path string) (record Record, err error) {
	if err := readGob(path, &record); err != nil {
		return Record{}, err
	}
	if record.Version > formatVersion {
		return Record{}, fmt.Errorf("a newer aiserve wrote %s (format %d, and this one reads %d)", path, record.Version, formatVersion)
	}
	return record, nil
}

func readGob(path string, value any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if err := gob.NewDecoder(bufio.NewReader(file)).Decode(value); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

// writeGob replaces a private file atomically, and returns when it is on disk. The caller holds a lock on its folder.
func writeGob(path string, value any) error {
	draft := path + ".new"
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := cmp.Or(gob.NewEncoder(file).Encode(value), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return os.Rename(draft, path)
}
