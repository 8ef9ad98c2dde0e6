package faults

import (
	"cmp"
	"os"
	"os/exec"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// runOfficialClient runs a script of testdata that uses a protocol's own Python library.
// PROTOCOL_CLIENTS_PYTHON names a Python 3.11 or later that has testdata/protocol-clients.txt installed.
func runOfficialClient(t *testing.T, s *site, script string) {
	python := cmp.Or(os.Getenv("PROTOCOL_CLIENTS_PYTHON"), "python3")
	if err := exec.Command(python, "-c", "import acp, mcp").Run(); err != nil && os.Getenv("CI") != "" {
		t.Fatal("agent-client-protocol and mcp are not installed")
	} else if err != nil {
		t.Skip("agent-client-protocol and mcp are not installed")
	}
	client := exec.CommandContext(t.Context(), python, "-B", script, os.Getenv(programVariable), s.Root)
	client.Env = s.environment()
	output, err := client.CombinedOutput()
	t.Logf("%s", output)
	OK(t, err)
}

func TestTheOfficialMCPClient(t *testing.T) {
	s := newSite(t)
	runOfficialClient(t, s, "testdata/mcp_client.py")
	Equal(t, s.model.Traffic(), "")
}

func TestTheOfficialACPClient(t *testing.T) {
	s := newSite(t)
	s.model.Then(
		modeltest.Call("todo", `{"items":[{"text":"Ask the till"},{"text":"Edit"}]}`, "till__rate", `{}`),
		modeltest.Call("edit", `{"edits":[{"path":"price.go","old":"9 / 10","new":"8 / 10"}]}`),
		modeltest.Say("The discount ", "is larger."),
		modeltest.Pause("Halfway", nil),
	)
	runOfficialClient(t, s, "testdata/acp_client.py")
	Contains(t, s.model.Requests()[0].Body, "// typed", "data:image/png")
	Contains(t, s.model.Requests()[1].Question(), "The rate is 20.")
}
