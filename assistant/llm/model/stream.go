package model

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	maxEventBytes  = 32 << 20
	maxEventLines  = 1000
	maxStreamBytes = 128 << 20 // each token may come with 300 bytes around it
	maxCount       = 1 << 30   // of tokens, so that no sum of them overflows
)

// ErrSilent ends a call to a server that has sent nothing for too long.
var ErrSilent = errors.New("the model server went silent")

// Assembly is a reply that is arriving. A wire format feeds it from each event.
type Assembly struct {
	Usage  Usage
	Reason string // why the reply has ended, in the server's words
	Over   bool   // no more events follow

	receive func(Delta)
	think   ThinkSplitter
	calls   []*partialCall
	spelled int // bytes of all calls
}

// AddText takes the next piece of the answer.
func (a *Assembly) AddText(text string) { a.deliver(a.think.Split(text)) }

// AddReasoning takes the next piece of reasoning.
func (a *Assembly) AddReasoning(text string) { a.deliver(Delta{Reasoning: text}) }

func (a *Assembly) deliver(delta Delta) {
	if delta != (Delta{}) {
		a.receive(delta)
	}
}

// Stream makes a call with post, and gives each event of the response to read. The SDKs' own streams
// are not used: they report no error for a reply that is cut short, or that is no stream at all.
//
// Only silence ends a call. There is no limit on total time, since a local model can take minutes.
func (s Server) Stream(ctx context.Context, post func(context.Context) (*http.Response, error), read func(*Assembly, gjson.Result) error, receive func(Delta)) (Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(s.Silence, func() { cancel(fmt.Errorf("%w for %v", ErrSilent, s.Silence)) })
	defer watchdog.Stop()

	a := &Assembly{receive: receive}
	response, err := post(ctx)
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		err = a.consume(watched{response.Body, func() { watchdog.Reset(s.Silence) }}, read)
		a.deliver(a.think.Rest())
	}
	if refusal, ok := errors.AsType[*ServerError](err); ok {
		refusal.Remote = s.Remote
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return Reply{Usage: a.Usage}, err
	}
	return a.reply()
}

// watched counts each read as a sign of life.
type watched struct {
	io.Reader
	alive func()
}

func (w watched) Read(p []byte) (int, error) {
	defer w.alive()
	return w.Reader.Read(p)
}

// consume reads server-sent events, or a JSON value on each line. It trusts only a finish reason,
// since a body can end, even with [DONE], in mid-reply.
func (a *Assembly) consume(body io.Reader, read func(*Assembly, gjson.Result) error) error {
	take := func(data string) error {
		event := gjson.Parse(data)
		if event.Get("error").Type != gjson.Null || event.Get("object").Str == "error" || event.Get("type").Str == "error" {
			return ParseError(http.StatusOK, data)
		}
		return read(a, event)
	}
	limited := &io.LimitedReader{R: body, N: maxStreamBytes}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, maxEventBytes)
	var data []byte           // of an event that is not complete
	var other strings.Builder // what is not an event
	events, dataLines := 0, 0
	for !a.Over && lines.Scan() {
		line := lines.Text()
		switch field, value, _ := strings.Cut(line, ":"); {
		case field == "data" && strings.TrimSpace(value) == "[DONE]":
			a.Over = true
		case field == "data" && (len(data) > maxEventBytes || dataLines > maxEventLines):
			return errBrokenChunk
		case field == "data":
			if data = bytes.TrimSpace(append(append(data, '\n'), value...)); len(data) > 0 {
				dataLines++
			}
		case field == "error":
			return ParseError(http.StatusOK, value)
		case len(data) > 0 && line == "":
			return errBrokenChunk
		case strings.HasPrefix(line, "{") && json.Valid(lines.Bytes()) && (events > 0 || gjson.Get(line, "done").Exists()): // Ollama
			data = append(data[:0], line...)
		case field != "" && field != "event" && other.Len() < maxPageBytes:
			other.WriteString(line + "\n")
		}
		// gjson's own check recurses without a bound, so deep nesting would end the process.
		if len(data) > 0 && json.Valid(data) {
			if err := take(string(data)); err != nil {
				return err
			}
			data, dataLines, events = data[:0], 0, events+1
		}
	}
	if whole := other.String(); events == 0 && json.Valid([]byte(whole)) {
		if err := take(whole); err != nil { // from a server that does not stream
			return err
		}
	}
	switch {
	case a.Reason != "":
		return nil
	case limited.N == 0:
		return fmt.Errorf("the model server's stream passed %d MB", maxStreamBytes>>20)
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return errBrokenChunk
	case lines.Err() != nil:
		return fmt.Errorf("the connection broke before the reply was finished: %w", lines.Err())
	case len(data) > 0:
		return errBrokenChunk
	case events == 0 && other.Len() == 0:
		return &ServerError{Status: http.StatusOK, Code: EmptyStream, Message: "nothing at all"}
	case events == 0: // something that is not a model server
		return ParseError(http.StatusOK, other.String())
	case a.Over:
		return errors.New("the model server ended its stream without finishing the reply")
	}
	return errors.New("the connection closed before the reply was finished")
}

var errBrokenChunk = errors.New("the model server sent a broken chunk")

func (a *Assembly) reply() (Reply, error) {
	switch a.Reason {
	case "length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded":
		return Reply{Finish: Length, Usage: a.Usage}, nil
	case "content_filter", "refusal", "error", "abort", "insufficient_system_resource", "incomplete", "pause_turn", "load", "unload":
		return Reply{Usage: a.Usage}, fmt.Errorf("the model server ended the reply early (%s)", a.Reason)
	}
	return Reply{Finish: Stop, Usage: a.Usage, Calls: a.finishedCalls()}, nil
}

// Count is the first of the numbers at paths that is not zero.
func Count(object gjson.Result, paths ...string) (count int) {
	for _, path := range paths {
		count = cmp.Or(count, int(min(max(object.Get(path).Int(), 0), maxCount)))
	}
	return count
}
