// Package recovery keeps one failing request from ending the process.
package recovery

import (
	"errors"
	"fmt"
	"log"
	"runtime/debug"
)

// ErrPanic marks an error that was a panic.
var ErrPanic = errors.New("internal error")

// Recover logs a panic and stores it in err. It must be deferred directly.
func Recover(err *error) {
	if value := recover(); value != nil {
		log.Printf("panic: %v\n%s", value, debug.Stack())
		*err = fmt.Errorf("%w: %v", ErrPanic, value)
	}
}
