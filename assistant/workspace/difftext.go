package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
)

// Texts is both sides of a changed file, decoded.
type Texts struct {
	Before, After string
	Lossy         bool // a side is not UTF-8
	SameBytes     bool
}

// Texts reads both sides of a file.
func (v *View) Texts(ctx context.Context, file FileDiff) (texts Texts, err error) {
	if file.opaque != nil {
		return texts, file.opaque
	}
	var before, after string
	if !file.Added {
		if before, err = file.blob(ctx, file.before); err != nil {
			return texts, err
		}
	}
	if !file.Gone {
		if after, err = v.bytesAfter(ctx, file); err != nil {
			return texts, err
		}
	}
	texts.Lossy, texts.SameBytes = Lossy(before) || Lossy(after), before == after
	if texts.Before, err = readable(file.OldPath, before); err != nil {
		return texts, err
	}
	texts.After, err = readable(file.Path, after)
	return texts, err
}

func (v *View) bytesAfter(ctx context.Context, file FileDiff) (string, error) {
	if file.after != "" {
		return file.blob(ctx, file.after)
	}
	if _, err := v.Resolve(file.Path, false); err != nil {
		return "", err
	}
	var raw bytes.Buffer
	if err := readInto(&raw, v.Abs(file.Path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return raw.String(), nil
}

func (f FileDiff) blob(ctx context.Context, id string) (string, error) {
	raw, err := f.call.run(ctx, "cat-file", "blob", id)
	if len(raw) >= maxGitOutput {
		return "", fmt.Errorf("it is larger than %d MB", maxGitOutput>>20)
	}
	return raw, err
}
