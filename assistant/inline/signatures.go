package inline

import (
	"context"
	"sync/atomic"
	"time"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/support/recovery"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
)

const (
	signatureTokens   = 800
	signatureLifetime = time.Minute
	// A request waits this long for signatures if it has none from a moment ago.
	firstSignatureWait = 100 * time.Millisecond
	signatureWait      = 2 * time.Millisecond
)

// signatureCache holds the declarations from other files that went with the last suggestion.
type signatureCache struct{ latest atomic.Pointer[signatures] }

type signatures struct {
	uri   string
	files []model.File
	at    time.Time
}

// gather starts to gather the signatures for a location, and returns the function that waits for them.
func (c *signatureCache) gather(code *index.Index, view *workspace.View, masker *redact.Masker, location workspace.Location) (await func() []model.File) {
	wait := firstSignatureWait
	if _, cached := c.recent(location.URI); cached {
		wait = signatureWait
	}
	timeout, done := time.After(wait), make(chan struct{})
	go func() {
		defer close(done)
		defer recovery.Recover(new(error))
		ctx, cancel := context.WithTimeout(context.Background(), firstSignatureWait)
		defer cancel()
		files := code.Peek(ctx, view)
		if focus, err := gather.Locate(files, location); err == nil {
			c.latest.Store(&signatures{location.URI, gather.Signatures(ctx, files, masker, focus, signatureTokens), time.Now()})
		}
	}()
	return func() []model.File {
		select {
		case <-done:
		case <-timeout:
		}
		files, _ := c.recent(location.URI)
		return files
	}
}

func (c *signatureCache) recent(uri string) (files []model.File, found bool) {
	latest := c.latest.Load()
	if latest == nil || latest.uri != uri || time.Since(latest.at) >= signatureLifetime {
		return nil, false
	}
	return latest.files, true
}
