package mcp

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aiserve/assistant/support/recovery"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

const (
	startLimit = 30 * time.Second

	// handshakeVersion is the last version of the protocol that begins with "initialize".
	handshakeVersion = "2025-11-25"
)

// link is one run of a program, or one session with an address.
type link struct {
	launch
	ctx   context.Context
	stop  context.CancelFunc
	began time.Time
	said  lastWords
	ended chan struct{}

	tools     *listing[remoteTool]
	prompts   *listing[Prompt]
	resources *listing[Resource]

	ready   chan struct{} // closed when the fields below are set
	session *sdk.ClientSession
	err     error
	token   string // the access token that was stored by then
}

func startLink(ctx context.Context, settings launch) *link {
	l := &link{launch: settings, began: time.Now(), ready: make(chan struct{}), ended: make(chan struct{})}
	l.ctx, l.stop = context.WithCancel(ctx)
	l.tools, l.prompts, l.resources = newListing(l.listTools), newListing(l.listPrompts), newListing(l.listResources)
	go l.run()
	return l
}

func (l *link) run() {
	defer close(l.ended)
	ctx, cancel := context.WithTimeoutCause(l.ctx, startLimit, fmt.Errorf("it was not ready in %.0f seconds", startLimit.Seconds()))
	l.err = l.explain(ctx, l.open(ctx))
	l.token = l.tokens.accessToken()
	cancel()
	close(l.ready)
	if l.err != nil {
		l.stop()
	}
	if l.session != nil {
		context.AfterFunc(l.ctx, func() { _ = l.session.Close() })
		_ = l.session.Wait() // However it has ended, the next request makes a new link.
		l.stop()
		_ = l.session.Close() // This waits for the program to exit.
	}
}

func (l *link) open(ctx context.Context) (err error) {
	defer recovery.Recover(&err)
	if err := l.settings.Validate(); err != nil {
		return err
	}
	if l.session, err = handshake(ctx, l.newClient(), l.newTransport); err != nil {
		return err
	}
	_, err = l.tools.get(ctx)
	return err
}

// handshake tries "initialize" before the newer "server/discover", which is the reverse of the SDK's order.
// Old servers ignore a method that they do not know, or die of it, while new ones refuse "initialize" at once.
func handshake(ctx context.Context, client *sdk.Client, newTransport func() sdk.Transport) (*sdk.ClientSession, error) {
	session, err := client.Connect(ctx, newTransport(), &sdk.ClientSessionOptions{ProtocolVersion: handshakeVersion})
	if !errors.As(err, new(*jsonrpc.Error)) || errors.As(err, new(signInError)) {
		return session, err
	}
	return client.Connect(ctx, newTransport(), nil)
}

func (l *link) newTransport() sdk.Transport {
	if l.settings.URL != "" {
		return newHTTPTransport(l.ctx, l.launch, storedSignIn{l.name, l.tokens}, l.observe)
	}
	return &programTransport{link: l}
}

// newClient offers roots although the protocol has deprecated them, since servers in use depend on them.
//
//nolint:staticcheck
func (l *link) newClient() *sdk.Client {
	capabilities := &sdk.ClientCapabilities{}
	if len(l.roots) > 0 {
		capabilities.RootsV2 = &sdk.RootCapabilities{}
	}
	// The handlers make the SDK subscribe to these changes, and they run after it has dropped its own caches.
	client := sdk.NewClient(clientInfo(), &sdk.ClientOptions{
		Capabilities:               capabilities,
		ToolListChangedHandler:     func(context.Context, *sdk.ToolListChangedRequest) { l.tools.invalidate() },
		PromptListChangedHandler:   func(context.Context, *sdk.PromptListChangedRequest) { l.prompts.invalidate() },
		ResourceListChangedHandler: func(context.Context, *sdk.ResourceListChangedRequest) { l.resources.invalidate() },
	})
	for _, root := range l.roots {
		client.AddRoots(&sdk.Root{URI: workspace.URIOf(root), Name: filepath.Base(root)})
	}
	return client
}

// clientInfo gives a version, since some servers refuse an empty one.
func clientInfo() *sdk.Implementation { return &sdk.Implementation{Name: "aiserve", Version: "1"} }

// observe sees the method of each message in the order of the wire. The SDK's handlers run beside the
// replies, so they alone could report a new tool only after the next request to the model.
func (l *link) observe(method string) {
	if method == "notifications/tools/list_changed" {
		l.tools.invalidate()
	}
}

// explain rewrites a request's error for people: with its real cause, and with the last words of a program that has gone.
func (l *link) explain(ctx context.Context, err error) error {
	const longest = 1000
	if signIn, ok := errors.AsType[signInError](err); ok {
		return signIn
	} else if err == nil || errors.Is(context.Cause(ctx), context.Canceled) {
		return err
	} else if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	text := textutil.Brief(l.clean(err.Error()), longest)
	starting, refused := !isClosed(l.ready), errors.As(err, new(*jsonrpc.Error))
	if said := l.clean(l.said.String()); said != "" && (starting || !refused) {
		text += ". It said: " + said
	}
	if starting && l.missesWorkspace(text, l.commandPaths()) {
		text = strings.TrimSuffix(text, ".") + ". If it must start in the workspace's folder, give /trust"
	}
	return errors.New(text)
}
