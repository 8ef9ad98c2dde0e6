package index

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"aiserve/assistant/code/library"
	"aiserve/assistant/support/recovery"
	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// Libraries are in no sweep. A snapshot scans a library's folder, or parses its file, when a name leads there.

const (
	// maxLibraryWait is how long one question waits for libraries to be scanned and parsed. Work
	// that has begun goes on in the background, so the next question gets further.
	maxLibraryWait = 250 * time.Millisecond
	// askedLibraryWait takes its place when a library is what was asked for.
	askedLibraryWait = 5 * time.Second
	// minLibraryBytes of text are looked at however long that takes, so that a busy computer still gets some.
	minLibraryBytes = 32 << 10
)

// Libraries returns the workspace's libraries, or nil if they are turned off.
func (s *Snapshot) Libraries() *library.Set {
	if s.libraries == nil && s.View.Libraries != nil && s.Root != "" {
		s.libraries = library.New(s.View, s.WithSuffix)
	}
	return s.libraries
}

// WaitForLibraries lets the snapshot spend much longer on libraries, for a caller that has asked for one.
func (s *Snapshot) WaitForLibraries() { s.libraryWait = askedLibraryWait }

// LibraryNotices tells the user of the linked projects that this snapshot has passed over.
func (s *Snapshot) LibraryNotices() []string {
	if s.libraries == nil {
		return nil
	}
	return s.libraries.Notices()
}

// ThroughLibraries reports whether name is read as a library's file. One inside the root that
// the view itself may read is not, so that its open buffer counts.
func (s *Snapshot) ThroughLibraries(name string) bool {
	if s.Root == "" || !s.InLibrary(name) {
		return false
	}
	if strings.HasPrefix(name, workspace.LibraryPrefix) {
		return true
	}
	_, err := s.Resolve(name, s.View.IsFolder(name))
	return err != nil
}

// Read is View.Read, and reads the files of libraries too.
func (s *Snapshot) Read(name string) (string, error) {
	if !s.ThroughLibraries(name) {
		return s.View.Read(name)
	}
	file, err := s.Libraries().Open(name)
	if err != nil {
		return "", err
	}
	return file.Read()
}

// IsFile is View.IsFile, and knows the libraries outside the root too.
func (s *Snapshot) IsFile(name string) bool {
	if !s.isMounted(name) {
		return s.View.IsFile(name)
	}
	file, err := s.Libraries().Open(name)
	return err == nil && file.Mode().IsRegular()
}

// IsFolder is View.IsFolder, and knows the libraries outside the root too.
func (s *Snapshot) IsFolder(name string) bool {
	if !s.isMounted(name) {
		return s.View.IsFolder(name)
	}
	file, err := s.Libraries().Open(name)
	return err == nil && file.IsDir()
}

func (s *Snapshot) isMounted(name string) bool {
	return strings.HasPrefix(name, workspace.LibraryPrefix) && s.Libraries() != nil
}

// librarySource outlines a library's file. It returns nil if the file cannot be read, or is not ready in time.
func (s *Snapshot) librarySource(name string) *Source {
	if s.librariesSpent() {
		return nil
	}
	text, err := s.Read(name)
	if err != nil {
		return nil
	}
	return awaitLibrary(s, int64(len(text)), func() *Source {
		return &Source{name, s.index.outlines.of(name, extractors.Detect(name, "", text), text)}
	})
}

// libraryFolder lists the code directly in a library's folder, without its tests.
func (s *Snapshot) libraryFolder(dir string) []*File {
	folder, err := s.Libraries().Open(dir)
	if err != nil || s.librariesSpent() {
		return nil
	}
	entries := s.Libraries().List(folder, func(base string) bool { return extractors.ForPath(base) != nil && !IsTest(base) })
	entries = slices.DeleteFunc(entries, func(entry library.File) bool { return entry.IsDir() })
	var size int64
	for _, entry := range entries {
		size += entry.Size()
	}
	return awaitLibrary(s, size, func() []*File {
		files := make([]*File, len(entries))
		for i, entry := range entries {
			files[i] = s.index.libraryScans.of(entry)
		}
		return files
	})
}

func (s *Snapshot) librariesSpent() bool {
	return s.libraryWait <= 0 && s.libraryBytes >= minLibraryBytes || s.ctx.Err() != nil
}

// awaitLibrary returns the result of work on size bytes, or the zero value once the question has waited its
// share. work must not use the snapshot's maps, since it may outlast the call.
func awaitLibrary[T any](s *Snapshot, size int64, work func() T) (result T) {
	started, done := time.Now(), make(chan struct{})
	defer func() { s.libraryWait -= time.Since(started) }()
	s.libraryBytes += size
	if s.libraryBytes < minLibraryBytes {
		return work()
	}
	var finished T
	go func() {
		defer close(done)
		defer recovery.Recover(new(error))
		finished = work()
	}()
	if wait(s.ctx, done, s.libraryWait) {
		result = finished
	}
	return result
}

// libraryScans keeps the words of the library files that have been scanned lately. When the young
// generation is full, it replaces the old one.
type libraryScans struct {
	mu         sync.Mutex
	young, old map[string]*File
}

// of returns a file's words, and scans it only if it has changed.
func (c *libraryScans) of(entry library.File) *File {
	const maxFiles = 4000
	current := stampOf(entry, time.Now())
	c.mu.Lock()
	file := cmp.Or(c.young[entry.Path], c.old[entry.Path])
	c.mu.Unlock()
	if file == nil || !file.stamp.matches(current) {
		file = scanLibraryFile(entry, current)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.young == nil || len(c.young) == maxFiles {
		c.old, c.young = c.young, map[string]*File{}
	}
	c.young[entry.Path] = file
	return file
}

func scanLibraryFile(entry library.File, current stamp) *File {
	file := &File{Path: entry.Path, Language: extractors.ForPath(entry.Path), stamp: current}
	if skipped(entry.Path, file.Language, entry.Size()) {
		return file
	}
	if text, err := entry.Read(); err == nil {
		file.scanText([]byte(text))
	}
	return file
}
