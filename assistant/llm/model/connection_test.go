package model

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

// dropping starts a server that closes the connection of its second request, without reading the body.
func dropping(t *testing.T) Server {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, sent := r.Header["Idempotency-Key"]; sent {
			t.Error("an empty Idempotency-Key was sent")
		}
		if requests.Add(1) == 2 {
			connection, _, _ := w.(http.Hijacker).Hijack()
			_ = connection.Close()
		}
	}))
	t.Cleanup(server.Close)
	s := Server{BaseURL: server.URL}
	_, err := s.Fetch(t.Context(), s.BaseURL, nil)
	OK(t, err)
	return s
}

func TestAKeptConnectionThatWasClosed(t *testing.T) {
	t.Run("is replaced at once", func(t *testing.T) {
		s := dropping(t)
		_, err := s.Fetch(t.Context(), s.BaseURL, map[string]any{"a": 1})
		OK(t, err)
	})
	t.Run("in the middle of a large body is worth a retry", func(t *testing.T) {
		for range 10 { // Whether the reader or the writer sees it first varies.
			s := dropping(t)
			response, err := s.Send(t.Context(), s.BaseURL, make([]byte, 8<<20))
			if err == nil {
				OK(t, response.Body.Close())
			} else if _, transient := isTransient(err); !transient {
				t.Fatalf("%v is not retried", err)
			}
		}
	})
}
