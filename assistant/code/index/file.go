package index

import (
	"bytes"
	"path"
	"strings"
	"sync/atomic"
	"time"

	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/folders"
	"aiserve/assistant/workspace/notebook"
	"aiserve/extractors"
)

// maxOtherBytes is the size past which a file in no known language is not scanned.
const maxOtherBytes = 256 << 10

// File is what the index keeps about a file.
type File struct {
	Path     string
	Language *extractors.Language // nil for other files
	words    bloomFilter          // empty if the file is binary or too large
	stamp    stamp

	prominence atomic.Uint64 // the bits of a float64, or zero until it is asked for
}

// IsText reports whether the file was scanned.
func (f *File) IsText() bool { return len(f.words) > 0 }

// stamp is the size and the times of a file or folder. The zero stamp matches nothing.
type stamp struct {
	size, modified int64
	changed        int64 // an archiver can set the other time back, but not this one
}

// stampOf returns the zero stamp after a very recent change, since a second change could get the same timestamp.
func stampOf(file folders.Stamp, now time.Time) stamp {
	modified, tick := time.Unix(0, file.Modified), 50*time.Millisecond
	if modified.Nanosecond() == 0 {
		tick = 2 * time.Second // as on FAT
	}
	if now.Sub(modified).Abs() < tick {
		return stamp{}
	}
	return stamp{file.Size, file.Modified, file.Changed}
}

func (s stamp) matches(other stamp) bool { return s == other && s != stamp{} }

// scanFile reads a file that has this size and stamp. It leaves the file's content in buffer.
func scanFile(view *workspace.View, name string, size int64, current stamp, buffer *bytes.Buffer) *File {
	file := &File{Path: name, Language: extractors.ForPath(name), stamp: current}
	buffer.Reset()
	if skipped(name, file.Language, size) {
		return file
	}
	if view.Skim(buffer, name) != nil {
		file.stamp = stamp{} // it may become readable with no new timestamp
		return file
	}
	text := buffer.Bytes()
	if bytes.IndexByte(text[:min(len(text), 8000)], 0) >= 0 || bytes.HasPrefix(text, []byte("\uFEFF")) {
		if file.Language == nil {
			return file
		}
		text = []byte(workspace.Decode(string(text)))
	}
	if notebook.HasExtension(name) {
		script, err := notebook.Readable(name, string(text))
		if err != nil {
			return file
		}
		text = []byte(script)
	}
	file.scanText(text)
	return file
}

func (f *File) scanText(text []byte) {
	if !minified(text) {
		f.words = scan(text, f.Language)
	}
}

// languageOf is extractors.Detect, but it also outlines a Python notebook. In the script of any
// other, the comments that divide the cells might not parse.
func languageOf(name, languageID, text string) *extractors.Language {
	if notebook.Language(name, text) == "python" {
		languageID = "python"
	}
	return extractors.Detect(name, languageID, text)
}

// Generated reports whether a file is of a kind that the index skips, such as a lock file.
func Generated(name, text string) bool {
	return skipped(name, extractors.ForPath(name), int64(len(text))) || minified([]byte(text))
}

func skipped(name string, language *extractors.Language, size int64) bool {
	name = path.Base(name)
	if notebook.HasExtension(name) { // most of its size may be outputs
		return size > workspace.MaxFileBytes
	}
	switch path.Ext(name) {
	case ".lock", ".sum", ".map", ".svg", ".png", ".jpg", ".gif", ".pdf", ".zip", ".gz", ".pyc", ".o", ".class", ".woff2":
		return true
	}
	return strings.Contains(name, "-lock.") || strings.Contains(name, ".min.") || size > extractors.MaxParseBytes || language == nil && size > maxOtherBytes
}

func minified(text []byte) bool {
	const maxAverageLine = 1000
	return len(text) > 8*maxAverageLine && bytes.Count(text, []byte("\n")) < len(text)/maxAverageLine
}
