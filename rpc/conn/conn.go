// Package conn is a JSON-RPC connection that keeps wire order, cancels work, and outlives
// bad messages and panics. It is the only owner of the JSON-RPC library.
package conn

import (
	"bufio"
	"context"
	"io"
	"log"
	"strings"
	"sync"
	"time"

	"aiserve/assistant/support/recovery"

	"go.lsp.dev/jsonrpc2"
)

// Codec turns params and results into JSON and back.
type Codec = jsonrpc2.Codec

// Router finds the method for a message. It returns nil for one that it does not know.
type Router func(method string) (Method, error)

// Conn is one peer.
type Conn struct {
	peer  jsonrpc2.Conn
	codec Codec

	ctx      context.Context // ends with the connection
	stop     context.CancelFunc
	requests sync.Map // jsonrpc2.ID to context.CancelFunc

	mu   sync.Mutex // keeps work from starting once Serve is waiting for it
	work sync.WaitGroup

	settle func() // waits for the responses of work that has ended; nil if the peer would not read them
}

// drainTime is how long cancelled work gets to store what it has.
const drainTime = 900 * time.Millisecond

// New frames messages on in and out as LSP does. Nothing is read until Serve.
func New(ctx context.Context, in io.Reader, out io.Writer, codec Codec) *Conn {
	c := &Conn{codec: codec}
	c.ctx, c.stop = context.WithCancel(ctx)
	frames := &stream{jsonrpc2.NewHeaderStream(writeOnly{Writer: out}), headed{bufio.NewReaderSize(in, 32<<10)}.frame, c.stop}
	c.peer = jsonrpc2.NewConn(frames, jsonrpc2.WithCodec(codec))
	return c
}

// Serve handles messages until the input ends or Stop is called, then cancels all work.
func (c *Conn) Serve(route Router) {
	c.peer.Go(context.WithoutCancel(c.ctx), func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
		result, err := c.handle(ctx, request, route)
		if err != nil && !request.IsCall() {
			log.Printf("%s was passed over: %v", request.Method(), err)
			return nil, nil // an error here would close the connection
		}
		return result, coded(err)
	})
	select {
	case <-c.ctx.Done():
	case <-c.peer.Done():
	}
	c.mu.Lock()
	c.stop()
	c.mu.Unlock()

	drained := make(chan struct{})
	go func() {
		if c.work.Wait(); c.settle != nil {
			c.settle()
		}
		close(drained)
	}()
	select {
	case <-drained:
	case <-time.After(drainTime):
	}
}

// Stop makes Serve return.
func (c *Conn) Stop() { c.stop() }

func (c *Conn) handle(requestCtx context.Context, request *jsonrpc2.Request, route Router) (result any, err error) {
	defer recovery.Recover(&err)
	method, err := Notification(c.cancel), error(nil)
	if request.Method() != "$/cancelRequest" {
		method, err = route(request.Method())
	}
	if err != nil || method == nil && !request.IsCall() {
		return nil, err
	} else if method == nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "aiserve has no method %.80q", request.Method())
	}
	result, work, err := method(func(params any) error { return c.decode(request.Params(), params) })
	if work == nil || !c.begin() {
		return result, err
	}
	defer c.work.Done()
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	id := request.ID()
	if text, ok := id.StringValue(); ok {
		id = jsonrpc2.NewStringID(strings.Clone(text))
	}
	c.requests.Store(id, cancel)
	defer c.requests.Delete(id)
	jsonrpc2.Async(requestCtx)
	return work(ctx)
}

func (c *Conn) decode(raw []byte, params any) error {
	if _, none := params.(*struct{}); none || len(raw) == 0 || string(raw) == "null" {
		return nil
	}
	if err := c.codec.Unmarshal(raw, params); err != nil {
		return InvalidParams("invalid params: %.200s", err)
	}
	return nil
}

type cancelParams struct {
	ID any `json:"id"`
}

func (c *Conn) cancel(params cancelParams) {
	var id jsonrpc2.ID
	switch value := params.ID.(type) {
	case float64:
		id = jsonrpc2.NewNumberID(int64(value))
	case string:
		id = jsonrpc2.NewStringID(value)
	}
	if cancel, ok := c.requests.Load(id); ok {
		cancel.(context.CancelFunc)()
	}
}

func (c *Conn) begin() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() == nil {
		c.work.Add(1)
		return true
	}
	return false
}

// Go runs work in the background, with a context that ends with the connection.
func (c *Conn) Go(work func(ctx context.Context)) {
	if c.begin() {
		go func() {
			defer c.work.Done()
			defer recovery.Recover(new(error))
			work(c.ctx)
		}()
	}
}

// Notify sends a notification. It takes no context, since a cancelled turn still has things to say.
func (c *Conn) Notify(method string, params any) {
	_ = c.peer.Notify(context.Background(), method, params) // fails only when the peer has gone
}

// Call sends a request and waits for its result. Some editors never answer, so there is always a limit.
func (c *Conn) Call(limit time.Duration, method string, params, result any) error {
	ctx, cancel := context.WithTimeout(c.ctx, limit)
	defer cancel()
	return c.Ask(ctx, method, params, result)
}

// Ask is Call for a request that a person answers, in their own time.
func (c *Conn) Ask(ctx context.Context, method string, params, result any) error {
	_, err := c.peer.Call(ctx, method, params, result)
	return err
}
