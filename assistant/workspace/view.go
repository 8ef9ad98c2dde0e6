package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"aiserve/assistant/workspace/folders"
	"aiserve/assistant/workspace/notebook"
)

// View reads one root at one moment. Everything that can reach a model is read through it.
// Paths are relative to the root, with forward slashes.
type View struct {
	Editor
	Root      string         // "" when there is no folder, and nothing on disk can be read
	Libraries *LibraryAccess // nil when libraries are not read
	Folders   *folders.Cache // the view's own, unless it is given one that outlasts it
	Merge     MergeFunc      // nil when an unsaved buffer hides any change on disk

	home       string
	private    []pattern
	rules      sync.Map // folder to *folderRules
	fetched    sync.Map // name to the func() *Document that asks the editor
	unreadable sync.Map // its keys are the messages of each IgnoreFileError so far
}

// ErrOutside is returned for a path, or the target of a link, outside the root.
var ErrOutside = errors.New("it is outside the workspace")

// NewView opens root. home is the user's home folder, and private holds more patterns to withhold.
func NewView(editor Editor, root, home string, private []string) *View {
	return &View{Editor: editor, Root: root, Folders: folders.New(root, ""), home: home, private: parseOwnPatterns(private, "")}
}

// Abs returns the absolute path of name.
func (v *View) Abs(name string) string { return filepath.Join(v.Root, filepath.FromSlash(name)) }

// Resolve follows name's links and checks both it and its target against the privacy rules.
func (v *View) Resolve(name string, isFolder bool) (string, error) {
	if v.fileless(name) != nil {
		return name, nil
	}
	name = path.Clean(name)
	if v.Root == "" || !filepath.IsLocal(filepath.FromSlash(name)) {
		return "", ErrOutside
	}
	if err := v.Withheld(name, isFolder); err != nil {
		return "", err
	}
	target, inside := Relative(v.Root, RealPath(v.Abs(name)))
	if !inside {
		return "", ErrOutside
	}
	if target != name {
		return target, v.Withheld(target, isFolder)
	}
	return name, nil
}

// Read returns a file's decoded text: its buffer if that is unsaved, else the disk. Of a notebook
// it returns the script, which has no outputs.
func (v *View) Read(name string) (string, error) { return v.ReadAgain(name, "") }

// ReadAgain is Read for a caller that has the text from last time.
func (v *View) ReadAgain(name, last string) (string, error) {
	name, err := v.Resolve(name, false)
	if err != nil {
		return "", err
	}
	text, err := v.readResolved(name, last)
	if err != nil {
		return "", err
	}
	return notebook.Readable(name, text)
}

// ReadStored is Read, but of a notebook it returns the JSON. That must not reach a model.
func (v *View) ReadStored(name string) (string, error) {
	name, err := v.Resolve(name, false)
	if err != nil {
		return "", err
	}
	return v.readResolved(name, "")
}

func (v *View) readResolved(name, last string) (string, error) {
	document := v.Buffer(name)
	if document == nil {
		return readAgain(v.Abs(name), last)
	}
	text, err := v.ReadBuffer(document)
	if err != nil {
		return "", err
	}
	// Many editors do not notice when a file changes under them.
	if !document.Unsaved() {
		return readAgain(v.Abs(name), text)
	}
	if merged, _ := v.MergedText(document); merged != document.Text { // In a conflict, the user's text wins.
		return Decode(merged), nil
	}
	return text, nil
}

// ReadRaw is ReadStored without decoding, for text that is to be edited.
func (v *View) ReadRaw(name string) (string, error) {
	text, err := v.ReadStored(name)
	if err != nil {
		return "", err
	}
	name, _ = v.Resolve(name, false) // ReadStored has checked it
	if document := v.Buffer(name); document != nil {
		if merged, _ := v.MergedText(document); document.Unsaved() || Decode(merged) == text {
			return merged, nil
		}
	}
	var raw bytes.Buffer
	err = readInto(&raw, v.Abs(name))
	return raw.String(), err
}

// ReadBuffer returns an open document's decoded text, unless the name that it was opened by is private.
func (v *View) ReadBuffer(document *Document) (string, error) {
	if err := v.WithheldURI(document.URI); err != nil {
		return "", err
	}
	return asText(document.Text)
}

// IsFile reports whether name is a file or an open buffer. It may still be withheld.
func (v *View) IsFile(name string) bool {
	info := v.stat(name)
	return info != nil && info.Mode().IsRegular() || v.Buffer(name) != nil && v.Buffer(name).Unsaved()
}

// IsFolder reports whether name is a folder. It may still be withheld.
func (v *View) IsFolder(name string) bool {
	info := v.stat(name)
	return info != nil && info.IsDir()
}

func (v *View) stat(name string) os.FileInfo {
	if v.Root == "" || !filepath.IsLocal(filepath.FromSlash(name)) {
		return nil
	}
	info, _ := os.Stat(v.Abs(name)) // nil says all that callers need
	return info
}

// Buffer returns the open document for name, or nil.
func (v *View) Buffer(name string) *Document {
	return cmp.Or(v.fileless(name), v.documents[v.Abs(name)], v.fetchedBuffer(name))
}

// fileless returns the document, such as "untitled:1", whose URI is its only name.
func (v *View) fileless(name string) *Document {
	if document := v.documents[name]; document != nil && document.URI == name && !strings.Contains(name, "/") {
		return document
	}
	return nil
}

// OpenFiles returns the open documents inside the root that may be read.
func (v *View) OpenFiles() (names []string) {
	for _, document := range v.Documents() {
		if name, inside := Relative(v.Root, document.Key); inside && v.Withheld(name, false) == nil && v.WithheldURI(document.URI) == nil {
			names = append(names, name)
		}
	}
	return names
}

// HoldsHome reports whether the root is the home folder or above it, and so is no project.
func (v *View) HoldsHome() bool {
	_, inside := Relative(v.Root, v.home)
	return inside
}
