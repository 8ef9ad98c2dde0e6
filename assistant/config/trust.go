package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Trust accepts root's settings as they are now, and returns them for the user to see.
func (s Sources) Trust(root string) (accepted []string, err error) {
	if root == "" {
		return nil, errors.New("there is no workspace folder to trust")
	}
	files, probe := readWorkspace(root), defaults()
	if err := errors.Join(files.err, probe.apply(files.layers...)); err != nil {
		return nil, err
	}
	for _, each := range files.layers {
		for _, key := range slices.Sorted(maps.Keys(each.values)) {
			value := each.values[key]
			if key == apiKey {
				value = "(hidden)"
			}
			accepted = append(accepted, fmt.Sprintf("%s = %v", each.nameOf(key), value))
		}
	}
	if err := os.MkdirAll(s.WorkspaceDir(root), 0o700); err != nil {
		return nil, err
	}
	return accepted, os.WriteFile(s.trustFile(root), []byte(files.digest()), 0o600)
}

// Distrust takes trust back.
func (s Sources) Distrust(root string) error {
	if err := os.Remove(s.trustFile(root)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (s Sources) trusts(root string, files workspaceFiles) bool {
	stored, err := os.ReadFile(s.trustFile(root))
	return err == nil && string(stored) == files.digest()
}

func (s Sources) trustFile(root string) string { return filepath.Join(s.WorkspaceDir(root), "trust") }

// digest covers what the files say, so that trust outlasts a change of line endings or comments.
func (w workspaceFiles) digest() string {
	hash := sha256.New()
	for _, each := range w.layers {
		_, _ = fmt.Fprintf(hash, "%q %#v\n", each.origin, each.values) // maps print in key order
	}
	_, _ = fmt.Fprint(hash, w.err)
	return fmt.Sprintf("%x\n", hash.Sum(nil))
}
