package frontmatter_test

import (
	"strings"
	"testing"

	"aiserve/assistant/support/frontmatter"
	. "aiserve/assistant/workspace/workspacetest"
)

func field(t *testing.T, value string) frontmatter.Field {
	t.Helper()
	document, err := frontmatter.Parse("\n---\n# a comment\nKey:" + value + "\nother: 1\n---\n\nBody.\n")
	OK(t, err)
	Equal(t, document.Body, "Body.")
	return document.Get("key")
}

func TestAListIsReadHoweverItIsWritten(t *testing.T) {
	for _, value := range []string{
		" *.go,src/*.{a,b}", ` "*.go, src/*.{a,b}"`, ` ["*.go", "src/*.{a,b}"]`, " [*.go, src/*.{a,b}]", ` "*.go", "src/*.{a,b}"`,
		"\n  - '*.go'\n  - src/*.{a,b}", "\n- *.go\n- src/*.{a,b}",
	} {
		Equal(t, field(t, value).List(), []string{"*.go", "src/*.{a,b}"})
	}
	Equal(t, len(field(t, "").List())+len(field(t, " []").List()), 0)
}

func TestATextNeedNotBeYAML(t *testing.T) {
	for value, want := range map[string]string{
		" Use when: asked": "Use when: asked", " [pr] [priority]": "[pr] [priority]", " [FOCUS]": "[FOCUS]", ` "a: b"`: "a: b", " >\n  one\n  two": "one two",
	} {
		Equal(t, field(t, value).Text(), want)
	}
}

func FuzzTheBodyIsTheEndOfTheText(f *testing.F) {
	f.Add("---\ndescription: >\n  two\n  lines\nglobs: *.{ts,tsx}, [a]\nalwaysApply: true\n---\nBody\n")
	f.Add("\n---\npaths:\n- &a x\n- *a\n")
	f.Fuzz(func(t *testing.T, text string) {
		document, err := frontmatter.Parse(text)
		if err == nil && !strings.HasSuffix(strings.TrimSpace(text), strings.TrimSpace(document.Body)) {
			t.Errorf("%q has the body %q", text, document.Body)
		}
		for _, field := range document.Fields {
			field.Text()
			field.Flag()
			field.List()
		}
	})
}
