// Package fsutil holds file operations that the standard library lacks.
package fsutil

import (
	"io/fs"
	"os"
	"path/filepath"
)

// RemoveAll is os.RemoveAll that also removes the read-only folders that a command may leave, as Go's module cache has.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // The second removal reports what still fails.
		}
		return nil
	})
	return os.RemoveAll(dir)
}
