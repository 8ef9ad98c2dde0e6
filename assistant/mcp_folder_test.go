package assistant_test

import (
	"fmt"
	"os"
	"testing"

	"aiserve/assistant/command/doctor"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestACallThatMissesTheWorkspaceSaysSo(t *testing.T) {
	t.Parallel()
	s := withProgram(t, "no repository")
	s.choices = []string{"Run", "Run"}
	Contains(t, s.use("demo__ping", `{"repo_path":"."}`)[0], "the workspace is "+s.Root)
	Contains(t, s.notices(), "demo/ping failed: no repository at", "/trust")
	s.ask("/trust")
	s.use("demo__ping", `{"repo_path":"."}`)
	Contains(t, s.notices(), "demo/ping failed: no repository at")
	Lacks(t, s.notices(), "/trust")
}

func TestTrustIsSuggestedOnlyIfItWouldHelpAServerStart(t *testing.T) {
	t.Parallel()
	for command, helps := range map[string]bool{
		`["no-such-program"]`:                           false,
		`["sh", "-c", "echo AttributeError. >&2", "."]`: false,
		`["./server.sh"]`:                               true,
		`["sh", "server.sh"]`:                           true,
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			s := withServer(t, "command = "+command)
			s.Write("server.sh", "")
			s.ask("Hello.")
			Contains(t, s.notices(), "not available")
			if helps {
				Contains(t, s.notices(), "/trust")
			} else {
				Lacks(t, s.notices(), "/trust")
			}
		})
	}
}

func TestDoctorStartsEachMCPServer(t *testing.T) {
	t.Parallel()
	self, _ := os.Executable()
	s := withServer(t, fmt.Sprintf("command = [%q]\nenv = {RUN_AS_MCP_SERVER = 'fake '}\ntools = ['pong']\n[mcp.a]\ncommand = ['no-such-program']", self))
	var rows string
	s.assistant.Examine(t.Context(), s.Root, func(f doctor.Finding) { rows += fmt.Sprintln(f.Verdict, f.Subject, f.Text) })
	Contains(t, rows, `PROBLEM MCP the MCP server "a" is not available`, "ok MCP demo answers, and has 2 tools", `no tool that matches "pong"`)
	Lacks(t, rows, "ok MCP a")
}
