//go:build !linux

package sandbox

import (
	"context"
	"runtime"
)

// Init does nothing here. See the Linux version.
func Init() {}

// Advice says why this computer has no sandbox, and how to get one. It is for when Name is "".
func Advice() string {
	switch runtime.GOOS {
	case "darwin":
		return "sandbox-exec failed, as it does inside another sandbox; start aiserve outside that one"
	case "windows":
		return "aiserve has none for Windows; it has one inside WSL 2"
	}
	return "aiserve has none for this system"
}

// watchMemory does nothing here. See the Linux version.
func watchMemory(context.Context, int, int64, func()) {}

// watchPorts does nothing here, where a command's ports are the computer's own.
func watchPorts(context.Context, int, *Loopback, func([]Port)) {}

func (backend) newLoopback(context.Context) (*Loopback, error) { return nil, nil }

func partialBackends() []backend { return nil }

func backends() []backend {
	if runtime.GOOS == "darwin" {
		return []backend{seatbelt}
	}
	return nil
}
