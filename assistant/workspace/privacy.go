package workspace

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The reasons for which a file is never read.
var (
	ErrSecret     = errors.New("files of its kind hold secrets")
	ErrGitIgnored = errors.New("git ignores it")
	ErrPrivate    = errors.New("it is listed in .aiserveignore or the ignore setting")
)

// Withheld returns why name must not be read, or nil.
func (v *View) Withheld(name string, isFolder bool) error {
	if name == "." {
		return v.rulesIn(name).closed
	}
	return v.rulesIn(path.Dir(name)).withheld(name, isFolder)
}

// Confidential reports whether name is secret or private, whatever git says of it.
func (v *View) Confidential(name string, isFolder bool) bool {
	return v.Confidentiality(name, isFolder) != nil
}

// Confidentiality returns why name is confidential, or nil.
func (v *View) Confidentiality(name string, isFolder bool) error {
	if name == "." {
		return v.rulesIn(name).closed
	}
	return v.rulesIn(path.Dir(name)).confidential(name, isFolder)
}

// Confidential reports whether an entry is secret or private.
func (e Entry) Confidential() bool { return e.Withheld != nil && !errors.Is(e.Withheld, ErrGitIgnored) }

// WithheldURI checks a document by the name in its URI, which may be a link's.
func (v *View) WithheldURI(documentURI string) error {
	spelled := PathOf(documentURI)
	if spelled == "" {
		spelled, _, _ = strings.Cut(documentURI[strings.IndexByte(documentURI, ':')+1:], "?")
	} else if name, inside := Relative(v.Root, filepath.Join(RealPath(filepath.Dir(spelled)), filepath.Base(spelled))); inside {
		return v.Withheld(name, false)
	}
	if secretPath(filepath.ToSlash(spelled)) {
		return ErrSecret
	}
	return nil
}

// Readable deletes from names the files that are withheld.
func (v *View) Readable(names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return v.Withheld(name, false) != nil })
}
