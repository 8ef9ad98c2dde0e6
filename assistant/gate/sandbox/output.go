package sandbox

import (
	"bytes"
	"fmt"
	"io"

	"aiserve/assistant/support/marker"
)

// ends keeps the start and the end of what is written to it.
type ends struct {
	head, tail []byte
	total      int
	overflow   func()
	live       io.Writer // may be nil
}

func (e *ends) Write(p []byte) (int, error) {
	if e.live != nil {
		_, _ = e.live.Write(p) // The result does not depend on it.
	}
	room := min(len(p), keptBytes-len(e.head))
	e.head, e.tail = append(e.head, p[:room]...), append(e.tail, p[room:]...)
	if len(e.tail) > 2*keptBytes {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-keptBytes:]...)
	}
	if e.total += len(p); e.total > maxOutputBytes {
		e.overflow()
	}
	return len(p), nil
}

// String cuts between words, since half of a key would not be masked.
func (e *ends) String() string {
	if e.total == len(e.head)+len(e.tail) {
		return string(e.head) + string(e.tail)
	}
	head, tail := e.head[:bytes.LastIndexAny(e.head, " \n")+1], e.tail[:0]
	if i := bytes.IndexAny(e.tail, " \n"); i >= 0 {
		tail = e.tail[i+1:]
	}
	return fmt.Sprintf("%s\n%s\n%s", head, marker.Note(fmt.Sprintf("%d bytes were left out", e.total-len(head)-len(tail))), tail)
}
