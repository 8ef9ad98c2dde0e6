package journal

import (
	"os"
	"path/filepath"
)

// copyIdentity always asks for a write in place. A rename would lose the file's access control
// list, its streams and its hard links.
func copyIdentity(_, _ *os.File) error { return errIdentity }

// openFolder is a folder whose entries can be examined.
type openFolder string

func openFolderAt(path string) (openFolder, error) { return openFolder(path), nil }

func (openFolder) close() {}

func (f openFolder) stat(name string) (stamp, error) {
	info, err := os.Lstat(filepath.Join(string(f), name))
	if err != nil {
		return stamp{}, err
	}
	modified := info.ModTime().UnixNano()
	return stamp{Mode: info.Mode(), Size: info.Size(), Modified: modified, Changed: modified}, nil
}
