package console

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"os"

	"golang.org/x/term"

	"aiserve/cmd/aiserve/render"
)

// terminal is a keyboard and a screen. Either may be a plain file.
type terminal struct {
	render.Ability
	keyboard
	in, out *os.File
	cooked  *term.State // to go back to, while keys are read one by one
}

func newTerminal(in, out *os.File) *terminal {
	return &terminal{Ability: abilityOf(out), keyboard: newKeyboard(in), in: in, out: out}
}

// IsTerminal reports whether a person is at the other end of file.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func abilityOf(out *os.File) render.Ability {
	switch {
	case !IsTerminal(out) || os.Getenv("TERM") == "dumb":
		return render.Dumb
	case os.Getenv("NO_COLOR") != "":
		return render.Monochrome
	}
	return render.Colour
}

func (t *terminal) newPage() *render.Page {
	return render.NewPage(t, t.Ability, func() int {
		columns, _ := t.size()
		return columns
	})
}

func (t *terminal) size() (columns, rows int) {
	columns, rows, err := term.GetSize(int(t.out.Fd()))
	if err != nil {
		return math.MaxInt32, math.MaxInt32
	}
	return cmp.Or(columns, 80), cmp.Or(rows, 24)
}

// take has keys arrive one by one, unechoed, and pastes arrive marked as such.
func (t *terminal) take() (err error) {
	if t.cooked, err = term.MakeRaw(int(t.in.Fd())); err == nil && t.Ability > render.Dumb {
		t.print("\x1b[?2004h")
	}
	return err
}

// release undoes take.
func (t *terminal) release() {
	if t.cooked == nil {
		return
	}
	if t.Ability > render.Dumb {
		t.print("\x1b[?2004l")
	}
	_ = term.Restore(int(t.in.Fd()), t.cooked) // fails only when the terminal has gone
	t.cooked = nil
}

// suspend does what Ctrl+Z does in a terminal that has not been taken.
func (t *terminal) suspend() {
	t.release()
	stopUntilContinued()
	_ = t.take()
}

// Write adds the carriage returns that a taken terminal does not.
func (t *terminal) Write(text []byte) (int, error) {
	if t.cooked == nil {
		return t.out.Write(text)
	}
	_, err := t.out.Write(bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")))
	return len(text), err
}

func (t *terminal) print(parts ...any) { _, _ = io.WriteString(t, fmt.Sprint(parts...)) }
