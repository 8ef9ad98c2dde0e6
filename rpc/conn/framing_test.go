package conn

import (
	"bytes"
	"encoding/json"
	"io"
	"log"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"go.lsp.dev/jsonrpc2"
)

func echoes(name string) (Method, error) {
	return map[string]Method{"echo": Immediate(func(params []int) (any, error) { return params, nil })}[name], nil
}

func addFramings(f *testing.F) {
	log.SetOutput(io.Discard)
	for _, input := range []string{
		frames(echo, "{", "[]"), "content-length:2\n\n{}", "Content-Length: -1\r\n\r\n", "Content-Length: 99999999999\r\n\r\n" + frames(echo),
		"\uFEFF" + echo + "\r\n\n", `{"jsonrpc":"2.0","id":null,"method":"echo"}`, `{"jsonrpc":"2.0","id":"\u00e9","method":"$/cancelRequest","params":{"id":[]}}`,
	} {
		f.Add(input)
	}
}

func FuzzFramesAreReadAlikeHoweverTheyArrive(f *testing.F) {
	addFramings(f)
	header := regexp.MustCompile("Content-Length: [0-9]+\r\n\r\n")
	f.Fuzz(func(t *testing.T, input string) {
		var whole, dripped bytes.Buffer
		New(t.Context(), strings.NewReader(input), &whole, jsonrpc2.DefaultCodec).Serve(echoes)
		New(t.Context(), iotest.OneByteReader(strings.NewReader(input)), &dripped, jsonrpc2.DefaultCodec).Serve(echoes)
		bodies := header.Split(whole.String(), -1)[1:]
		if whole.String() != dripped.String() || whole.String() != frames(bodies...) {
			t.Errorf("at once: %q\nbyte by byte: %q", &whole, &dripped)
		}
		for _, body := range bodies {
			if !json.Valid([]byte(body)) {
				t.Errorf("%q is no JSON", body)
			}
		}
	})
}

// A script's connection ends once all is answered, so a miscount would hang it.
func FuzzTheLineAfterAnyOtherIsAnswered(f *testing.F) {
	addFramings(f)
	f.Fuzz(func(t *testing.T, input string) {
		var out bytes.Buffer
		script := Script{In: strings.NewReader(input + "\n" + echo), Out: &out, Amend: bytes.Clone, Ended: func() {}}
		ForScript(t.Context(), script).Serve(echoes)
		if !strings.Contains(out.String(), `"result":[42]`) {
			t.Errorf("got %q", &out)
		}
	})
}
