package mcpserver

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"aiserve/rpc/conn"
)

// drainTime is how long the requests that came before the end of the input get to be answered.
const drainTime = 1200 * time.Millisecond

// filter stands between the streams and the SDK. The SDK alone would end at the first malformed
// message, and would drop the answers that are still owed when the input ends.
type filter struct {
	in     *bufio.Reader
	unread []byte // the rest of a valid message

	mu       sync.Mutex
	out      io.Writer
	owed     int // responses
	answered chan struct{}
}

func newTransport(in io.Reader, out io.Writer) sdk.Transport {
	f := &filter{in: bufio.NewReader(in), out: out, answered: make(chan struct{}, 1)}
	return &sdk.IOTransport{Reader: f, Writer: f, MaxLineLength: -1} // conn.ReadLine has the limit.
}

// Read gives the valid messages, and answers each of the others with an error.
func (f *filter) Read(p []byte) (int, error) {
	for len(f.unread) == 0 {
		line, err := conn.ReadLine(f.in)
		if errors.Is(err, conn.ErrTooLarge) {
			f.refuse(jsonrpc.CodeInvalidRequest, err.Error())
		} else if err != nil {
			f.drain()
			return 0, err
		} else {
			f.admit(line)
		}
	}
	n := copy(p, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}

func (f *filter) admit(line []byte) {
	if !json.Valid(line) {
		f.refuse(jsonrpc.CodeParseError, "the line is not valid JSON")
		return
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		f.refuse(jsonrpc.CodeInvalidRequest, conn.RequestForm)
		return
	}
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		f.owe(1)
	}
	f.unread = append(line, '\n')
}

func (f *filter) refuse(code int64, message string) {
	refusal, _ := json.Marshal(jsonrpc.Error{Code: code, Message: message}) // It is plain data.
	f.owe(1)
	_, _ = fmt.Fprintf(f, `{"jsonrpc":"2.0","id":null,"error":%s}`+"\n", refusal) // A dead peer ends the next read.
}

// Write takes one whole message.
func (f *filter) Write(line []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !gjson.GetBytes(line, "method").Exists() {
		f.owed--
		select {
		case f.answered <- struct{}{}:
		default:
		}
	}
	return f.out.Write(line)
}

// owe adds to the count of responses that are owed, and returns it.
func (f *filter) owe(more int) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.owed += more
	return f.owed
}

func (f *filter) drain() {
	limit := time.After(drainTime)
	for f.owe(0) > 0 {
		select {
		case <-f.answered:
		case <-limit:
			return
		}
	}
}

// Close leaves the streams open, since they are the caller's.
func (f *filter) Close() error { return nil }
