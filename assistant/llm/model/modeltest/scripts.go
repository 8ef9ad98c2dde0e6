package modeltest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"
)

// Writer sends the parts of a response.
type Writer struct {
	http.ResponseWriter
	Request *http.Request
	Arrived time.Time // before the request was checked
}

// Raw sends bytes as they are.
func (w *Writer) Raw(text string) {
	_, _ = io.WriteString(w, text) // the client may have hung up, as some tests intend
	w.ResponseWriter.(http.Flusher).Flush()
}

// Event sends one event with this JSON.
func (w *Writer) Event(data string) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Raw("data: " + data + "\n\n")
}

// Text sends a piece of the reply.
func (w *Writer) Text(text string) {
	quoted, _ := json.Marshal(text)
	w.Event(fmt.Sprintf(`{"choices":[{"delta":{"content":%s}}]}`, quoted))
}

// Finish ends the reply for a reason.
func (w *Writer) Finish(reason string) {
	w.Event(fmt.Sprintf(`{"choices":[{"delta":{},"finish_reason":%q}]}`, reason))
	w.Event(`{"choices":[],"usage":{"prompt_tokens":900,"completion_tokens":40,"prompt_tokens_details":{"cached_tokens":800}}}`)
	w.Event("[DONE]")
}

// Say streams a complete reply.
func Say(pieces ...string) Script {
	return func(w *Writer) {
		for _, piece := range pieces {
			w.Text(piece)
		}
		w.Finish("stop")
	}
}

// Pause sends before, waits until release is closed or the client hangs up, and then sends after.
func Pause(before string, release <-chan struct{}, after ...string) Script {
	return func(w *Writer) {
		w.Text(before)
		select {
		case <-release:
			Say(after...)(w)
		case <-w.Request.Context().Done():
		}
	}
}

// Fail answers with a status and a body.
func Fail(status int, body string) Script {
	return func(w *Writer) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		w.Raw(body)
	}
}

// Code replies with one code block.
func Code(language, code string) Script {
	return Say("Here:\n```" + language + "\n" + code + "\n```\n")
}

// Call calls tools, each given as its name and then its arguments.
func Call(namesAndArguments ...string) Script {
	return func(w *Writer) {
		for call := range slices.Chunk(namesAndArguments, 2) {
			arguments, _ := json.Marshal(call[1])
			w.Event(fmt.Sprintf(`{"choices":[{"delta":{"tool_calls":[{"id":%q,"function":{"name":%q,"arguments":%s}}]}}]}`, rand.Text(), call[0], arguments))
		}
		w.Finish("tool_calls")
	}
}
