package sandbox

import (
	"context"
	"io"
	"net"
	"os"
	"strconv"
	"sync"
)

// forwarding lets programs outside the sandbox connect to one port of a Loopback.
type forwarding struct {
	url  string
	stop func()
}

// forward listens on the computer's loopback. The system picks the port, so that a command cannot
// take the place of a server that the user's programs trust.
func (l *Loopback) forward(port int) (forwarding, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return forwarding{}, err
	}
	defer func() { _ = listener.Close() }() // The helper has a copy.
	socket, err := listener.File()
	if err != nil {
		return forwarding{}, err
	}
	defer func() { _ = socket.Close() }()
	process, err := l.helper(context.Background(), forwardHelper, strconv.Itoa(port))
	if err != nil {
		return forwarding{}, err
	}
	process.ExtraFiles, process.Env = append(process.ExtraFiles, socket), []string{}
	endGroup := inGroup(process)
	if err := process.Start(); err != nil {
		return forwarding{}, err
	}
	return forwarding{url: "http://" + listener.Addr().String(), stop: func() {
		endGroup()
		_ = process.Wait() // It has been killed.
	}}, nil
}

// forwardJoined is the helper that accepts connections outside its Loopback, and makes them again inside.
func forwardJoined(args []string) (status int, err error) {
	const socket = 5 // It follows the namespaces.
	listener, err := net.FileListener(os.NewFile(socket, "listener"))
	if err != nil {
		return notRun, err
	}
	go exitWithAiserve()
	for {
		outer, err := listener.Accept()
		if err != nil {
			return notRun, err
		}
		go relay(outer.(*net.TCPConn), args[0])
	}
}

func relay(outer *net.TCPConn, port string) {
	defer func() { _ = outer.Close() }()
	inner, err := net.Dial("tcp", net.JoinHostPort("127.0.0.1", port))
	if err != nil { // A server for "localhost" may have either address.
		if inner, err = net.Dial("tcp", net.JoinHostPort("::1", port)); err != nil {
			return
		}
	}
	defer func() { _ = inner.Close() }()
	pass := func(to, from *net.TCPConn) {
		_, _ = io.Copy(to, from) // Either way, there is no more to pass.
		_ = to.CloseWrite()
	}
	var passing sync.WaitGroup
	passing.Go(func() { pass(outer, inner.(*net.TCPConn)) })
	pass(inner.(*net.TCPConn), outer)
	passing.Wait()
}
