package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

// layers lists the packages from the top down. A package imports only from later lines.
var layers = []string{
	"cmd/aiserve cmd/demo cmd/release bench bench/peers bench/faults editors",
	"lsp rpc/serve cmd/aiserve/console",
	"rpc cmd/aiserve/render",
	"rpc/conn assistant",
	"assistant/agent/mcp assistant/agent/rewrite assistant/command/workflow assistant/command/plugin",
	"assistant/agent/tool assistant/session/export",
	"assistant/code/gather assistant/inline assistant/agent/prompt assistant/llm/provider",
	"assistant/code/resolve assistant/session/history assistant/config assistant/llm/model/openai assistant/llm/model/anthropic assistant/llm/model/ollama assistant/gate/sandbox",
	"assistant/llm/provider/preset",
	"assistant/code/index assistant/llm/ledger assistant/gate/edit assistant/workspace/workspacetest assistant/llm/model/modeltest",
	"assistant/workspace assistant/llm/model assistant/workspace/redact assistant/code/slice assistant/support/spelling assistant/support/sqlite assistant/llm/tokens assistant/support/textutil",
	"extractors assistant/support/identifier assistant/support/marker",
}

// owners gives each heavy library the one package that may use it.
var owners = map[string]string{
	"go.lsp.dev/protocol": "lsp", "go.lsp.dev/jsonrpc2": "rpc/conn", "github.com/openai/": "assistant/llm/model/openai",
	"github.com/smacker/go-tree-sitter": "extractors", "modernc.org/sqlite": "assistant/support/sqlite",
	"github.com/modelcontextprotocol/": "assistant/agent/mcp", "github.com/landlock-lsm/": "assistant/gate/sandbox",
	"github.com/spf13/cobra": "cmd/aiserve",
}

// testOnly lists the libraries that only tests may import, so that no program links them.
var testOnly = []string{"github.com/anthropics/"}

func TestImportsPointDownAndLibrariesHaveOneOwner(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "aiserve/...").Output()
	OK(t, err)
	layerOf := func(name string) int {
		return slices.IndexFunc(layers, func(layer string) bool { return slices.Contains(strings.Fields(layer), name) })
	}
	for line := range strings.Lines(string(listing)) {
		imports := strings.Fields(line)
		name := strings.TrimPrefix(imports[0], "aiserve/")
		if layerOf(name) < 0 {
			t.Errorf("%s is in no layer", name)
		}
		for _, imported := range imports[1:] {
			if own, ours := strings.CutPrefix(imported, "aiserve/"); ours && layerOf(own) <= layerOf(name) {
				t.Errorf("%s imports %s, which is not below it", name, own)
			}
			if slices.ContainsFunc(testOnly, func(library string) bool { return strings.HasPrefix(imported, library) }) {
				t.Errorf("%s imports %s, which is only for tests", name, imported)
			}
			for library, owner := range owners {
				if strings.HasPrefix(imported, library) && name != owner {
					t.Errorf("%s imports %s, which belongs to %s", name, imported, owner)
				}
			}
		}
	}
}
