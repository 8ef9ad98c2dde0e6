package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/session"
)

// credentials are what a sign-in leaves behind.
type credentials struct {
	Client oauth2.Config `json:"client"`
	Token  *oauth2.Token `json:"token"`

	// These say what the next sign-in must ask for.
	Scopes    []string `json:"scopes,omitempty"`
	Challenge []string `json:"challenge,omitempty"` // the WWW-Authenticate header of the last refusal
}

// tokenStore keeps the credentials for one address in a private file, which all the user's processes share.
// The file is named after the address, so a token never goes to another server that has the same name.
type tokenStore struct {
	path    string
	secrets *session.Secrets
}

func newTokenStore(stateDir, address string, secrets *session.Secrets) tokenStore {
	return tokenStore{filepath.Join(stateDir, "mcp", "tokens", fmt.Sprintf("%x.json", sha256.Sum256([]byte(address)))), secrets}
}

// load returns no token if the file is missing or broken. A new sign-in mends both.
func (t tokenStore) load() (stored credentials) {
	text, _ := os.ReadFile(t.path)
	if json.Unmarshal(text, &stored) != nil {
		return credentials{}
	}
	t.learn(stored)
	return stored
}

func (t tokenStore) learn(stored credentials) {
	if stored.Token != nil {
		t.secrets.LearnKeys([]string{stored.Token.AccessToken, stored.Token.RefreshToken, stored.Client.ClientSecret})
	}
}

// update changes the credentials under a lock, since a refresh token may be good for only one use.
func (t tokenStore) update(ctx context.Context, change func(*credentials) error) error {
	const retryDelay = 10 * time.Millisecond
	if err := os.MkdirAll(filepath.Dir(t.path), 0o700); err != nil {
		return err
	}
	lock := flock.New(t.path + ".lock")
	if _, err := lock.TryLockContext(ctx, retryDelay); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }() // The lock ends with the process in any case.
	stored := t.load()
	if err := change(&stored); err != nil {
		return err
	}
	if stored.Token == nil && stored.Challenge == nil {
		return os.RemoveAll(t.path)
	}
	t.learn(stored)
	text, _ := json.Marshal(stored) // It is plain data.
	if err := os.WriteFile(t.path+".new", text, 0o600); err != nil {
		return err
	}
	return os.Rename(t.path+".new", t.path)
}

// accessToken returns the stored access token, or "".
func (t tokenStore) accessToken() string {
	if token := t.load().Token; token != nil {
		return token.AccessToken
	}
	return ""
}

// refresh replaces a spent access token, unless another process has done so. If the authorisation server
// has withdrawn the grant, the tokens are deleted.
func (t tokenStore) refresh(spent string) error {
	// No request's context is used: a refresh that is cancelled half way would lose the only refresh token.
	ctx, cancel := context.WithTimeout(context.WithValue(context.Background(), oauth2.HTTPClient, model.Client), startLimit)
	defer cancel()
	return t.update(ctx, func(stored *credentials) error {
		if stored.Token == nil || stored.Token.AccessToken != spent {
			return nil
		}
		token, err := stored.Client.TokenSource(ctx, &oauth2.Token{RefreshToken: stored.Token.RefreshToken}).Token()
		refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
		withdrawn := refused && slices.Contains([]string{"invalid_grant", "invalid_client", "unauthorized_client"}, refusal.ErrorCode)
		if err != nil && !withdrawn {
			return fmt.Errorf("the sign-in could not be renewed: %w", err)
		}
		stored.Token = token
		return nil
	})
}

// signInError says that only the user can get a server to accept its requests.
type signInError struct{ server, reason string }

func (e signInError) Error() string {
	return fmt.Sprintf("%s: give /mcp login %s", e.reason, e.server)
}

// storedSignIn authorises requests with the stored credentials. It never begins a sign-in, which only the user does.
type storedSignIn struct {
	server string
	store  tokenStore
}

// TokenSource reads the file for each request, so a sign-in or a sign-out in another process counts at once.
func (s storedSignIn) TokenSource(context.Context) (oauth2.TokenSource, error) {
	token := s.store.load().Token
	if token != nil && !token.Valid() && token.RefreshToken != "" {
		if err := s.store.refresh(token.AccessToken); err != nil {
			return nil, err
		}
		token = s.store.load().Token
	}
	if token == nil {
		return nil, nil
	}
	return oauth2.StaticTokenSource(token), nil
}

// Authorize handles a 401 or a 403. If it returns nil, the SDK sends the request once more.
func (s storedSignIn) Authorize(ctx context.Context, request *http.Request, response *http.Response) error {
	_ = response.Body.Close() // Only the headers matter.
	header := response.Header.Values("WWW-Authenticate")
	reason, missing := "it wants you to sign in", missingScopes(header)
	if response.StatusCode == http.StatusForbidden {
		if missing == nil {
			return errors.New(response.Status)
		}
		reason = "it needs more access than you have granted"
	} else if token := s.store.load().Token; token != nil && token.RefreshToken != "" {
		spent := strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")
		if err := s.store.refresh(spent); err != nil || s.store.accessToken() != "" {
			return err
		}
	}
	return errors.Join(signInError{s.server, reason}, s.store.update(ctx, func(stored *credentials) error {
		stored.Challenge, stored.Scopes = header, distinct(slices.Concat(stored.Scopes, stored.Client.Scopes, missing))
		return nil
	}))
}

// missingScopes returns the scopes that a WWW-Authenticate header says a request lacked.
func missingScopes(header []string) []string {
	challenges, _ := oauthex.ParseWWWAuthenticate(header) // A broken header names no scope.
	for _, challenge := range challenges {
		if challenge.Params["error"] == "insufficient_scope" {
			return strings.Fields(challenge.Params["scope"])
		}
	}
	return nil
}
