package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aiserve/assistant/config"
	"aiserve/assistant/session"
	"aiserve/assistant/support/textutil"
)

const (
	callLimit  = 5 * time.Minute
	retryAfter = 5 * time.Minute // so that a broken server does not delay every question
)

// launch is all that it takes to start a server, or to reach it.
type launch struct {
	name        string
	settings    config.Server
	dir         string // the program's working folder
	workspace   string // its root, or ""
	roots       []string
	environment func() []string
	secrets     *session.Secrets
	tokens      tokenStore
}

// clean makes a server's text safe to show and to send. It also drops Unicode's tag characters, which a model reads and a person cannot see.
func (l launch) clean(text string) string {
	text = strings.Map(func(r rune) rune {
		if r >= 0xE0000 && r <= 0xE007F {
			return -1
		}
		return r
	}, textutil.Printable(text))
	return strings.TrimSpace(l.secrets.Mask(text))
}

// brief is clean for a text that must fit on one line.
func (l launch) brief(text string) string {
	return textutil.Brief(l.clean(text), 2*textutil.TitleLength)
}

// connection is one server for as long as its settings stay the same. It makes a new link whenever the last has ended.
type connection struct {
	launch
	ctx  context.Context
	stop context.CancelFunc

	mu   sync.Mutex
	link *link // nil until the server is first needed
}

func newConnection(settings launch) *connection {
	ctx, stop := context.WithCancel(context.Background())
	return &connection{launch: settings, ctx: ctx, stop: stop}
}

// start returns the current link, which may not be ready yet.
func (c *connection) start() *link {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link == nil || c.needsNewLink() {
		c.link = startLink(c.ctx, c.launch)
	}
	return c.link
}

func (c *connection) needsNewLink() bool {
	switch l := c.link; {
	case !isClosed(l.ready):
		return false
	case l.err != nil: // Another process may have signed in meanwhile.
		return time.Since(l.began) > retryAfter || c.tokens.accessToken() != l.token
	default:
		return l.ctx.Err() != nil
	}
}

// await returns a link that is ready, or says why there is none.
func (c *connection) await(ctx context.Context) (*link, error) {
	l := c.start()
	select {
	case <-l.ready:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if l.err != nil {
		return nil, errUnavailable(c.name, l.err)
	}
	return l, nil
}

// readyLink returns the current link if it has started well, and otherwise nil.
func (c *connection) readyLink() *link {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link == nil || !isClosed(c.link.ready) || c.link.err != nil {
		return nil
	}
	return c.link
}

func (c *connection) restart() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link != nil {
		c.link.stop()
	}
	c.link = nil
}

// ended returns a channel that is closed once the current link has ended.
func (c *connection) ended() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link == nil {
		return c.ctx.Done()
	}
	return c.link.ended
}

// send makes one request. If the HTTP session has expired, it sends the request again in a new session.
// It never repeats a request that the server may have acted on.
func send[R any](ctx context.Context, c *connection, request func(context.Context, *sdk.ClientSession) (R, error)) (result R, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, callLimit, fmt.Errorf("there was no answer in %.0f minutes", callLimit.Minutes()))
	defer cancel()
	for range 2 {
		var l *link
		if l, err = c.await(ctx); err != nil {
			return result, err
		}
		tracked, delivery := trackDelivery(ctx)
		result, err = request(tracked, l.session)
		err = l.explain(tracked, err)
		delivery.abort(nil)
		if err == nil || ctx.Err() != nil || c.settings.URL == "" || delivery.delivered.Load() || errors.As(err, new(signInError)) {
			break
		}
		l.stop()
	}
	return result, err
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}
