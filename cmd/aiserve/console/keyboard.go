package console

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// key is a key with a name, or else text that was typed or pasted.
type key struct{ name, text string }

const pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"

// keyNames lists what each key sends in the common terminals, with ^ for Escape.
const keyNames = "enter \r \n ^OM,newline ^\r ^\n ^[13;2u ^[27;2;13~,tab \t,shift-tab ^[Z,escape ^," +
	"left ^[D ^OD \x02,right ^[C ^OC \x06,up ^[A ^OA \x10,down ^[B ^OB \x0e,home ^[H ^OH ^[1~ ^[7~ \x01,end ^[F ^OF ^[4~ ^[8~ \x05," +
	"word-left ^b ^[1;5D ^[1;3D,word-right ^f ^[1;5C ^[1;3C,backspace \x7f \b,delete ^[3~," +
	"cut-word-left \x17 ^\x7f,cut-word-right ^d,cut-home \x15,cut-end \x0b,put \x19," +
	"interrupt \x03,leave \x04,clear \x0c,search \x12,suspend \x1a"

func nameOf(sequence string) string {
	for entry := range strings.SplitSeq(keyNames, ",") {
		if words := strings.Split(entry, " "); slices.Contains(words[1:], strings.Replace(sequence, "\x1b", "^", 1)) {
			return words[0]
		}
	}
	return "unknown"
}

// keyboard reads only when asked to, so that it leaves alone what is typed for the next program.
type keyboard struct {
	source  io.Reader
	signals chan os.Signal
	arrived chan []byte // from the read that is under way, which nil ends
	reading bool
	ended   bool
	unread  []byte
	pasting bool  // the unread bytes are the rest of a paste with no marks
	ahead   []key // typed while something else was going on
}

var (
	errSilence     = errors.New("no key was pressed")
	errInterrupted = errors.New("interrupted")
	errResized     = errors.New("resized")
)

func newKeyboard(source io.Reader) keyboard {
	return keyboard{source: source, signals: make(chan os.Signal, 1), arrived: make(chan []byte, 1)}
}

// fill waits for more bytes, for ever if patience is 0.
func (k *keyboard) fill(ctx context.Context, patience time.Duration) error {
	if k.ended {
		return io.EOF
	} else if !k.reading {
		k.reading = true
		go func() {
			buffer := make([]byte, 32<<10)
			n, _ := io.ReadAtLeast(k.source, buffer, 1)
			k.arrived <- buffer[:n]
		}()
	}
	var silence <-chan time.Time
	if patience > 0 {
		silence = time.After(patience)
	}
	select {
	case more := <-k.arrived:
		k.unread, k.reading, k.ended = append(k.unread, more...), false, len(more) == 0
		return nil
	case signal := <-k.signals:
		if signal == os.Interrupt {
			return errInterrupted
		}
		return errResized
	case <-silence:
		return errSilence
	case <-ctx.Done():
		return ctx.Err()
	}
}

// next returns the next key, starting with those typed ahead.
func (k *keyboard) next(ctx context.Context) (key, error) {
	if len(k.ahead) == 0 {
		return k.fresh(ctx, 0)
	}
	first := k.ahead[0]
	k.ahead = k.ahead[1:]
	return first, nil
}

// fresh returns a key that has not been seen before, or errSilence after patience.
func (k *keyboard) fresh(ctx context.Context, patience time.Duration) (key, error) {
	for {
		pressed, size := decode(k.unread)
		if size > 0 {
			sequence := string(k.unread[:size])
			k.unread = k.unread[size:]
			return k.unlessPasted(pressed, sequence), nil
		}
		// Escape alone is told from the start of a sequence only by the silence after it.
		wait, escape := patience, string(k.unread) == "\x1b"
		if escape {
			wait = 100 * time.Millisecond
		}
		switch err := k.fill(ctx, wait); {
		case errors.Is(err, errSilence) && escape:
			k.unread = nil
			return key{name: "escape"}, nil
		case errors.Is(err, errInterrupted):
			return key{name: "interrupt"}, nil
		case errors.Is(err, errResized):
			return key{name: "resize"}, nil
		case err != nil:
			return key{}, err
		}
	}
}

// unlessPasted makes a line break of an Enter that has arrived together with the text after it.
// Nobody types that fast, so the terminal has pasted the text without marking it.
func (k *keyboard) unlessPasted(pressed key, sequence string) key {
	if pressed.name == "enter" && (len(bytes.TrimLeft(k.unread, "\r\n")) > 0 || k.pasting) {
		if sequence == "\r" {
			k.unread = bytes.TrimPrefix(k.unread, []byte("\n"))
		}
		pressed = key{text: "\n"}
		k.pasting = true
	}
	k.pasting = k.pasting && len(k.unread) > 0
	return pressed
}

// decode returns the first key in input and its length, which is 0 if it is incomplete.
func decode(input []byte) (key, int) {
	if pasted, ok := bytes.CutPrefix(input, []byte(pasteStart)); ok {
		if text, _, whole := bytes.Cut(pasted, []byte(pasteEnd)); whole {
			return key{text: textutil.Printable(workspace.Decode(string(text)))}, len(pasteStart) + len(text) + len(pasteEnd)
		}
		return key{}, 0
	}
	if !utf8.FullRune(input) {
		return key{}, 0
	}
	r, size := utf8.DecodeRune(input)
	switch {
	case !unicode.IsControl(r):
		return key{text: textutil.Printable(string(r))}, size
	case r != '\x1b':
	case !utf8.FullRune(input[1:]):
		return key{}, 0
	case input[1] == '[' || input[1] == 'O':
		final := bytes.IndexFunc(input[2:], func(r rune) bool { return r < ' ' || r >= '@' })
		if final < 0 {
			return key{}, 0
		}
		size = final + 3
	case input[1] != '\x1b':
		_, size = utf8.DecodeRune(input[1:])
		size++
	}
	return key{name: nameOf(string(input[:size]))}, size
}

// line reads from a file, or from a terminal that does its own editing.
func (k *keyboard) line(ctx context.Context) (string, error) {
	for {
		if line, rest, whole := bytes.Cut(k.unread, []byte("\n")); whole || k.ended && len(line) > 0 {
			k.unread = rest
			return workspace.Decode(string(line)), nil
		}
		if err := k.fill(ctx, 0); err != nil && !errors.Is(err, errResized) {
			return "", err
		}
	}
}

// disarm keeps the text that was typed ahead, and drops the keys that would send it.
func (k *keyboard) disarm() {
	k.ahead = slices.DeleteFunc(k.ahead, func(pressed key) bool { return pressed.name == "leave" })
	for i, pressed := range k.ahead {
		if pressed.name == "enter" {
			k.ahead[i] = key{text: " "}
		}
	}
}
