package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"

	"aiserve/assistant/workspace/notebook"
)

// MaxFileBytes is the size past which a file on disk is not read.
const MaxFileBytes = 16 << 20

// The reasons for which a file has no text to give.
var (
	ErrBinary   = errors.New("it is a binary file")
	ErrTooLarge = fmt.Errorf("it is larger than %d MB", MaxFileBytes>>20)
)

// ReadText reads and decodes a regular file. Pipes and devices are refused, since they can block.
func ReadText(path string) (string, error) { return readAgain(path, "") }

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// readAgain returns last itself if the file still holds it, which spares a copy.
func readAgain(path, last string) (string, error) {
	raw := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(raw)
	if err := readInto(raw, path); err != nil {
		return "", err
	}
	if content := raw.Bytes(); string(content) == last { // compared in place
		return last, nil
	}
	return asText(raw.String())
}

func asText(raw string) (string, error) {
	text := Decode(raw)
	if strings.IndexByte(text[:min(len(text), binaryProbe)], 0) >= 0 {
		return "", ErrBinary
	}
	return text, nil
}

// readable turns a file's bytes into the text that a model may read.
func readable(name, raw string) (string, error) {
	text, err := asText(raw)
	if err != nil {
		return "", err
	}
	return notebook.Readable(name, text)
}

// readInto replaces raw's content with the bytes of a regular file.
func readInto(raw *bytes.Buffer, path string) error {
	size, err := regularSize(path)
	if err != nil {
		return err
	} else if size > MaxFileBytes {
		return ErrTooLarge
	}
	raw.Grow(int(size) + bytes.MinRead)
	return fill(raw, path, MaxFileBytes)
}

// ReadStart returns at most limit bytes of a regular file, as they are.
func ReadStart(path string, limit int64) ([]byte, error) {
	var raw bytes.Buffer
	_, err := regularSize(path)
	if err == nil {
		err = fill(&raw, path, limit)
	}
	return raw.Bytes(), err
}

func regularSize(path string) (int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, Cause(err)
	} else if !info.Mode().IsRegular() {
		return 0, errors.New("it is not a regular file")
	}
	return info.Size(), nil
}

// Skim reads a listed file's bytes, which serve only to tell whether it is worth reading properly.
func (v *View) Skim(raw *bytes.Buffer, name string) error {
	return fill(raw, v.Root+"/"+name, MaxFileBytes)
}

func fill(raw *bytes.Buffer, path string, limit int64) error {
	// Asking for no blocking spares the calls that would set it, and makes a pipe harmless.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return Cause(err)
	}
	defer func() { _ = file.Close() }()
	raw.Reset()
	_, err = raw.ReadFrom(io.LimitReader(file, limit))
	return Cause(err)
}

// Cause strips the absolute path from an error: callers name the file as the user does.
func Cause(err error) error {
	if pathError, ok := errors.AsType[*os.PathError](err); ok {
		return pathError.Err
	}
	return err
}
