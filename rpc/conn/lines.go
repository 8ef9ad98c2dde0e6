package conn

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"
	"go.lsp.dev/jsonrpc2"
)

// Script is a peer that sends and gets one message on each line. It may close its input as soon
// as it has asked, and still gets its answers.
type Script struct {
	In    io.Reader
	Out   io.Writer                   // gets each line in one call. An error cancels all work
	Amend func(message []byte) []byte // fills in what the script has left out
	Ended func()                      // is called when it has no more to say
	Codec Codec                       // nil for the default
}

// ForScript is New for a script.
func ForScript(ctx context.Context, script Script) *Conn {
	c := &Conn{codec: cmp.Or(script.Codec, jsonrpc2.DefaultCodec)}
	c.ctx, c.stop = context.WithCancel(ctx)
	l := &lines{Script: script, conn: c, in: bufio.NewReader(script.In), answered: make(chan struct{}, 1), broken: make(chan struct{})}
	c.settle, l.fail = l.settle, sync.OnceFunc(func() { close(l.broken) })
	c.peer = jsonrpc2.NewConn(&countingStream{stream{jsonrpc2.NewNDJSONStream(writeOnly{Writer: l}), l.frame, l.finish}, l}, jsonrpc2.WithCodec(c.codec))
	return c
}

type lines struct {
	Script
	conn     *Conn
	in       *bufio.Reader
	owed     atomic.Int64 // responses
	answered chan struct{}
	broken   chan struct{} // closed by fail, once nothing can be written
	fail     func()
}

type countingStream struct {
	stream
	lines *lines
}

func (s *countingStream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	message, size, err := s.stream.Read(ctx)
	if _, call := message.(*jsonrpc2.Call); !call && err == nil {
		s.lines.owed.Add(-1) // all else is answered, if only with a refusal
	}
	return message, size, err
}

func (l *lines) frame() ([]byte, error) {
	line, err := ReadLine(l.in)
	if err == nil || errors.Is(err, ErrTooLarge) {
		l.owed.Add(1)
	}
	if err != nil {
		return nil, err
	}
	return l.Amend(line), nil
}

// ReadLine returns the next line that is not blank. After ErrTooLarge, the next call goes on with the line after.
func ReadLine(in *bufio.Reader) ([]byte, error) {
	var line []byte
	for size := 0; ; {
		part, err := in.ReadSlice('\n')
		if size += len(part); size <= MaxMessageBytes {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); size > MaxMessageBytes {
			return nil, ErrTooLarge
		} else if len(line) > 0 {
			return line, nil
		} else if size = 0; err != nil {
			return nil, err
		}
	}
}

func (l *lines) Write(line []byte) (int, error) {
	n, err := l.Out.Write(line)
	if err != nil {
		l.conn.stop()
		l.fail()
	}
	if !gjson.GetBytes(line, "method").Exists() {
		l.owed.Add(-1)
		l.wake()
	}
	return n, err
}

func (l *lines) wake() {
	select {
	case l.answered <- struct{}{}:
	default:
	}
}

// finish holds the end of the input back until every request has its response.
func (l *lines) finish() {
	l.Ended()
	l.settle()
	l.conn.stop()
}

// settle waits until every request has its response, or none can be written.
func (l *lines) settle() {
	defer l.wake() // for whoever else is waiting
	for l.owed.Load() > 0 {
		select {
		case <-l.answered:
		case <-l.broken:
			return
		}
	}
}
