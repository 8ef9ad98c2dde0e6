package serve

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"
)

// The forms of a response.
const (
	plainJSON   = "application/json" // the result alone
	jsonLines   = "application/x-ndjson"
	eventStream = "text/event-stream"
)

// response sends each message as soon as it is written.
type response struct {
	format   string
	patience time.Duration
	control  *http.ResponseController

	mu sync.Mutex
	w  http.ResponseWriter // nil once the handler has returned, which a cancelled turn may outlast
}

func newResponse(w http.ResponseWriter, accept string, patience time.Duration) *response {
	r := &response{format: plainJSON, patience: patience, control: http.NewResponseController(w), w: w}
	for _, format := range []string{jsonLines, eventStream} {
		if strings.Contains(strings.ToLower(accept), format) {
			r.format = format
		}
	}
	w.Header().Set("Content-Type", r.format)
	w.Header().Set("Cache-Control", "no-store")
	return r
}

func (r *response) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.w == nil {
		return 0, http.ErrHandlerTimeout
	}
	layout := "%s"
	if r.format == eventStream {
		layout = "data: %s\n"
	}
	if err := r.control.SetWriteDeadline(time.Now().Add(r.patience)); err != nil {
		return 0, err
	}
	if _, err := fmt.Fprintf(r.w, layout, line); err != nil {
		return 0, err
	}
	return len(line), r.control.Flush()
}

func (r *response) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.w = nil
}
