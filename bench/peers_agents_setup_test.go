package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

// codingAgent is a program that is set up to work unasked with the scripted model.
type codingAgent struct {
	name      string
	command   []string // the question is added to it
	env       []string
	sandboxed bool
	call      func(step) object // how a model asks this agent for a step
}

// newHome makes a home folder with one file of settings, and returns the variable that names it.
func (a arena) newHome(b *testing.B, name, path, settings string) string {
	home := filepath.Join(a.folder, name)
	OK(b, os.MkdirAll(filepath.Dir(filepath.Join(home, path)), 0o700))
	OK(b, os.WriteFile(filepath.Join(home, path), []byte(settings), 0o600))
	return "HOME=" + home
}

func (a arena) setUpAiserve(b *testing.B, program string) codingAgent {
	home := a.newHome(b, "aiserve", ".config/aiserve/config.toml", fmt.Sprintf(`
model = "scripted"
answer_cache = false
models.scripted = { model = %q, base_url = %q, format = "responses" }
`, agentModel, a.model.url))
	return codingAgent{
		name: "aiserve", command: []string{program, "ask", "--mode=auto"}, sandboxed: true,
		env: []string{home, "AISERVE_LOCAL_SERVERS=" + a.model.url},
		call: func(s step) object {
			switch s.kind {
			case "search":
				return functionCall("search", object{"query": s.text, "regex": true, "pattern": "*.go"})
			case "read":
				return functionCall("read_file", object{"path": s.path, "line": s.first, "end_line": s.last})
			case "edit":
				var edits []object
				for _, h := range s.hunks {
					edits = append(edits, object{"path": s.path, "old": h.before, "new": h.after})
				}
				return functionCall("edit", object{"edits": edits})
			}
			return functionCall("run", object{"command": s.text})
		},
	}
}

// setUpCodex lets Codex write to Go's build cache, as aiserve's sandbox does by default.
// Codex has no tools for searching and reading: its prompt sends the model to the shell.
func (a arena) setUpCodex(b *testing.B, program string) codingAgent {
	home := a.newHome(b, "codex", ".codex/config.toml", fmt.Sprintf(`
model = %q
model_provider = "scripted"
model_providers.scripted = { name = "scripted", base_url = %q, wire_api = "responses" }
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
allow_login_shell = false # a login shell is slower, and may drop Go from the PATH
`, agentModel, a.model.url))
	return codingAgent{
		name: "codex", command: []string{program, "exec", "--sandbox=workspace-write", "--add-dir=" + goEnv(b, "GOCACHE")}, sandboxed: true,
		env: []string{home},
		call: func(s step) object {
			switch s.kind {
			case "search":
				return functionCall("exec_command", object{"cmd": fmt.Sprintf("rg -n -g '*.go' '%s' .", s.text)})
			case "read":
				return functionCall("exec_command", object{"cmd": fmt.Sprintf("sed -n '%d,%dp' %s", s.first, s.last, s.path)})
			case "edit":
				return object{"type": "custom_tool_call", "name": "apply_patch", "input": s.patch()}
			}
			return functionCall("exec_command", object{"cmd": s.text, "yield_time_ms": 30000})
		},
	}
}

// setUpOpencode gives the conversation a title, which spares opencode a request to make one.
func (a arena) setUpOpencode(b *testing.B, program string) codingAgent {
	home := a.newHome(b, "opencode", ".config/opencode/opencode.json", toJSON(object{
		"model": "scripted/" + agentModel, "share": "disabled", "autoupdate": false,
		"provider": object{"scripted": object{
			"npm": "@ai-sdk/openai", "options": object{"baseURL": a.model.url, "apiKey": "none"}, "models": object{agentModel: object{}},
		}},
	}))
	return codingAgent{
		name: "opencode", command: []string{program, "run", "--pure", "--auto", "--title=task"},
		env: []string{home, "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1"},
		call: func(s step) object {
			switch s.kind {
			case "search":
				return functionCall("grep", object{"pattern": s.text, "include": "*.go"})
			case "read":
				return functionCall("read", object{"filePath": filepath.Join(a.root, s.path), "offset": s.first, "limit": s.last - s.first + 1})
			case "edit":
				return functionCall("apply_patch", object{"patchText": s.patch()})
			}
			return functionCall("bash", object{"command": s.text})
		},
	}
}
