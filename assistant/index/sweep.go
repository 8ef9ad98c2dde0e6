package index

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// The limits of one sweep. Folders are visited level by level, so what is left out is deepest.
const (
	maxFiles      = 250_000
	maxHomeFiles  = 20_000 // when the root is the home folder or above it
	maxSweepBytes = 2 << 30
	maxSweepTime  = 30 * time.Second
	maxOtherBytes = 256 << 10 // of a file in no known language
	// racyWindow is how recent a change must be for another to hide behind the same timestamp.
	racyWindow = 50 * time.Millisecond
)

// File is what the index keeps about a file.
type File struct {
	Path     string
	Language *extractors.Language // nil for other files
	words    filter               // empty for what is binary or too large
	stamp    stamp
}

type stamp struct{ size, modified int64 }

// IsText reports whether the file was scanned.
func (f *File) IsText() bool { return len(f.words) > 0 }

// listing is the result of a sweep. It is immutable.
type listing struct {
	files   []*File // by path
	partial bool    // a limit was reached
	took    time.Duration
	ended   time.Time

	naming sync.Once
	byName map[string][]string
}

// named lists the paths whose last name is base.
func (l *listing) named(base string) []string {
	l.naming.Do(func() {
		l.byName = map[string][]string{}
		for _, file := range l.files {
			l.byName[path.Base(file.Path)] = append(l.byName[path.Base(file.Path)], file.Path)
		}
	})
	return l.byName[base]
}

func (l *listing) file(name string) *File {
	if i, ok := slices.BinarySearchFunc(l.files, name, func(f *File, name string) int { return strings.Compare(f.Path, name) }); ok {
		return l.files[i]
	}
	return nil
}

// sweep lists the root, and scans the files that are new or have changed since old. It tells
// progress of the files so far after each level.
func sweep(view *workspace.View, old *listing, stopped func() bool, progress func([]*File)) *listing {
	started := time.Now()
	limit := int64(maxFiles)
	if view.HoldsHome() {
		limit = maxHomeFiles
	}
	var count, scanned atomic.Int64
	var partial atomic.Bool
	exhausted := func() bool {
		if count.Add(1) > limit || scanned.Load() > maxSweepBytes || time.Since(started) > maxSweepTime || stopped() {
			partial.Store(true)
		}
		return partial.Load()
	}

	var files []*File
	for entries := range Walk(view, ".", exhausted) {
		found := make([]*File, len(entries))
		InParallel(len(entries), func(i int, buffer *bytes.Buffer) {
			if !exhausted() {
				buffer.Reset()
				found[i] = examine(view, entries[i], old.file(entries[i].Path), buffer)
				scanned.Add(int64(buffer.Len()))
			}
		})
		files = append(files, slices.DeleteFunc(found, func(f *File) bool { return f == nil })...)
		progress(files)
	}
	return &listing{files: slices.SortedFunc(slices.Values(files), byPath), partial: partial.Load(), took: time.Since(started), ended: time.Now()}
}

func byPath(a, b *File) int { return strings.Compare(a.Path, b.Path) }

// examine returns old if the file has not changed, and else scans it.
func examine(view *workspace.View, entry workspace.Entry, old *File, buffer *bytes.Buffer) *File {
	info, err := entry.Info()
	if err != nil {
		return nil
	}
	now := stamp{info.Size(), info.ModTime().UnixNano()}
	if old != nil && old.stamp == now {
		return old
	}
	file := &File{Path: entry.Path, Language: extractors.ForPath(entry.Path), stamp: now}
	if time.Since(info.ModTime()).Abs() < racyWindow {
		file.stamp = stamp{}
	}
	if now.size > extractors.MaxParseBytes || file.Language == nil && now.size > maxOtherBytes || generated(entry.Name()) {
		return file
	}
	if view.Skim(buffer, entry) != nil {
		return file
	}
	if text := buffer.Bytes(); bytes.IndexByte(text[:min(len(text), 8000)], 0) < 0 && !bytes.HasPrefix(text, []byte("\uFEFF")) {
		file.words = scanUnlessBundle(text)
	} else if file.Language != nil {
		file.words = scanUnlessBundle([]byte(workspace.Decode(string(text))))
	}
	return file
}

// scanUnlessBundle passes over minified text, whose names help nobody.
func scanUnlessBundle(text []byte) filter {
	const maxAverageLine = 1000
	if len(text) > 8*maxAverageLine && bytes.Count(text, []byte("\n")) < len(text)/maxAverageLine {
		return nil
	}
	return scan(text)
}

func generated(name string) bool {
	switch path.Ext(name) {
	case ".lock", ".sum", ".map", ".svg", ".png", ".jpg", ".gif", ".pdf", ".zip", ".gz", ".pyc", ".o", ".class", ".woff2":
		return true
	}
	return strings.Contains(name, "-lock.") || strings.Contains(name, ".min.")
}
