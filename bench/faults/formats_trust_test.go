package faults

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/tools/txtar"

	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestTheFirstFormatOfTrustedPluginsAndAllowedCommandsStillHolds(t *testing.T) {
	s := newSite(t)
	for _, file := range txtar.Parse(read(t, "testdata/format1/trust.txtar")).Files {
		s.Write(file.Name, string(file.Data))
	}
	OK(t, os.Chmod(s.Path(".aiserve/plugins/greet"), 0o700))
	OK(t, os.CopyFS(filepath.Dir(s.historyPath()), os.DirFS(s.Path("state"))))
	// With no terminal, whatever would need approval is refused.
	ask := func(text string) (string, error) {
		output, err := s.command("ask", text).CombinedOutput()
		return string(output), err
	}
	s.step("the plugin", func(t *testing.T) {
		output, err := ask("/greet")
		Contains(t, output, "Greetings from a plugin")
		OK(t, err)
	})
	s.step("the command", func(t *testing.T) {
		if sandbox.Name() == "" && os.Getenv("CI") == "" {
			t.Skip("the command was allowed in a sandbox, and this computer has none")
		}
		s.model.Then(modeltest.Call("run", `{"command":"echo allowed for good"}`), modeltest.Say("ok"))
		_, err := ask("go")
		OK(t, err)
		s.model.Then(modeltest.Call("run", `{"command":"echo another"}`), modeltest.Say("ok"))
		_, err = ask("go")
		Contains(t, err, "exit status 4")
	})
}
