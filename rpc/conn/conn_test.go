package conn

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

func frames(bodies ...string) (text string) {
	for _, body := range bodies {
		text += fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	return text
}

func serve(input string) string {
	log.SetOutput(io.Discard)
	var out bytes.Buffer
	methods := map[string]Method{
		"panic": Notification(func(struct{}) { panic("boom") }),
		"echo":  Immediate(func(params []int) (any, error) { return params, nil }),
	}
	New(context.Background(), strings.NewReader(input), &out, jsonrpc2.DefaultCodec).Serve(func(name string) (Method, error) { return methods[name], nil })
	return out.String()
}

const echo = `{"jsonrpc":"2.0","id":2,"method":"echo","params":[42]}`

func TestAPanicFailsOnlyItsOwnRequest(t *testing.T) {
	t.Parallel()
	out := serve(frames(`{"jsonrpc":"2.0","method":"panic"}`, `{"jsonrpc":"2.0","id":1,"method":"panic"}`, echo))
	if !strings.Contains(out, "internal error: boom") || !strings.Contains(out, `"result":[42]`) {
		t.Error(out)
	}
}

func FuzzAnyBodyIsSurvived(f *testing.F) {
	for _, body := range []string{"", "{", `{"jsonrpc":"2.0","id":{},"method":1}`, `{"jsonrpc":"2.0","id":9,"result":1}`} {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if out := serve(frames(body, echo)); !strings.Contains(out, `"result":[42]`) {
			t.Error(out)
		}
	})
}
