package workspace_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestOffsetConvertsAndClamps(t *testing.T) {
	t.Parallel()
	const text = "a😀é中b\r\nsecond\rthird"
	for _, test := range []struct {
		encoding     workspace.Encoding
		line, column int
		rest         string
	}{
		{workspace.UTF8, 0, 5, "é"}, {workspace.UTF16, 0, 3, "é"}, {workspace.UTF32, 0, 2, "é"},
		{workspace.UTF16, 0, 2, "😀"}, {workspace.UTF8, 0, 3, "😀"}, // inside a character
		{workspace.UTF16, 0, 99, "\r\n"}, {workspace.UTF16, 1, 99, "\rthird"}, {workspace.UTF16, 2, 1, "hird"},
		{workspace.UTF16, -1, 5, "a"}, {workspace.UTF16, 1, -5, "second"}, {workspace.UTF16, 1 << 40, 0, "$"},
	} {
		t.Run(fmt.Sprint(test.encoding, " ", test.line, ":", test.column), func(t *testing.T) {
			t.Parallel()
			offset := test.encoding.Offset(text, workspace.Position{Line: test.line, Character: test.column})
			if !strings.HasPrefix(text[offset:]+"$", test.rest) {
				t.Errorf("%+v: the rest is %q", test, text[offset:])
			}
		})
	}
}

func TestChangesByPositionMatchChangesByOffset(t *testing.T) {
	t.Parallel()
	pieces := []string{"a", "😀", "中", "é", "\n", "\r\n", " "}
	for _, encoding := range []workspace.Encoding{workspace.UTF8, workspace.UTF16, workspace.UTF32} {
		t.Run(string(encoding), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(2, 3))
			editor := workspace.Editor{Encoding: encoding}.Open(workspace.Document{URI: "untitled:1"})
			var want []string
			for version := range int32(2000) {
				start := random.IntN(len(want) + 1)
				end, typed := min(len(want), start+random.IntN(2)), pieces[random.IntN(len(pieces))]
				where := encoding.Range(strings.Join(want, ""), len(strings.Join(want[:start], "")), len(strings.Join(want[:end], "")))
				editor = editor.Change("untitled:1", version, []workspace.Change{{Range: &where, Text: typed}})
				want = append(append(want[:start:start], typed), want[end:]...)
			}
			Equal(t, editor.Document("untitled:1").Text, strings.Join(want, ""))
		})
	}
}

func TestEverySpellingOfAURIIsOneDocument(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- a #1?.go --\n")
	w.Link("~/link", w.Root)
	editor := w.Editor().Open(workspace.Document{URI: w.URI("~/link/a #1?.go"), Text: "typed"})
	raw := "file://" + strings.ReplaceAll(w.Path("a #1?.go"), "%", "%25")
	for _, uri := range []string{w.URI("a #1?.go"), raw, strings.Replace(raw, "file://", "file:", 1)} {
		t.Run(uri, func(t *testing.T) {
			if document := editor.Document(uri); document == nil || document.URI != w.URI("~/link/a #1?.go") {
				t.Errorf("%s gives %+v", uri, document)
			}
		})
	}
	Equal(t, len(editor.Close(raw).Documents()), 0)
	Equal(t, len(editor.Documents()), 1)
}

func TestDecodeGivesOneTextHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	for _, raw := range []string{"é\nb\n", "\uFEFFé\r\nb\r\n", "é\rb\n", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\n\x00"} {
		t.Run(raw, func(t *testing.T) {
			t.Parallel()
			Equal(t, workspace.Decode(raw), "é\nb\n")
		})
	}
	Equal(t, workspace.Decode("caf\xe9\n"), "caf\uFFFD\n")
}
