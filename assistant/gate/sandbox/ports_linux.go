package sandbox

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxForwarded bounds the ports of one command that are forwarded, since each takes a process.
const maxForwarded = 8

// watchPorts calls report whenever the ports on which the processes below pid listen have changed.
// It forwards those inside a loopback, which may be nil, until ctx ends.
func watchPorts(ctx context.Context, pid int, loopback *Loopback, report func([]Port)) {
	forwarded := forwardings{}
	defer func() {
		for _, each := range forwarded {
			each.stop()
		}
	}()
	var known []int
	for range polls(ctx, 100*time.Millisecond, 10) {
		now := listeningPorts(pid)
		if slices.Equal(now, known) {
			continue
		}
		known = now
		var ports []Port
		for _, port := range now {
			url := fmt.Sprint("http://localhost:", port)
			if loopback != nil {
				url = forwarded.urlFor(loopback, port, now)
			}
			ports = append(ports, Port{Port: port, URL: url})
		}
		report(ports)
	}
}

// forwardings holds a command's forwardings by port. One outlasts its port while there is room,
// so that a server which restarts keeps its address.
type forwardings map[int]forwarding

func (f forwardings) urlFor(loopback *Loopback, port int, open []int) string {
	if known, found := f[port]; found {
		return known.url
	}
	for other, each := range f {
		if len(f) >= maxForwarded && !slices.Contains(open, other) {
			each.stop()
			delete(f, other)
		}
	}
	if len(f) >= maxForwarded {
		return ""
	}
	made, err := loopback.forward(port)
	if err == nil {
		f[port] = made
	}
	return made.url
}

// listeningPorts lists the TCP ports on which pid and its descendants listen, in order.
func listeningPorts(pid int) []int {
	sockets := map[string]bool{}
	for _, each := range descendants(pid) {
		dir := fmt.Sprintf("/proc/%d/fd/", each)
		entries, _ := os.ReadDir(dir) // The process may have ended.
		for _, entry := range entries {
			if target, _ := os.Readlink(dir + entry.Name()); strings.HasPrefix(target, "socket:") {
				sockets[target] = true
			}
		}
	}
	if len(sockets) == 0 {
		return nil
	}
	// These are the columns of the tables in proc_net(5), and the state of a listening socket.
	const addressColumn, stateColumn, inodeColumn, listening = 1, 3, 9, "0A"
	ports := map[int]bool{}
	for _, name := range []string{"tcp", "tcp6"} {
		table, _ := os.ReadFile(fmt.Sprintf("/proc/%d/net/%s", pid, name)) // There may be no IPv6.
		for line := range strings.Lines(string(table)) {
			row := strings.Fields(line)
			if len(row) <= inodeColumn || row[stateColumn] != listening || !sockets["socket:["+row[inodeColumn]+"]"] {
				continue
			}
			_, digits, _ := strings.Cut(row[addressColumn], ":")
			if port, err := strconv.ParseUint(digits, 16, 16); err == nil {
				ports[int(port)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(ports))
}
