package sandbox

import (
	"context"
	"os"
)

// Loopback is a network with nothing but a loopback interface, which several commands share. It
// is neither the computer's own loopback nor a way out. It lasts until it is closed and its
// commands have ended.
type Loopback struct {
	namespaces []*os.File // the user namespace, and the network namespace that it owns
}

// NewLoopback returns nil where all commands have the computer's own loopback.
func NewLoopback(ctx context.Context) (*Loopback, error) { return chosen().newLoopback(ctx) }

// Close lets no further command join. l may be nil.
func (l *Loopback) Close() {
	if l == nil {
		return
	}
	for _, file := range l.namespaces {
		_ = file.Close() // It was only read.
	}
}

// Port is a TCP port on which a command listens.
type Port struct {
	Port int
	URL  string // where it is reached from outside the sandbox; "" if it could not be forwarded
}
