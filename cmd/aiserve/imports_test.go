package main

import (
	"go/ast"
	"go/types"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	. "aiserve/assistant/workspace/workspacetest"
)

// layers lists the packages from the top down. A package imports only from later lines.
var layers = []string{
	"cmd/aiserve cmd/demo cmd/release assistant/code/predict/fit assistant/code/locate/fit bench bench/peers bench/faults docs editors",
	"lsp rpc/serve rpc/acp rpc/mcpserver cmd/aiserve/console",
	"rpc cmd/aiserve/render",
	"rpc/conn assistant",
	"assistant/command assistant/command/doctor assistant/command/setup",
	"assistant/agent assistant/inline",
	"assistant/agent/mcp assistant/agent/rewrite assistant/command/workflow assistant/command/plugin",
	"assistant/agent/tool",
	"assistant/gate assistant/llm",
	"assistant/session",
	"assistant/code/gather assistant/agent/prompt assistant/agent/rules assistant/agent/toolchain assistant/llm/provider assistant/session/export assistant/session/statedir assistant/session/answerdoc",
	"assistant/code/predict assistant/code/locate assistant/code/locate/commits",
	"assistant/code/resolve assistant/session/history assistant/config assistant/llm/model/openai assistant/llm/model/anthropic assistant/llm/model/ollama assistant/gate/sandbox assistant/gate/job",
	"assistant/llm/provider/preset assistant/event assistant/gate/journal",
	"assistant/code/index assistant/llm/ledger assistant/llm/tokens assistant/gate/edit assistant/workspace/workspacetest assistant/llm/model/modeltest",
	"assistant/code/library assistant/code/typescript",
	"assistant/workspace assistant/llm/model assistant/workspace/redact assistant/code/slice assistant/support/spelling assistant/support/sqlite assistant/support/textutil",
	"extractors assistant/workspace/folders assistant/workspace/notebook assistant/support/identifier assistant/support/marker assistant/gate/rules assistant/support/recovery assistant/support/fsutil assistant/support/frontmatter",
}

// owners gives each heavy library the one package that may use it. The MCP SDK has one for each end of the protocol.
var owners = map[string]string{
	"go.lsp.dev/protocol": "lsp", "go.lsp.dev/jsonrpc2": "rpc/conn", "github.com/openai/": "assistant/llm/model/openai",
	"github.com/smacker/go-tree-sitter": "extractors", "modernc.org/sqlite": "assistant/support/sqlite",
	"github.com/modelcontextprotocol/": "assistant/agent/mcp rpc/mcpserver", "github.com/landlock-lsm/": "assistant/gate/sandbox",
	"github.com/spf13/cobra": "cmd/aiserve", "github.com/coder/acp-go-sdk": "rpc/acp",
}

// testOnly lists the libraries that only tests may import, so that no program links them.
var testOnly = []string{"github.com/anthropics/"}

func TestImportsPointDownAndLibrariesHaveOneOwner(t *testing.T) {
	t.Parallel()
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
				if strings.HasPrefix(imported, library) && !slices.Contains(strings.Fields(owner), name) {
					t.Errorf("%s imports %s, which belongs to %s", name, imported, owner)
				}
			}
		}
	}
}

// onlyCallers gives each function that could go round a rule the one package that may use it.
// The function's own package may use it too.
var onlyCallers = map[string][]string{
	// There is one gate for effects.
	"assistant/gate": {
		"assistant/gate/sandbox.Run", "assistant/gate/journal.Disk.Write", "assistant/gate/journal.Journal.Read",
		"assistant/workspace.View.Commit", "assistant/session.UI.WriteBuffer", "assistant/gate.External.Run",
	},
	// There is one writer of history, and one way to the front end. Both mask.
	"assistant/session": {
		"assistant/session/history.Store.Save", "assistant/session/history.Store.Replace", "assistant/session/history.Store.Rename",
		"assistant/event.Host.Emit", "assistant/event.Host.Apply",
	},
	// There is one way to a model.
	"assistant/llm": {"assistant/llm/provider.Endpoint.Model", "assistant/llm/provider.Endpoint.Filler"},
	// There is one loop, and one table of commands.
	"assistant/agent":   {"assistant/llm.Client.FallbackChain"},
	"assistant/command": {"assistant/agent.Run"},
	"assistant":         {"assistant/command.Run"},
}

func TestWhatExistsOnceCannotBeGoneRound(t *testing.T) {
	t.Parallel()
	const mode = packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo
	loaded, err := packages.Load(&packages.Config{Mode: mode}, "aiserve/assistant/...", "aiserve/lsp", "aiserve/rpc/...", "aiserve/cmd/aiserve/...")
	OK(t, err)
	users := map[string][]string{}
	for _, pkg := range loaded {
		Equal(t, len(pkg.Errors), 0)
		for _, file := range pkg.Syntax {
			for node := range ast.Preorder(file) {
				if selector, ok := node.(*ast.SelectorExpr); ok {
					name := qualifiedName(pkg.TypesInfo, selector)
					users[name] = append(users[name], strings.TrimPrefix(pkg.PkgPath, "aiserve/"))
				}
			}
		}
	}
	for owner, names := range onlyCallers {
		for _, name := range names {
			if !slices.Contains(users[name], owner) {
				t.Errorf("%s does not use %s, so this rule is out of date", owner, name)
			}
			for _, user := range users[name] {
				if user != owner && !strings.HasPrefix(name, user+".") {
					t.Errorf("%s uses %s, which only %s may use", user, name, owner)
				}
			}
		}
	}
}

// qualifiedName names what a selector refers to, as PACKAGE.NAME or PACKAGE.TYPE.NAME.
func qualifiedName(info *types.Info, selector *ast.SelectorExpr) string {
	object := info.Uses[selector.Sel]
	if object == nil || object.Pkg() == nil {
		return ""
	}
	prefix := object.Pkg().Path()
	if method, ok := object.(*types.Func); ok && method.Signature().Recv() != nil {
		prefix = method.Signature().Recv().Type().String()
	} else if field := info.Selections[selector]; field != nil {
		prefix = field.Recv().String()
	}
	return strings.TrimPrefix(strings.TrimPrefix(prefix, "*"), "aiserve/") + "." + object.Name()
}
