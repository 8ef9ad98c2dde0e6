package serve

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"aiserve/assistant/config"
)

const (
	tokenVariable = "AISERVE_SERVICE_TOKEN"
	shortestToken = 16
)

// Loopback turns PORT or HOST:PORT into an address to listen on, and refuses any that another
// machine could reach. It looks up no name.
func Loopback(address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = "", address
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", fmt.Errorf("%q is not a port, or a host and a port such as 127.0.0.1:7878", address)
	}
	if !isLoopback(cmp.Or(host, "localhost")) {
		return "", fmt.Errorf("%s is not a loopback address: the service listens on 127.0.0.1 or [::1] only", host)
	}
	if net.ParseIP(host) == nil {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port), nil
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// Token returns what clients must send, and where it is kept: in the environment, or else in a
// file that is made on first use.
func Token(sources config.Sources) (token, place string, err error) {
	if token, place = sources.Getenv(tokenVariable), tokenVariable; token == "" {
		place = filepath.Join(sources.StateDir(), "token")
		token, err = sources.Secret("token")
	}
	if token = strings.TrimSpace(token); err != nil {
		return "", place, fmt.Errorf("the token in %s cannot be used: %w", place, err)
	} else if len(token) < shortestToken {
		return "", place, fmt.Errorf("the token in %s must have %d characters or more", place, shortestToken)
	}
	return token, place, nil
}

// admit decides from the headers alone. A web page can reach loopback too, either openly, which
// Origin shows, or through a name of its own that it points there, which Host shows.
func (h *HTTP) admit(r *http.Request) *refusal {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given, wanted := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(h.Token))
	switch {
	case !isLoopback((&url.URL{Host: r.Host}).Hostname()):
		return &refusal{http.StatusForbidden, "Host must be localhost or a loopback address"}
	case len(r.Header.Values("Origin")) > 0:
		return &refusal{http.StatusForbidden, "requests from web pages are refused, and this one has an Origin"}
	case subtle.ConstantTimeCompare(given[:], wanted[:]) != 1 || !strings.EqualFold(scheme, "Bearer"):
		return &refusal{http.StatusUnauthorized, "send the service's token as Authorization: Bearer TOKEN"}
	case r.URL.Path != "/rpc":
		return &refusal{http.StatusNotFound, "the only path is /rpc"}
	case r.Method != http.MethodPost:
		return &refusal{http.StatusMethodNotAllowed, "send the request with POST"}
	}
	return nil
}
