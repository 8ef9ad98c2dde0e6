package acp

import (
	"slices"
	"strings"
	"testing"

	sdk "github.com/coder/acp-go-sdk"

	"aiserve/assistant"
	"aiserve/assistant/config"
	. "aiserve/assistant/workspace/workspacetest"
)

func FuzzFindingRegionsKeepsEveryAttachment(f *testing.F) {
	f.Add("Why? cart.go:3-4\n\n   3: func Total(cents int) int {\n   4: ", "\treturn Price(cents) and?")
	f.Add(".env:1-2\n\n   1: A", "\n   2: B")
	f.Add("cart.go:4:1: error: ", "wrong\n\n-> 4: return")
	f.Add("new ", "cart.go:9-2\n\n   9: ")
	w := Make(f, shop)
	env := map[string]string{"HOME": w.Home}
	served := assistant.New(config.Sources{Getenv: func(name string) string { return env[name] }})
	f.Cleanup(served.Close)
	f.Fuzz(func(t *testing.T, before, after string) {
		if strings.ContainsAny(before+after, `/\`) {
			return // The fuzzer is to read only its own files.
		}
		b := &messageBuilder{assistant: served, editor: w.Editor(), folder: folder{root: w.Root, cwd: w.Root}}
		blocks := b.withRegions([]sdk.ContentBlock{sdk.TextBlock(before), sdk.ImageBlock("", "image/png"), sdk.TextBlock(after)})
		Equal(t, len(slices.DeleteFunc(blocks, func(block sdk.ContentBlock) bool { return block.Image == nil })), 1)
	})
}

func FuzzALinksLinesAreInOrder(f *testing.F) {
	f.Add("a.go?symbol=Total#L9-L5")
	f.Add("a%20b.go#L5:9")
	f.Fuzz(func(t *testing.T, end string) {
		uri := "file:///project/" + end
		parsed := parseLink(uri)
		if !strings.HasPrefix(uri, parsed.uri) || parsed.last != 0 && (parsed.first < 1 || parsed.last < parsed.first) {
			t.Errorf("%q gives %+v", uri, parsed)
		}
	})
}
