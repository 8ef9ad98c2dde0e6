package model

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

const (
	maxErrorBytes = 64 << 10
	maxPageBytes  = 8 << 20
)

// Server holds the connection settings of a model server. Every format's requests go through its Do.
type Server struct {
	BaseURL     string
	Header      map[string]string // includes the API key
	Proxy       string            // "" leaves it to the environment
	Remote      bool              // its model does not run on this computer
	IdleTimeout time.Duration     // a stream that sends nothing for this long is abandoned
}

// Root is the base URL without /v1, under which a server has its own endpoints.
func (s Server) Root() string { return strings.TrimSuffix(s.BaseURL, "/v1") }

// Loopback reports whether the server's address is this computer's.
func (s Server) Loopback() bool {
	address, err := url.Parse(s.BaseURL)
	if err != nil {
		return false
	}
	ip := net.ParseIP(address.Hostname())
	return strings.EqualFold(address.Hostname(), "localhost") || ip.IsLoopback() || ip.IsUnspecified()
}

// Client follows no redirect to another origin, which would carry the user's code and key along.
var Client = &http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
	if next.URL.Host != via[0].URL.Host || next.URL.Scheme != via[0].URL.Scheme || len(via) > 5 {
		return fmt.Errorf("it redirects to %s://%s, which is not the configured server", next.URL.Scheme, next.URL.Host)
	}
	return nil
}}

type serverKey struct{}

// proxied is like Client, but uses each server's own proxy. A request to this computer never uses a proxy.
var proxied = sync.OnceValue(func() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = func(request *http.Request) (*url.URL, error) {
		switch s, _ := request.Context().Value(serverKey{}).(Server); {
		case s.Loopback():
			return nil, nil
		case s.Proxy != "":
			return url.Parse(s.Proxy)
		}
		return http.ProxyFromEnvironment(request)
	}
	return &http.Client{Transport: transport, CheckRedirect: Client.CheckRedirect}
})

// Do sends a request. Any status but 200 is a *ServerError, with the server's message, which the SDK's errors omit.
func (s Server) Do(request *http.Request) (*http.Response, error) {
	for name, value := range s.Header {
		request.Header.Set(name, value)
	}
	// A nil key is not sent. It lets net/http repeat a POST at once if a kept-alive connection proves to be closed.
	request.Header["Idempotency-Key"] = nil
	response, err := proxied().Do(request.WithContext(context.WithValue(request.Context(), serverKey{}, s)))
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
	refusal := ParseError(response.StatusCode, string(body))
	refusal.Wait = max(refusal.Wait, RetryAfter(response.Header))
	return nil, refusal
}

// Send posts a JSON body to an address of the server. With a nil body, it sends a GET.
func (s Server) Send(ctx context.Context, address string, body []byte) (*http.Response, error) {
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return s.Do(request)
}

// Fetch is Send for an answer that is one JSON value.
func (s Server) Fetch(ctx context.Context, address string, fields map[string]any) (gjson.Result, error) {
	var body []byte
	if fields != nil {
		body = Encode(fields)
	}
	response, err := s.Send(ctx, address, body)
	if err != nil {
		return gjson.Result{}, err
	}
	defer func() { _ = response.Body.Close() }()
	page, err := io.ReadAll(io.LimitReader(response.Body, maxPageBytes))
	return gjson.ParseBytes(page), err
}
