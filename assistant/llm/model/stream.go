package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/tidwall/gjson"
)

// maxCount caps each token count that a server reports, so that no sum of them overflows.
const maxCount = 1 << 30

// ErrSilent ends a call to a server that has sent nothing for too long.
var ErrSilent = errors.New("the model server went silent")

// Assembly accumulates a reply as it arrives. A wire format adds to it from each event.
type Assembly struct {
	Usage Usage
	Done  bool // no more events follow

	finishReason, finishDetail string // why the reply has ended, in the server's words

	receive       func(Delta)
	channels      channelSplitter
	think         ThinkSplitter
	calls         []*partialCall
	argumentBytes int // the size of all calls' arguments so far
}

// AddText takes the next piece of the answer.
func (a *Assembly) AddText(text string) { a.channels.split(text, a.splitThinking) }

func (a *Assembly) splitThinking(delta Delta) {
	a.AddReasoning(delta.Reasoning)
	a.deliver(a.think.Split(delta.Text))
}

// flush passes on what was still held when the reply ended.
func (a *Assembly) flush() {
	a.splitThinking(a.channels.rest())
	a.deliver(a.think.Rest())
}

// AddReasoning takes the next piece of reasoning.
func (a *Assembly) AddReasoning(text string) { a.deliver(Delta{Reasoning: text}) }

func (a *Assembly) deliver(delta Delta) {
	if delta != (Delta{}) {
		a.receive(delta)
	}
}

// Stream sends a request with post, and reads the response in the given format. The SDKs' own streams
// are not used: they report no error for a reply that is cut short, or that is no stream at all.
//
// Only silence ends a call. There is no limit on total time, since a local model can take minutes.
func (s Server) Stream(ctx context.Context, post func(context.Context) (*http.Response, error), format StreamFormat, receive func(Delta)) (Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(s.IdleTimeout, func() { cancel(fmt.Errorf("%w for %v", ErrSilent, s.IdleTimeout)) })
	defer watchdog.Stop()

	a := &Assembly{receive: receive}
	response, err := post(ctx)
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		err = format.decode(activityReader{response.Body, func() { watchdog.Reset(s.IdleTimeout) }}, a)
		a.flush()
	}
	if serverErr, ok := errors.AsType[*ServerError](err); ok {
		serverErr.Remote = s.Remote
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return Reply{Usage: a.Usage}, err
	}
	return a.reply()
}

// activityReader calls onRead after each read, which restarts the timeout on silence.
type activityReader struct {
	io.Reader
	onRead func()
}

func (w activityReader) Read(p []byte) (int, error) {
	defer w.onRead()
	return w.Reader.Read(p)
}

// Count is the first of the numbers at paths that is not zero.
func Count(object gjson.Result, paths ...string) (count int) {
	for _, path := range paths {
		count = cmp.Or(count, int(min(max(object.Get(path).Int(), 0), maxCount)))
	}
	return count
}
