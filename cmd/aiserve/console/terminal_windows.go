package console

import (
	"os"

	"golang.org/x/sys/windows"
)

const controllingTerminal = "CONIN$"

// The older console shows escape sequences as text until it is asked to obey them.
func init() {
	for _, screen := range []windows.Handle{windows.Stdout, windows.Stderr} {
		var mode uint32
		if windows.GetConsoleMode(screen, &mode) == nil {
			_ = windows.SetConsoleMode(screen, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) // fails only before Windows 10
		}
	}
}

func notifyOfResize(chan<- os.Signal) {}

func stopUntilContinued() {}
