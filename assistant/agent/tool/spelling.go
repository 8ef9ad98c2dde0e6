package tool

import (
	"fmt"
	"path"

	"golang.org/x/text/unicode/norm"

	"aiserve/assistant/gate/edit"
)

// resolveExisting resolves a name as the disk spells it. The privacy rules are checked for both spellings.
func (e Env) resolveExisting(name string, isFolder bool) (string, error) {
	resolved, err := e.Files.Resolve(name, isFolder)
	if err != nil || e.Files.FetchBuffer(resolved) != nil {
		return resolved, err
	}
	respelled, err := e.existingSpelling(resolved)
	if err != nil || respelled == resolved {
		return respelled, err
	}
	return e.Files.Resolve(respelled, isFolder)
}

// existingSpelling respells the parts of a resolved path that exist with their accents composed
// differently, since those are one name to any reader. For other lookalikes it gives a hint.
func (e Env) existingSpelling(name string) (string, error) {
	if name == "." || e.Files.IsFile(name) || e.Files.IsFolder(name) {
		return name, nil
	}
	folder, err := e.existingSpelling(path.Dir(name))
	if err != nil {
		return "", err
	}
	folder, err = e.Files.Resolve(folder, true)
	if err != nil {
		return "", err
	}
	name = path.Join(folder, path.Base(name))
	entries, _ := e.Files.Entries(folder) // a folder that cannot be listed offers no other spelling
	composed, folded := norm.NFC.String(name), edit.Fold(name)
	var hint error
	for _, entry := range entries {
		if norm.NFC.String(entry.Path) == composed {
			return entry.Path, nil
		}
		if entry.Withheld == nil && edit.Fold(entry.Path) == folded {
			hint = fmt.Errorf("it does not exist, but %s does, which only looks the same: its name is %+q", entry.Path, entry.Path)
		}
	}
	return name, hint
}
