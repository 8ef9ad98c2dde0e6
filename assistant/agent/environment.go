package agent

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"
	"time"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/agent/toolchain"
	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/session"
)

// environmentFor tells a model that has tools where it works. The sandbox is described and not
// probed, since a probe starts a process and would delay the first word.
func environmentFor(s *session.Session, tools []tool.Tool) string {
	text := s.Pinned("environment", func() string { return describeEnvironment(s) })
	if !anyEffect(tools) {
		return text
	}
	if runtime.GOOS == "linux" || runtime.GOOS == "darwin" {
		text += "\n" + prompt.Text("sandbox")
	}
	if check := s.Settings().Check; check != "" {
		text += fmt.Sprintf("\n- `%s` is run for you after your edits, and you are told if it fails.", s.Masker().Mask(check))
	}
	return text + "\n" + prompt.Text("verify")
}

func describeEnvironment(s *session.Session) string {
	system := cmp.Or(map[string]string{"linux": "Linux", "darwin": "macOS", "windows": "Windows"}[runtime.GOOS], runtime.GOOS)
	text := fmt.Sprintf("- System: %s (%s). Shell: %s. Date: %s.", system, runtime.GOARCH, sandbox.Shell(), time.Now().Format(time.DateOnly))
	found := toolchain.Detect(s.Projects.ViewWith(s.Settings(), s.Editor, s.Home.Root))
	if found.Python != "" {
		text += fmt.Sprintf("\n- The project's Python is `%s`.", found.Python)
	}
	if len(found.Tests) > 0 {
		text += fmt.Sprintf("\n- Unless the rules say otherwise, test with `%s`.", strings.Join(found.Tests, "` or `"))
	}
	return text
}
