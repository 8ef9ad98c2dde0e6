package index

import (
	"bytes"
	"io/fs"
	"path"
	"strings"
	"time"

	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// maxOtherBytes is the size past which a file in no known language is not scanned.
const maxOtherBytes = 256 << 10

// File is what the index keeps about a file.
type File struct {
	Path     string
	Language *extractors.Language // nil for other files
	words    filter               // empty for what is binary or too large
	stamp    stamp
}

// IsText reports whether the file was scanned.
func (f *File) IsText() bool { return len(f.words) > 0 }

// stamp changes when its file or folder does. The zero stamp is never current.
type stamp struct{ size, modified int64 }

// stampOf is zero for a change so recent that another could hide behind the same timestamp.
func stampOf(info fs.FileInfo, now time.Time) stamp {
	tick := 50 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		tick = 2 * time.Second // as on FAT
	}
	if now.Sub(info.ModTime()).Abs() < tick {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

func (s stamp) is(other stamp) bool { return s == other && s != stamp{} }

// scanFile reads a file that has this size and stamp. What it has read stays in buffer.
func scanFile(view *workspace.View, name string, size int64, now stamp, buffer *bytes.Buffer) *File {
	file := &File{Path: name, Language: extractors.ForPath(name), stamp: now}
	if buffer.Reset(); passedOver(name, file.Language, size) {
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
	if !minified(text) {
		file.words = scan(text)
	}
	return file
}

// Generated reports whether a file is of a kind that the index passes over, such as a lock file.
func Generated(name, text string) bool {
	return passedOver(name, extractors.ForPath(name), int64(len(text))) || minified([]byte(text))
}

func passedOver(name string, language *extractors.Language, size int64) bool {
	switch name = path.Base(name); path.Ext(name) {
	case ".lock", ".sum", ".map", ".svg", ".png", ".jpg", ".gif", ".pdf", ".zip", ".gz", ".pyc", ".o", ".class", ".woff2":
		return true
	}
	return strings.Contains(name, "-lock.") || strings.Contains(name, ".min.") || size > extractors.MaxParseBytes || language == nil && size > maxOtherBytes
}

func minified(text []byte) bool {
	const maxAverageLine = 1000
	return len(text) > 8*maxAverageLine && bytes.Count(text, []byte("\n")) < len(text)/maxAverageLine
}
