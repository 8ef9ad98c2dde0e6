package workspace

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrMoved means that a text is no longer the one that an edit was merged with.
var ErrMoved = errors.New("it kept changing while the edit was being applied")

// Replace writes a file atomically, if it still holds old.
func (v *View) Replace(name, old, text string) error {
	info, err := os.Stat(v.Abs(name))
	if err != nil {
		return cause(err)
	} else if info.Mode().Perm()&0o200 == 0 {
		return errors.New("it is read-only")
	}
	return v.viaDraft(name, text, func(draft string) error {
		if err := errors.Join(os.Chmod(draft, info.Mode()), v.holds(name, old)); err != nil {
			return err
		}
		return os.Rename(draft, v.Abs(name))
	})
}

// Create writes a new file atomically, and never over one that exists.
func (v *View) Create(name, text string) error {
	if err := os.MkdirAll(filepath.Dir(v.Abs(name)), 0o777); err != nil {
		return cause(err)
	}
	return v.viaDraft(name, text, func(draft string) error {
		if info, err := os.Lstat(v.Abs(name)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return errors.New("it is a link that leads nowhere")
		} else if !errors.Is(err, fs.ErrNotExist) {
			return ErrMoved
		}
		return os.Rename(draft, v.Abs(name))
	})
}

// Remove deletes a file, if it still holds old.
func (v *View) Remove(name, old string) error {
	if err := v.holds(name, old); err != nil {
		return err
	}
	return cause(os.Remove(v.Abs(name)))
}

func (v *View) holds(name, text string) error {
	var raw bytes.Buffer
	err := readInto(&raw, v.Abs(name))
	if err == nil && raw.String() != text {
		return ErrMoved
	}
	return err
}

func (v *View) viaDraft(name, text string, publish func(draft string) error) error {
	draft := filepath.Join(filepath.Dir(v.Abs(name)), ".aiserve-"+rand.Text())
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return cause(err)
	}
	defer func() { _ = os.Remove(draft) }() // it is gone already if all went well
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return cause(err)
	}
	return cause(publish(draft))
}
