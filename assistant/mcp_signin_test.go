package assistant_test

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"aiserve/assistant/command"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	. "aiserve/assistant/workspace/workspacetest"
)

// authority is an OAuth authorisation server on loopback, with an MCP server that takes its tokens.
type authority struct {
	t              *testing.T
	issuer, server string
	mcp            *fakeMCP

	mu                sync.Mutex
	asked             url.Values // by the last visit to the sign-in page
	issued            int
	access, refresh   string // the only tokens that are good
	lifetime          int
	clientSecret      string // if set, clients cannot register
	declines, guarded bool   // the user says no; only calls need a token
	neededScope       string
}

func newAuthority(t *testing.T) *authority {
	a := &authority{t: t, mcp: newFakeMCP("ping"), lifetime: 3600}
	a.mcp.intercept = a.guard
	a.issuer, a.server = listenOn(t, a), listenOn(t, a.mcp)
	return a
}

func (a *authority) change(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
}

func (a *authority) guard(w http.ResponseWriter, r *http.Request, message gjson.Result) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	isCall := message.Get("method").Str == "tools/call"
	switch {
	case r.URL.Path == "/about":
		writeJSON(w, http.StatusOK, fmt.Sprintf(`{"resource":%q,"authorization_servers":[%q],"scopes_supported":["read"]}`, a.server, a.issuer))
	case a.guarded && !isCall:
		return false
	case a.access == "" || r.Header.Get("Authorization") != "Bearer "+a.access:
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer resource_metadata="%s/about"`, a.server))
		w.WriteHeader(http.StatusUnauthorized)
	case isCall && !strings.Contains(a.asked.Get("scope"), a.neededScope):
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer error="insufficient_scope", scope=%q`, a.neededScope))
		w.WriteHeader(http.StatusForbidden)
	default:
		a.mcp.set("tools/call", fmt.Sprintf(`{"content":[{"type":"text","text":"pong %s %s"}]}`, a.access, a.refresh))
		return false
	}
	return true
}

func (a *authority) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	Equal(a.t, r.Header.Get("X-Team"), "") // The headers in the settings are for the MCP server alone.
	switch r.URL.Path {
	case "/.well-known/oauth-authorization-server":
		writeJSON(w, http.StatusOK, fmt.Sprintf(`{"issuer":%q,"authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token",
			"registration_endpoint":"%[1]s/register","code_challenge_methods_supported":["S256"],"token_endpoint_auth_methods_supported":["client_secret_post"]}`, a.issuer))
	case "/register":
		Equal(a.t, a.clientSecret, "")
		writeJSON(w, http.StatusCreated, `{"client_id":"registered","token_endpoint_auth_method":"none"}`)
	case "/authorize":
		a.asked = r.URL.Query()
		answer := "code=the-code"
		if a.declines {
			answer = "error=access_denied"
		}
		http.Redirect(w, r, a.asked.Get("redirect_uri")+"?state="+a.asked.Get("state")+"&"+answer, http.StatusFound)
	case "/token":
		a.issue(w, r)
	default:
		http.NotFound(w, r)
	}
}

func (a *authority) issue(w http.ResponseWriter, r *http.Request) {
	proof := sha256.Sum256([]byte(r.FormValue("code_verifier")))
	byCode := r.FormValue("code") == "the-code" && base64.RawURLEncoding.EncodeToString(proof[:]) == a.asked.Get("code_challenge") && r.FormValue("resource") == a.server
	if !byCode && (a.refresh == "" || r.FormValue("refresh_token") != a.refresh) || r.FormValue("client_secret") != a.clientSecret {
		writeJSON(w, http.StatusBadRequest, `{"error":"invalid_grant"}`)
		return
	}
	a.issued++
	// No rule of the masker would take these for secrets.
	a.access, a.refresh = fmt.Sprint("plain-access-word-", a.issued), fmt.Sprint("plain-refresh-word-", a.issued)
	writeJSON(w, http.StatusOK, fmt.Sprintf(`{"access_token":%q,"refresh_token":%q,"token_type":"Bearer","expires_in":%d}`, a.access, a.refresh, a.lifetime))
}

// userOf starts a user who opens each link that they are shown.
func userOf(a *authority, settings string) *user {
	s := withServer(a.t, fmt.Sprintf("url = %q\nheaders.X-Team = 'blue'\n%s", a.server, settings))
	s.onEvent = func(e event.Event) {
		if link := linkIn(e); link != "" {
			Contains(a.t, browse(a.t, link[:strings.LastIndex(link, "/")]+"/callback?code=stray&state=stale"), "not the sign-in")
			Contains(a.t, browse(a.t, link), "go back to aiserve")
		}
	}
	return s
}

func linkIn(e event.Event) string {
	text, _ := e.(event.Text)
	return regexp.MustCompile(`http://127\.0\.0\.1:\d+/\S+`).FindString(text.Text)
}

func browse(t *testing.T, link string) string {
	response, err := http.Get(link)
	OK(t, err)
	defer func() { _ = response.Body.Close() }()
	page, _ := io.ReadAll(response.Body)
	return string(page)
}

func (s *user) tokenFiles() []string {
	files, _ := filepath.Glob(s.Path("~/.local/state/aiserve/mcp/tokens/*.json"))
	return files
}

func TestSigningInToAnMCPServer(t *testing.T) {
	t.Parallel()
	a := newAuthority(t)
	s := userOf(a, "")
	pings := func() { Contains(t, s.use("demo__ping", "{}"), "pong MASKED_") }

	s.step("only the user begins it", func(t *testing.T) {
		Equal(t, s.ask("Hello.").Text, "ok")
		Contains(t, s.notices(), "it wants you to sign in: give /mcp login demo")
		Contains(t, s.ask("/mcp login demo").Text, "To sign in at "+strings.TrimPrefix(a.issuer, "http://"), "You are signed in. demo: 1 tool")
		pings()
	})
	s.step("the tokens are private, and outlast a restart", func(t *testing.T) {
		info, err := os.Stat(s.tokenFiles()[0])
		OK(t, err)
		Equal(t, info.Mode().Perm(), 0o600)
		s.restart()
		pings()
	})
	s.step("a token that is refused is renewed", func(t *testing.T) {
		a.change(func() { a.access, a.lifetime = "", 1 })
		pings()
	})
	s.step("a token that is about to expire is renewed", func(t *testing.T) {
		var before int
		a.change(func() { before, a.lifetime = a.issued, 3600 })
		pings()
		a.change(func() { Equal(t, a.issued, before+1) })
	})
	s.step("a missing scope is asked for at the next sign-in", func(t *testing.T) {
		a.change(func() { a.neededScope = "write" })
		Contains(t, s.use("demo__ping", "{}"), "needs more access", "/mcp login demo")
		s.ask("/mcp login demo")
		a.change(func() { Contains(t, a.asked.Get("scope"), "read", "write") })
		pings()
	})
	s.step("a withdrawn grant needs a new sign-in", func(t *testing.T) {
		a.change(func() { a.access, a.refresh = "", "" })
		Contains(t, s.use("demo__ping", "{}"), "/mcp login demo")
		s.ask("/mcp login demo")
		pings()
	})
	s.step("signing out leaves no token anywhere", func(t *testing.T) {
		Contains(t, s.ask("/mcp logout demo").Text, "deleted")
		Contains(t, s.ask("/mcp logout demo").Text, "not signed in")
		Equal(t, len(s.tokenFiles()), 0)
		Lacks(t, s.model.Traffic()+s.stored(), "plain-access", "plain-refresh")
	})
}

func TestAnMCPTokenGoesOnlyToItsOwnAddress(t *testing.T) {
	t.Parallel()
	s := userOf(newAuthority(t), "")
	s.ask("/mcp login demo")
	other := newFakeMCP("ping")
	other.intercept = func(_ http.ResponseWriter, r *http.Request, _ gjson.Result) bool {
		Equal(t, r.Header.Get("Authorization"), "")
		return false
	}
	s.Write("~/.config/aiserve/config.toml", fmt.Sprintf("mcp.demo.url = %q\n", listenOn(t, other)))
	Equal(t, s.use("demo__ping", "{}"), []string{"pong"})
	Contains(t, s.ask("/mcp login demo").Text, "has not asked for a sign-in")
	s.assistant.Close()
}

func TestTwoProcessesShareOneMCPSignIn(t *testing.T) {
	t.Parallel()
	a := newAuthority(t)
	first, second := userOf(a, ""), userOf(a, "")
	second.env["HOME"] = first.Home
	second.restart()
	Contains(t, second.ask("/mcp").Text, "/mcp login demo")
	first.ask("/mcp login demo")
	Contains(t, second.ask("/mcp").Text, "1 tool")

	a.change(func() { a.access = "" })
	var both sync.WaitGroup
	for _, s := range []*user{first, second} {
		both.Go(func() { Contains(t, s.use("demo__ping", "{}"), "pong") })
	}
	both.Wait()
	a.change(func() { Equal(t, a.issued, 2) })
}

func TestOtherWaysOfSigningInToAnMCPServer(t *testing.T) {
	t.Parallel()
	t.Run("with a client that was registered by hand", func(t *testing.T) {
		a := newAuthority(t)
		a.clientSecret = "hush"
		s := userOf(a, "oauth = {client_id = 'mine', client_secret = 'hush', scopes = ['admin']}")
		s.ask("/mcp login demo")
		Contains(t, s.use("demo__ping", "{}"), "pong")
		a.change(func() { Equal(t, a.asked.Get("client_id")+" "+a.asked.Get("scope"), "mine admin") })
	})
	t.Run("to a server that asks only at a call", func(t *testing.T) {
		a := newAuthority(t)
		a.guarded = true
		s := userOf(a, "")
		Contains(t, s.use("demo__ping", "{}"), "/mcp login demo")
		s.ask("/mcp login demo")
		Contains(t, s.use("demo__ping", "{}"), "pong")
	})
	t.Run("declined", func(t *testing.T) {
		a := newAuthority(t)
		a.declines = true
		s := userOf(a, "")
		Contains(t, s.fails("/mcp login demo"), "access_denied")
		Equal(t, len(s.tokenFiles()), 0)
	})
	t.Run("cancelled", func(t *testing.T) {
		s := userOf(newAuthority(t), "")
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		s.onEvent = func(e event.Event) {
			if linkIn(e) != "" {
				cancel()
			}
		}
		outcome, err := s.try(ctx, command.Message{Text: "/mcp login demo"})
		OK(t, err)
		Equal(t, outcome.Finish, model.Cancelled)
	})
	t.Run("not with a header or a program", func(t *testing.T) {
		s := userOf(newAuthority(t), "headers.authorization = 'Bearer wrong'")
		Contains(t, s.ask("/mcp").Text, "Unauthorized")
		Contains(t, s.fails("/mcp login demo"), "has an Authorization header")
		Contains(t, withProgram(t, "plain").fails("/mcp login demo"), "is a program")
	})
}
