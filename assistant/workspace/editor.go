// Package workspace is the user's code as it is now: the editor's buffers over the disk,
// behind the rules on what may be read.
package workspace

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"go.lsp.dev/uri"
)

// Editor is what a front end has open at one moment. It is immutable: changes return a new one.
type Editor struct {
	Roots     []string // real paths
	Encoding  Encoding
	Reports   Reports
	documents map[string]*Document

	// Fetch is set by an editor that cannot list its buffers. It returns the buffer of the file
	// with this key, or nil if the disk speaks for that file.
	Fetch func(key string) *Document
}

// Document is one version of an open buffer.
type Document struct {
	URI        string // as the editor spells it
	Key        string // the same for every spelling: see KeyOf
	LanguageID string
	Version    int32
	Text       string
	Serial     uint64 // stays the same from its opening until it is closed

	saved    *string                 // what it held when it last matched the disk
	base     *atomic.Pointer[string] // the version of its file that it was typed on top of; nil if there is none
	loaded   *string                 // the first of those versions, which is the last that the editor knows of; nil if it is unknown
	lastSave Save
}

// Save is one time that the editor has written a buffer to its file.
type Save struct {
	At   time.Time
	Text string
}

// LastSave returns the buffer's latest save. It is zero if the buffer has not been saved since it was opened.
func (d *Document) LastSave() Save { return d.lastSave }

// ErrMoved means that a text is no longer the one that an edit was merged with.
var ErrMoved = errors.New("it kept changing while the edit was being applied")

// Change replaces a range, or with no range the whole text.
type Change struct {
	Range *Range `json:"range"`
	Text  string `json:"text"`
}

// KeyOf returns a file's real path, or the URI itself for a document that is not a file.
func KeyOf(documentURI string) string {
	if path := PathOf(documentURI); path != "" {
		return RealPath(path)
	}
	return documentURI
}

// PathOf returns the path in a file URI with its links unresolved, or "" for any other URI.
func PathOf(documentURI string) string {
	parsed, err := uri.Parse(documentURI)
	if err != nil || !parsed.IsFile() {
		return ""
	}
	if parsed.Query() != "" || parsed.Fragment() != "" {
		// A file has neither, so these are "?" and "#" that the editor left unescaped.
		return PathOf(escapeSeparators.Replace(documentURI))
	}
	return filepath.Clean(parsed.FsPath())
}

var escapeSeparators = strings.NewReplacer("?", "%3F", "#", "%23")

// URIOf returns the file URI of an absolute path.
func URIOf(path string) string { return uri.File(path).String() }

// Document returns the open buffer for any spelling of a URI, or nil.
func (e Editor) Document(documentURI string) *Document {
	for _, document := range e.documents {
		if document.URI == documentURI {
			return document
		}
	}
	return e.documents[KeyOf(documentURI)]
}

// Documents returns the open buffers, ordered by key.
func (e Editor) Documents() (documents []*Document) {
	for _, key := range slices.Sorted(maps.Keys(e.documents)) {
		documents = append(documents, e.documents[key])
	}
	return documents
}

var openedDocuments atomic.Uint64

// Open adds a buffer.
func (e Editor) Open(document Document) Editor {
	if document.Key == "" {
		document.Key = KeyOf(document.URI)
	}
	if document.Serial == 0 {
		document.Serial = openedDocuments.Add(1)
	}
	onDisk, err := ReadText(document.Key)
	matches := err == nil && onDisk == Decode(document.Text)
	if matches {
		document.saved = new(document.Text)
		document = document.BasedOn(onDisk)
	} else if err == nil && document.base == nil {
		document = document.BasedOn(onDisk)
		document.loaded = nil // It may have been typed on an older version, and lack a change that nobody can name now.
	}
	return e.with(document.Key, &document)
}

// Save notes that a buffer has been written.
func (e Editor) Save(documentURI string) Editor {
	if document := e.Document(documentURI); document != nil {
		saved := document.BasedOn(Decode(document.Text))
		saved.lastSave = Save{At: time.Now(), Text: document.Text}
		return e.Open(saved)
	}
	return e
}

// Unsaved reports whether the buffer holds text that was never on disk.
func (d *Document) Unsaved() bool { return d.saved == nil || *d.saved != d.Text }

// Change applies changes in order. A document that is not open is left alone.
func (e Editor) Change(documentURI string, version int32, changes []Change) Editor {
	old := e.Document(documentURI)
	if old == nil {
		return e
	}
	document := *old
	document.Version = version
	for _, change := range changes {
		start, end := 0, len(document.Text)
		if change.Range != nil {
			start, end = e.Encoding.Offsets(document.Text, *change.Range)
		}
		document.Text = document.Text[:start] + change.Text + document.Text[end:]
	}
	if len(changes) == 0 || old.Unsaved() && !old.mayReload(changes, document.Text) {
		return e.with(document.Key, &document)
	}
	return e.Open(document) // this may be the editor reloading the file
}

// mayReload reports whether changes, which give an unsaved buffer this text, could be the editor
// loading a newer file. Keystrokes are too frequent to read the file for.
func (d *Document) mayReload(changes []Change, text string) bool {
	if len(changes) == 1 && len(changes[0].Text) <= utf8.UTFMax && len(d.Text)-len(text) <= utf8.UTFMax {
		return false
	}
	_, _, changed := d.changeOnDisk()
	return changed
}

// Close drops a buffer, so that the disk speaks for the file again.
func (e Editor) Close(documentURI string) Editor {
	if document := e.Document(documentURI); document != nil {
		return e.with(document.Key, nil)
	}
	return e
}

func (e Editor) with(key string, document *Document) Editor {
	documents := make(map[string]*Document, len(e.documents)+1)
	maps.Copy(documents, e.documents)
	if documents[key] = document; document == nil {
		delete(documents, key)
	}
	e.documents = documents
	return e
}
