package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// programTransport starts a server, and talks to it on its standard input and output. Unlike the SDK's
// transport for commands, it passes over output that is no message, such as a banner or a log.
type programTransport struct{ link *link }

func (t *programTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	l := t.link
	if l.dir != l.workspace {
		if err := os.MkdirAll(l.dir, 0o700); err != nil {
			return nil, err
		}
	}
	running, stop := context.WithCancel(l.ctx)
	output, outputEnd := io.Pipe()
	program := exec.CommandContext(running, l.settings.Command[0], l.settings.Command[1:]...)
	program.Dir, program.Env, program.Stdout, program.Stderr = l.dir, l.environment(), outputEnd, &l.said
	for name, value := range l.settings.Env {
		program.Env = append(program.Env, name+"="+l.settings.Value(value))
	}
	input, err := program.StdinPipe()
	if err == nil {
		// The end of its input also reaches a server that a launcher such as npx has started, which a kill would not.
		program.Cancel, program.WaitDelay = input.Close, 200*time.Millisecond
		err = program.Start()
	}
	if err != nil {
		stop()
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = program.Wait() // The state says how it ended.
		_ = outputEnd.CloseWithError(fmt.Errorf("the program has ended (%v)", program.ProcessState))
	}()
	return (&sdk.IOTransport{Reader: filterLines(output, t.messageIn), Writer: programInput{input, stop, exited}}).Connect(ctx)
}

// messageIn returns the message in a line of output. Any other text is kept as the program's last words.
func (t *programTransport) messageIn(line []byte) []byte {
	start := 0
	if !isMessage(line) { // A banner with no line break runs into the first message.
		if start = bytes.Index(line, []byte(`{"`)); start < 0 || !isMessage(line[start:]) {
			_, _ = fmt.Fprintf(&t.link.said, "%s\n", line)
			return nil
		}
	}
	return repairMessage(bytes.TrimSpace(line[start:]), t.link.observe)
}

// programInput ends the program when it is closed.
type programInput struct {
	pipe   io.Writer
	stop   context.CancelFunc
	exited <-chan struct{}
}

func (p programInput) Write(message []byte) (int, error) {
	written, err := p.pipe.Write(message)
	if err != nil {
		err = errors.New("the program has ended")
	}
	return written, err
}

func (p programInput) Close() error {
	p.stop()
	<-p.exited
	return nil
}

// lastWords keeps the end of what a program has printed beside its messages, which says why it has failed.
type lastWords struct {
	mu   sync.Mutex
	text string
}

func (w *lastWords) Write(p []byte) (int, error) {
	const kept = 600
	w.mu.Lock()
	defer w.mu.Unlock()
	w.text += string(p)
	if len(w.text) > kept { // It is cut between words, since half of a key would not be masked.
		w.text = strings.TrimLeftFunc(w.text[len(w.text)-kept:], func(r rune) bool { return !unicode.IsSpace(r) })
	}
	return len(p), nil
}

func (w *lastWords) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(w.text, ""))
}
