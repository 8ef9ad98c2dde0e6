package index

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"aiserve/assistant/code/library"
	"aiserve/assistant/support/recovery"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/folders"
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

// libraryShare is how long a question may wait for libraries. One with a deadline keeps most of its time for the workspace.
func libraryShare(ctx context.Context) time.Duration {
	if deadline, ok := ctx.Deadline(); ok {
		return min(maxLibraryWait, time.Until(deadline)/4)
	}
	return maxLibraryWait
}

// LibrariesPartial reports whether some library was not ready in time, so that asking again may find more.
func (s *Snapshot) LibrariesPartial() bool { return s.libraryLate }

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
	text, err := s.Read(name)
	if err != nil {
		return nil
	}
	if file := s.index.outlines.ready(name, text); file != nil {
		return &Source{name, file}
	}
	return awaitLibrary(s, int64(len(text)), func() *Source {
		return &Source{name, s.index.outlines.of(name, extractors.Detect(name, "", text), text)}
	})
}

// libraryFolder lists the code directly in a library's folder, without its tests.
func (s *Snapshot) libraryFolder(dir string) []*File {
	folder, err := s.Libraries().Open(dir)
	if err != nil {
		return nil
	}
	entries := s.Libraries().List(folder, func(base string) bool { return extractors.ForPath(base) != nil && !IsTest(base) })
	entries = slices.DeleteFunc(entries, func(entry library.File) bool { return entry.IsDir() })
	files, unscanned := make([]*File, len(entries)), int64(0)
	for i, entry := range entries {
		if files[i] = s.index.libraryScans.get(entry); files[i] == nil {
			unscanned += entry.Size()
		}
	}
	if !slices.Contains(files, nil) {
		return files
	}
	return awaitLibrary(s, unscanned, func() []*File {
		for i, entry := range entries {
			if files[i] == nil {
				files[i] = s.index.libraryScans.scan(entry)
			}
		}
		return files
	})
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
	if s.libraryWait <= 0 || s.ctx.Err() != nil {
		s.libraryLate = true
		return result
	}
	var finished T
	go func() {
		defer close(done)
		defer recovery.Recover(new(error))
		finished = work()
	}()
	if wait(s.ctx, done, s.libraryWait) {
		return finished
	}
	s.libraryLate = true
	return result
}

// libraryScans keeps the words of the library files that have been scanned lately. When the young
// generation is full, it replaces the old one.
type libraryScans struct {
	scanning sync.Mutex // held during a scan, so that two questions do not both scan a large folder

	mu         sync.Mutex
	young, old map[string]*File
}

// get returns a file's words, or nil if it has changed or has not been scanned.
func (c *libraryScans) get(entry library.File) *File {
	c.mu.Lock()
	defer c.mu.Unlock()
	file := cmp.Or(c.young[entry.Path], c.old[entry.Path])
	if file == nil || !file.stamp.matches(libraryStamp(entry)) {
		return nil
	}
	c.keep(file)
	return file
}

// scan reads a file, and keeps its words.
func (c *libraryScans) scan(entry library.File) *File {
	c.scanning.Lock()
	defer c.scanning.Unlock()
	if file := c.get(entry); file != nil {
		return file
	}
	file := &File{Path: entry.Path, Language: extractors.ForPath(entry.Path), stamp: libraryStamp(entry)}
	if !skipped(entry.Path, file.Language, entry.Size()) {
		text, _ := entry.Read() // a file that cannot be read has no words
		file.scanText([]byte(text))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.keep(file)
	return file
}

func libraryStamp(file library.File) stamp {
	return stampOf(folders.Stamp{Size: file.Size(), Modified: file.ModTime().UnixNano()}, time.Now())
}

func (c *libraryScans) keep(file *File) {
	const maxFiles = 4000
	if c.young == nil || len(c.young) == maxFiles {
		c.old, c.young = c.young, map[string]*File{}
	}
	c.young[file.Path] = file
}
