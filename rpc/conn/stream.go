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
	in    *bufio.Reader
	ended func()
}

type writeOnly struct {
	io.Reader
	io.Writer
}

func (writeOnly) Close() error { return nil }

func newStream(in io.Reader, out io.Writer, ended func()) *stream {
	return &stream{jsonrpc2.NewHeaderStream(writeOnly{Writer: out}), bufio.NewReaderSize(in, 32<<10), ended}
}

// Read returns the next valid message. Each invalid one gets an error response.
func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		body, err := s.frame(ctx)
		if err != nil {
			s.ended()
			return nil, 0, io.EOF
		}
		if body == nil {
			continue
		}
		message, err := jsonrpc2.DecodeMessage(body)
		if err == nil {
			return message, int64(len(body)), nil
		}
		refusal, coded := errors.AsType[*jsonrpc2.Error](err)
		if !coded {
			refusal = jsonrpc2.ErrParse
		}
		s.refuse(ctx, refusal)
	}
}

// frame returns one message's bytes, or nil for one that was refused.
func (s *stream) frame(ctx context.Context) ([]byte, error) {
	length, err := s.header()
	if err != nil {
		return nil, err
	}
	if length <= MaxMessageBytes {
		body := make([]byte, length)
		_, err := io.ReadFull(s.in, body)
		return body, err
	}
	// The body is passed over in the search for the next header, since the length may be a lie.
	s.refuse(ctx, jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "a message may hold %d MB at most", MaxMessageBytes>>20))
	return nil, nil
}

// header reads up to the end of the next header that has a length. Anything before it is
// passed over, which is how the stream recovers from a length that was wrong.
func (s *stream) header() (int, error) {
	const field = "content-length:"
	length := -1
	for {
		line, err := s.in.ReadSlice('\n')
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

func (s *stream) refuse(ctx context.Context, refusal *jsonrpc2.Error) {
	_, _ = s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, refusal)) // a dead peer ends the next read
}
