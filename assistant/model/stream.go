package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// ErrSilent ends a call to a server that has sent nothing for too long.
var ErrSilent = errors.New("the model server went silent")

// Watchdog cancels a call on silence. There is no limit on total time, since a local model
// can take minutes over a long answer.
type Watchdog struct {
	timer *time.Timer
	limit time.Duration
}

// Watch returns a context that ends with ErrSilent, and the function that releases it.
func Watch(ctx context.Context, limit time.Duration) (context.Context, Watchdog, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() { cancel(fmt.Errorf("%w for %v", ErrSilent, limit)) })
	return ctx, Watchdog{timer, limit}, func() {
		timer.Stop()
		cancel(nil)
	}
}

// Reading counts each read from body as a sign of life.
func (w Watchdog) Reading(body io.Reader) io.Reader { return watchedReader{body, w} }

type watchedReader struct {
	body io.Reader
	Watchdog
}

func (r watchedReader) Read(p []byte) (int, error) {
	defer r.timer.Reset(r.limit)
	return r.body.Read(p)
}
