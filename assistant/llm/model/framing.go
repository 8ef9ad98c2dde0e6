package model

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxEventBytes  = 32 << 20
	maxEventLines  = 1000
	maxStreamBytes = 128 << 20 // each token may come with 300 bytes around it
)

var errBrokenChunk = errors.New("the model server sent a broken chunk")

// StreamFormat says how to read a response.
type StreamFormat struct {
	Framing Framing
	Read    func(*Assembly, gjson.Result) error // adds one event to the reply
}

// Framing is how a response body is divided into events, each of which is a JSON value.
type Framing uint8

// The framings.
const (
	ServerSentEvents Framing = iota
	JSONLines
)

// decode reads a response body into a reply. It trusts only a finish reason, because a body can end
// in the middle of a reply, even with [DONE].
func (f StreamFormat) decode(body io.Reader, reply *Assembly) error {
	d := &decoder{reply: reply, read: f.Read}
	readLine := d.serverSentLine
	if f.Framing == JSONLines {
		readLine = d.jsonLine
	}
	limited := &io.LimitedReader{R: body, N: maxStreamBytes}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, maxEventBytes)
	for !reply.Done && lines.Scan() {
		if err := readLine(lines.Text()); err != nil {
			return err
		}
	}
	// A server that does not stream sends the whole reply as one value.
	if whole := d.unframed.Bytes(); d.events == 0 && json.Valid(whole) {
		if err := d.dispatch(string(whole)); err != nil {
			return err
		}
	}
	switch {
	case reply.finishReason != "":
		return nil
	case limited.N == 0:
		return fmt.Errorf("the model server's stream passed %d MB", maxStreamBytes>>20)
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return errBrokenChunk
	case lines.Err() != nil:
		return fmt.Errorf("the connection broke before the reply was finished: %w", lines.Err())
	}
	return d.unfinishedError()
}

// decoder turns the lines of one response into events. It validates them with encoding/json, because
// gjson's check recurses without a limit, so deep nesting would crash the process.
type decoder struct {
	reply *Assembly
	read  func(*Assembly, gjson.Result) error

	events    int          // how many have been dispatched
	data      []byte       // the data of a server-sent event that is not yet complete
	dataLines int          // how many lines are in data
	unframed  bytes.Buffer // the lines that belong to no event
}

// serverSentLine reads one line of server-sent events.
func (d *decoder) serverSentLine(line string) error {
	field, value, _ := strings.Cut(line, ":")
	switch {
	case field == "data":
		return d.addData(value)
	case field == "error":
		return ParseError(http.StatusOK, value)
	case line == "" && len(d.data) > 0:
		return errBrokenChunk
	case field == "" || field == "event": // a blank line, a comment, or a name that the data repeats
		return nil
	case d.events > 0: // a server that fails in mid-stream may write its error with no "data:"
		return d.jsonLine(line)
	}
	d.keepUnframed(line)
	return nil
}

// addData dispatches an event as soon as its data is complete, since the blank line after it may be missing.
func (d *decoder) addData(value string) error {
	if strings.TrimSpace(value) == "[DONE]" {
		d.reply.Done = true
		return nil
	}
	if len(d.data) > maxEventBytes || d.dataLines > maxEventLines {
		return errBrokenChunk
	}
	d.data = bytes.TrimSpace(append(append(d.data, '\n'), value...))
	if len(d.data) == 0 {
		return nil
	}
	d.dataLines++
	if !json.Valid(d.data) {
		return nil
	}
	return d.dispatch(string(d.data))
}

// jsonLine reads a line that should be one JSON object.
func (d *decoder) jsonLine(line string) error {
	if strings.HasPrefix(line, "{") && json.Valid([]byte(line)) {
		return d.dispatch(line)
	}
	d.keepUnframed(line)
	return nil
}

func (d *decoder) keepUnframed(line string) {
	if line != "" && d.unframed.Len() < maxPageBytes {
		d.unframed.WriteString(line + "\n")
	}
}

// dispatch gives a complete event to the wire format, unless the event is an error.
func (d *decoder) dispatch(data string) error {
	d.data, d.dataLines = d.data[:0], 0
	d.events++
	event := gjson.Parse(data)
	if event.Get("error").Type != gjson.Null || event.Get("object").Str == "error" || event.Get("type").Str == "error" {
		return ParseError(http.StatusOK, data)
	}
	return d.read(d.reply, event)
}

// unfinishedError explains a body that ended cleanly but gave no finish reason.
func (d *decoder) unfinishedError() error {
	switch {
	case len(d.data) > 0:
		return errBrokenChunk
	case d.events == 0 && d.unframed.Len() == 0:
		return &ServerError{Status: http.StatusOK, Code: EmptyStream, Message: "nothing at all"}
	case d.events == 0: // something that is not a model server
		return ParseError(http.StatusOK, d.unframed.String())
	case d.reply.Done:
		return errors.New("the model server ended its stream without finishing the reply")
	}
	return errors.New("the connection closed before the reply was finished")
}
