package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/support/textutil"
)

const (
	signInLimit  = 5 * time.Minute
	callbackPath = "/callback"
)

// SignIn takes the user through a server's OAuth sign-in, and stores the tokens. It calls show with a link on this
// computer for the user to open, and the host that the link leads to. It reports whether the server asked for a sign-in.
func (s *Servers) SignIn(ctx context.Context, name string, show func(link, host string)) (asked bool, err error) {
	c, err := s.named(name)
	switch {
	case err != nil:
		return false, err
	case c.settings.URL == "":
		return false, event.BadRequest("%s is a program, which takes its keys from its env setting", name)
	case hasAuthorization(c.settings):
		return false, event.BadRequest("%s has an Authorization header in the settings: remove it to sign in", name)
	case !isPrivateRoute(c.settings.URL):
		return false, event.BadRequest("%s has no https address, so a token would travel in the clear", name)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, signInLimit, fmt.Errorf("nobody signed in within %.0f minutes", signInLimit.Minutes()))
	defer cancel()
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", c.settings.OAuth.Port))
	if err != nil {
		return false, fmt.Errorf("cannot wait for the browser: %w", err)
	}
	flow := &signInFlow{launch: c.launch, origin: "http://" + listener.Addr().String(), show: show, pages: http.NewServeMux()}
	pages := &http.Server{Handler: flow.pages, ReadHeaderTimeout: startLimit}
	go func() { _ = pages.Serve(listener) }() // It ends when it is closed.
	defer func() { _ = pages.Close() }()

	if err = flow.run(ctx); ctx.Err() != nil {
		return false, context.Cause(ctx)
	} else if err != nil {
		return false, fmt.Errorf("the sign-in to %s failed: %s", name, textutil.Brief(c.clean(err.Error()), 8*textutil.TitleLength))
	}
	c.restart()
	return flow.asked, nil
}

// SignOut deletes a server's tokens, and reports whether there were any.
func (s *Servers) SignOut(ctx context.Context, name string) (found bool, err error) {
	c, err := s.named(name)
	if err != nil || c.tokens.accessToken() == "" {
		return false, err
	}
	defer c.restart()
	return true, c.tokens.update(ctx, func(stored *credentials) error {
		*stored = credentials{}
		return nil
	})
}

// isPrivateRoute reports whether nobody else can read what is sent to an address.
func isPrivateRoute(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http" && model.Server{BaseURL: address}.Loopback())
}

// signInFlow is one sign-in. The SDK does the discovery, the registration, PKCE and the exchange of the code.
type signInFlow struct {
	launch
	origin string // of the pages on this computer
	pages  *http.ServeMux
	show   func(link, host string)

	auth.OAuthHandler
	once    sync.Once
	asked   bool
	outcome error
}

func (f *signInFlow) run(ctx context.Context) (err error) {
	if f.OAuthHandler, err = auth.NewAuthorizationCodeHandler(f.config(ctx)); err != nil {
		return err
	}
	session, err := handshake(ctx, sdk.NewClient(clientInfo(), &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}}), func() sdk.Transport {
		return newHTTPTransport(ctx, f.launch, f, func(string) {})
	})
	if err == nil {
		_, _ = session.ListTools(ctx, nil) // Some servers greet anyone, and ask only now.
		_ = session.Close()
	}
	if !f.asked && err == nil && f.tokens.load().Challenge != nil { // Others ask only when a tool is called.
		request, _ := http.NewRequest(http.MethodPost, f.settings.URL, nil) // The address has just been used.
		header := http.Header{"Www-Authenticate": f.tokens.load().Challenge}
		return f.Authorize(ctx, request, &http.Response{StatusCode: http.StatusUnauthorized, Header: header, Body: http.NoBody})
	}
	return cmp.Or(f.outcome, err)
}

// Authorize lets the SDK sign in once, however many requests are refused.
func (f *signInFlow) Authorize(ctx context.Context, request *http.Request, response *http.Response) error {
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusForbidden && response.Header.Get("WWW-Authenticate") == "" {
		return errors.New(response.Status)
	}
	f.once.Do(func() { f.asked, f.outcome = true, f.OAuthHandler.Authorize(ctx, request, response) })
	return f.outcome
}

func (f *signInFlow) config(ctx context.Context) *auth.AuthorizationCodeHandlerConfig {
	settings, redirect := f.settings.OAuth, f.origin+callbackPath
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirect, AuthorizationCodeFetcher: f.fetchCode, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		ScopeFilter: func(offered []string) []string {
			if settings.Scopes != nil {
				return slices.Clone(settings.Scopes)
			}
			return distinct(slices.Concat(offered, f.tokens.load().Scopes))
		},
		NewTokenSource: func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			return oauth2.StaticTokenSource(token), f.tokens.update(ctx, func(stored *credentials) error {
				stored.Client, stored.Token = *client, token
				return nil
			})
		},
	}
	if settings.ClientID == "" {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "aiserve", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return config
	}
	config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: settings.ClientID}
	if secret := f.settings.Value(settings.ClientSecret); secret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: secret}
	}
	return config
}

// fetchCode waits for the browser to come back with a code. The user is shown a short link that redirects, because the
// real one is a server's text, and has parts that masking would replace.
func (f *signInFlow) fetchCode(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	target, err := url.Parse(args.URL)
	if err != nil || !isPrivateRoute(args.URL) {
		return nil, errors.New("its sign-in page has no https address")
	}
	answers := make(chan url.Values, 1)
	start := "/" + strings.ToLower(rand.Text()[:10]) // Another user of this computer cannot guess it.
	f.pages.Handle("GET "+start, http.RedirectHandler(args.URL, http.StatusFound))
	f.pages.HandleFunc("GET "+callbackPath, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("state") != target.Query().Get("state") {
			http.Error(w, "This is not the sign-in that aiserve is waiting for.", http.StatusBadRequest)
			return
		}
		const page = "You can close this page, and go back to aiserve.\n"
		w.Header().Set("Content-Length", fmt.Sprint(len(page)))
		_, _ = fmt.Fprint(w, page)
		_ = http.NewResponseController(w).Flush() // The page must be out before the listener closes.
		select {
		case answers <- r.Form:
		default:
		}
	})
	f.show(f.origin+start, f.brief(target.Host))
	select {
	case answer := <-answers:
		if answer.Get("code") == "" {
			return nil, fmt.Errorf("it was refused: %s %s", answer.Get("error"), answer.Get("error_description"))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
