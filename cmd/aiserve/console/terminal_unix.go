//go:build unix

package console

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

const controllingTerminal = "/dev/tty"

func notifyOfResize(signals chan<- os.Signal) { signal.Notify(signals, syscall.SIGWINCH) }

func stopUntilContinued() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	_ = syscall.Kill(0, syscall.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(time.Second): // with no shell to go back to, the signal is ignored
	}
}
