package library

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"aiserve/assistant/workspace"
)

var (
	errArchive = errors.New("its archive cannot be read")

	archives cache[*zip.Reader]
)

// openArchive returns the files in a zip archive. Its directory is kept for later questions.
func openArchive(file string) (fs.FS, error) {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return nil, errArchive
	}
	reader := archives.get(fmt.Sprint(file, info.Size(), info.ModTime()), func() *zip.Reader {
		reader, _ := zip.NewReader(reopened(file), info.Size()) // nil says that it is damaged
		return reader
	})
	if reader == nil {
		return nil, errArchive
	}
	return reader, nil
}

// reopened is a file that is opened for each read, so that a cached archive holds no descriptor.
type reopened string

func (r reopened) ReadAt(buffer []byte, offset int64) (int, error) {
	file, err := os.Open(string(r))
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	return file.ReadAt(buffer, offset)
}

func readArchived(files fs.FS, name string) (string, error) {
	file, err := files.Open(name)
	if err != nil {
		return "", errArchive
	}
	defer func() { _ = file.Close() }()
	raw, err := io.ReadAll(io.LimitReader(file, workspace.MaxFileBytes+1))
	switch {
	case err != nil:
		return "", errArchive
	case len(raw) > workspace.MaxFileBytes:
		return "", workspace.ErrTooLarge
	case workspace.IsBinary(raw):
		return "", workspace.ErrBinary
	}
	return workspace.Decode(string(raw)), nil
}
