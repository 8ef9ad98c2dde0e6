package conn

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"

	"go.lsp.dev/jsonrpc2"
)

// MaxMessageBytes is the size past which a message is refused without being held in memory.
const MaxMessageBytes = 64 << 20

// stream reads frames itself, because the library's reader ends the connection on invalid
// JSON and allocates whatever length a header claims. Writing is the library's.
type stream struct {
	jsonrpc2.Stream
	frame func() ([]byte, error) // one message's bytes
	ended func()
}

// RequestForm is the message for valid JSON that is no request.
const RequestForm = `a request is one object with "jsonrpc":"2.0", a method, and a string or an integer as its id`

// ErrTooLarge refuses a message that is larger than MaxMessageBytes.
var ErrTooLarge = jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "a message may hold %d MB at most", MaxMessageBytes>>20)

type writeOnly struct {
	io.Reader
	io.Writer
}

func (writeOnly) Close() error { return nil }

// Read returns the next valid message. Each invalid one gets an error response.
func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		body, err := s.frame()
		if err == nil {
			var message jsonrpc2.Message
			if message, err = jsonrpc2.DecodeMessage(body); err == nil {
				return message, int64(len(body)), nil
			}
		} else if !errors.Is(err, ErrTooLarge) {
			s.ended()
			return nil, 0, io.EOF
		}
		refusal, coded := errors.AsType[*jsonrpc2.Error](err)
		if !coded {
			refusal = jsonrpc2.ErrParse
		} else if refusal.Message == jsonrpc2.ErrInvalidRequest.Message {
			refusal = jsonrpc2.NewError(refusal.Code, RequestForm)
		}
		_, _ = s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, refusal)) // a dead peer ends the next read
	}
}

// headed reads messages as LSP frames them.
type headed struct{ in *bufio.Reader }

func (h headed) frame() ([]byte, error) {
	length, err := h.header()
	if err != nil {
		return nil, err
	}
	if length > MaxMessageBytes {
		// The body is passed over in the search for the next header, since the length may be a lie.
		return nil, ErrTooLarge
	}
	body := make([]byte, length)
	_, err = io.ReadFull(h.in, body)
	return body, err
}

// header reads up to the end of the next header that has a length. Anything before it is
// passed over, which is how the stream recovers from a length that was wrong.
func (h headed) header() (int, error) {
	const field = "content-length:"
	length := -1
	for {
		line, err := h.in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return 0, err
		}
		line = bytes.ToLower(bytes.TrimSpace(line[max(0, len(line)-100):]))
		if len(line) == 0 && length >= 0 {
			return length, nil
		}
		if i := bytes.LastIndex(line, []byte(field)); i >= 0 {
			if length, err = strconv.Atoi(string(bytes.TrimSpace(line[i+len(field):]))); err != nil {
				length = -1
			}
		}
	}
}
