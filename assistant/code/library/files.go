package library

import (
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"

	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/notebook"
)

// File is a file or a folder of a library that has passed the privacy rules. It is safe for concurrent use.
type File struct {
	Path string
	fs.FileInfo

	at     place
	linked bool // its own name is a link
}

// Open finds a file or a folder, or says why it cannot be read.
func (s *Set) Open(name string) (File, error) {
	name = path.Clean(name)
	// Most names that an import may mean do not exist, which is quicker to find out than the rules.
	if m, file, err := s.spelled(name); err == nil && (m == nil || m.kind != archive) && !exists(file) {
		return File{}, fs.ErrNotExist
	}
	at, err := s.follow(name)
	if err != nil {
		return File{}, err
	}
	return s.checked(at)
}

func (s *Set) checked(at place) (File, error) {
	info, err := at.stat()
	if err != nil {
		return File{}, fs.ErrNotExist // the error itself holds the path on disk
	}
	if err := s.check(at, info.IsDir()); err != nil {
		return File{}, err
	}
	return File{Path: at.name, FileInfo: info, at: at}, nil
}

// List returns what may be read in a folder, in order. keep chooses by base name, before anything is checked.
func (s *Set) List(dir File, keep func(base string) bool) (files []File) {
	for _, entry := range dir.at.readDir() {
		if !keep(entry.Name()) {
			continue
		}
		var file File
		var err error
		if entry.IsDir() || entry.Type().IsRegular() {
			file, err = s.checked(dir.at.child(entry.Name()))
		} else {
			file, err = s.Open(path.Join(dir.Path, entry.Name()))
			file.linked = true
		}
		if err == nil {
			files = append(files, file)
		}
	}
	return files
}

// Walk yields the files under a folder, a folder at a time. It follows no link, and leaves out the
// packages that the library itself has installed. exhausted is asked before each folder.
func (s *Set) Walk(dir string, exhausted func() bool) iter.Seq[[]File] {
	return func(yield func([]File) bool) {
		top, err := s.Open(dir)
		if err != nil {
			return
		}
		for queue := []File{top}; len(queue) > 0 && !exhausted(); queue = queue[1:] {
			var files []File
			for _, entry := range s.List(queue[0], func(base string) bool { return base != nodeModules }) {
				switch {
				case entry.linked:
				case entry.IsDir():
					queue = append(queue, entry)
				default:
					files = append(files, entry)
				}
			}
			if !yield(files) {
				return
			}
		}
	}
}

// Read returns the file's decoded text.
func (f File) Read() (string, error) {
	text, err := f.at.read()
	if err != nil {
		return "", err
	}
	return notebook.Readable(f.at.path, text)
}

func (p place) read() (string, error) {
	if p.archive != nil {
		return readArchived(p.archive, p.path)
	}
	return workspace.ReadText(p.path)
}

func (p place) stat() (fs.FileInfo, error) {
	if p.archive != nil {
		return fs.Stat(p.archive, p.path)
	}
	return os.Stat(p.path)
}

// readDir lists a folder. One that cannot be listed is taken to be empty.
func (p place) readDir() []fs.DirEntry {
	if p.archive != nil {
		entries, _ := fs.ReadDir(p.archive, p.path)
		return entries
	}
	return readDir(p.path)
}

// child is the place of an entry that is not a link.
func (p place) child(base string) place {
	p.name, p.target = path.Join(p.name, base), path.Join(p.target, base)
	if p.archive != nil {
		p.path = path.Join(p.path, base)
	} else {
		p.path = filepath.Join(p.path, base)
	}
	return p
}

func (s *Set) isFolder(name string) bool {
	file, err := s.Open(name)
	return err == nil && file.IsDir()
}
