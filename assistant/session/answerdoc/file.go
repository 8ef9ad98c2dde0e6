package answerdoc

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"aiserve/assistant/workspace"
)

// deletionsFile lies beside the documents, and lists the IDs of deleted turns and conversations.
// It tells the process that serves an open document what another process has deleted.
const deletionsFile = "deleted"

// NoteDeletion records that a turn or the conversation of the document at path has been deleted.
func NoteDeletion(path, id string) error {
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), deletionsFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // The project has never had a document.
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(id + "\n")
	return errors.Join(err, file.Close())
}

// Deletions lists, oldest first, the IDs that NoteDeletion has recorded for the documents beside path.
func Deletions(path string) []string {
	text, _ := os.ReadFile(filepath.Join(filepath.Dir(path), deletionsFile)) // There may be none.
	return strings.Fields(string(text))
}

// Delete removes the document of a conversation that has been deleted.
func Delete(path, conversation string) error {
	return errors.Join(os.RemoveAll(path), NoteDeletion(path, conversation))
}

// RemoveIfEmpty removes a document that holds nothing but its footer.
func RemoveIfEmpty(path string) error {
	text, err := workspace.ReadText(path)
	if err != nil || strings.TrimSpace(text[:Anchor(text)]) != "" || DraftIn(text) != "" {
		return err
	}
	return os.Remove(path)
}

// ApplyToFile takes the turn out of the document at path, if there is one.
func (r Removal) ApplyToFile(path string) error {
	before, err := workspace.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	after := r.Apply(before)
	if err != nil || after == before {
		return err
	}
	// Writing in place needs no room on a full disk, and overwrites the turn's text.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(after + strings.Repeat("\n", max(len(before)-len(after), 0)))
	return errors.Join(err, file.Truncate(int64(len(after))), file.Close())
}
