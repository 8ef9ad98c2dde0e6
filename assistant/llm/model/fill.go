package model

import (
	"context"
	"errors"
)

// Filler writes the text that belongs between two others, with a model that was trained to.
type Filler interface {
	Fill(ctx context.Context, gap Gap) (text string, reply Reply, err error)
}

// Gap is a place in a file.
type Gap struct {
	Before, After string
	Files         []File // other code that bears on it
	MaxTokens     int
}

// File is all or part of a file.
type File struct{ Path, Text string }

// ErrNoFill is wrapped by the error of a server that says that its model cannot fill a gap.
var ErrNoFill = errors.New("this model has no fill-in-the-middle")
