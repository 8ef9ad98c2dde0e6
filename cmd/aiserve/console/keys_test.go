package console

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestKeysThatArriveInPieces(t *testing.T) {
	t.Parallel()
	const input = "^é中\x1b[1;5D\x1b[15~\x1bb\x1b[200~a\r\n\x03b\x1b[201~\u009b\r"
	want := []key{{text: "^"}, {text: "é"}, {text: "中"}, {name: "word-left"}, {name: "unknown"}, {name: "word-left"}, {text: "a\nb"}, {name: "unknown"}, {name: "enter"}}
	for _, source := range []io.Reader{strings.NewReader(input), iotest.OneByteReader(strings.NewReader(input))} {
		t.Run(fmt.Sprintf("%T", source), func(t *testing.T) {
			t.Parallel()
			var got []key
			k := newKeyboard(source)
			for k.fill(t.Context(), 0) == nil {
				for pressed, size := decode(k.unread); size > 0; pressed, size = decode(k.unread) {
					got, k.unread = append(got, pressed), k.unread[size:]
				}
			}
			Equal(t, got, want)
		})
	}
}

func TestAnyEditingKeepsCharactersWholeAndRowsWithinTheWidth(t *testing.T) {
	t.Parallel()
	texts := []string{"a", "word ", " ", "中", "e\u0301", "👩‍💻", "\t", "\n"}
	names := strings.Fields("left right home end word-left word-right backspace delete cut-word-left cut-word-right cut-home cut-end put")
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var b buffer
		width := 4 + random.IntN(12)
		for range 60 {
			switch random.IntN(5) {
			case 0:
				b.edit(key{name: names[random.IntN(len(names))]})
			case 1:
				by := 2*random.IntN(2) - 1
				if _, before, _ := b.rows(width); b.climb(by, width) {
					_, after, _ := b.rows(width)
					Equal(t, after, before+by)
				}
			default:
				b.edit(key{text: texts[random.IntN(len(texts))]})
			}
			rows, _, _ := b.rows(width)
			joined := ""
			for _, each := range rows {
				if joined += b.text[each.start:each.end]; uniseg.StringWidth(shown(b.text[each.start:each.end])) > width {
					t.Fatalf("%q has a row past %d cells: %v", b.text, width, rows)
				}
			}
			Equal(t, joined, strings.ReplaceAll(b.text, "\n", ""))
			Equal(t, utf8.ValidString(b.text[:b.cursor]) && utf8.ValidString(b.text[b.cursor:]), true)
		}
	}
}
