package config

import (
	"crypto/sha256"
	"fmt"
	"os"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func sources(w *Workspace, env map[string]string) Sources {
	return Sources{Getenv: func(name string) string {
		if name == "HOME" {
			return w.Home
		}
		return env[name]
	}}
}

func load(t *testing.T, s Sources, root string) Settings {
	t.Helper()
	settings, err := s.Load(root)
	OK(t, err)
	return settings
}

func TestEachSourceOverridesTheOneBefore(t *testing.T) {
	t.Parallel()
	w, env := Make(t, ""), map[string]string{}
	s := sources(w, env)
	for _, step := range []struct {
		want  string
		apply func()
	}{
		{"user", func() { w.Write("~/.config/aiserve/config.toml", "\uFEFF\r\nMODEL = \"user\"\r\n") }},
		{"own env", func() { w.Write("~/.config/aiserve/.env", "\uFEFFMODEL_NAME=own env\r\n\r\n") }},
		{"workspace", func() { w.Write(".aiserve/config.toml", `model = "workspace"`) }},
		{"dotenv", func() { w.Write(".env", "MODEL_NAME=app\nnot valid at all\nexport AISERVE_MODEL='dotenv'\n") }},
		{"dotenv", func() { env["AISERVE_MODEL"] = "" }},
		{"environment", func() { env["AISERVE_MODEL"] = "environment" }},
		{"editor", func() { s.Editor = map[string]any{"model": "editor", "contextTokens": 1e3} }},
		{"flag", func() { s.Flags = map[string]any{"model": "flag", "base_url": ""} }},
	} {
		w.Step(&t, step.want, func(t *testing.T) {
			step.apply()
			_, err := s.Trust(w.Root)
			OK(t, err)
			Equal(t, load(t, s, w.Root).Model, step.want)
		})
	}
	Equal(t, load(t, s, w.Root).ContextTokens, 1000)
}

func TestAnUntrustedWorkspaceOnlyAddsRulesAndPrivacy(t *testing.T) {
	t.Parallel()
	w := Make(t, `-- .aiserve/config.toml --
base_url = "http://elsewhere.test/v1"
rules = "Use tabs."
ignore = ["data/"]
sandbox_writable = ["~/.ssh"]
nonsense = 1
-- .env --
AISERVE_API_KEY=theirs
OPENAI_API_KEY=the-application's
`)
	s := sources(w, nil)
	w.Step(&t, "untrusted", func(t *testing.T) {
		got := load(t, s, w.Root)
		Equal(t, []any{got.BaseURL, got.APIKey, got.WorkspaceRules, got.Ignore, len(got.Credentials)}, []any{"", "", []string{"Use tabs."}, []string{"data/"}, 0})
		Equal(t, got.SandboxWritable, nil)
		Contains(t, got.Notices, "base_url", "sandbox_writable", "AISERVE_API_KEY", "/trust")
	})

	w.Step(&t, "trusted", func(t *testing.T) {
		w.Replace(".aiserve/config.toml", "nonsense = 1", "")
		accepted, err := s.Trust(w.Root)
		OK(t, err)
		Contains(t, accepted, "http://elsewhere.test/v1")
		Lacks(t, accepted, "theirs")
		Equal(t, load(t, s, w.Root).BaseURL, "http://elsewhere.test/v1")
	})

	w.Step(&t, "changed since", func(t *testing.T) {
		w.Replace(".aiserve/config.toml", "elsewhere", "other")
		Equal(t, load(t, s, w.Root).BaseURL, "")
	})

	w.Step(&t, "broken", func(t *testing.T) {
		w.Write(".aiserve/config.toml", "this is = = not TOML")
		_, err := s.Load(w.Root)
		Contains(t, err, "line 1")
	})
}

func TestBadSettingsNameTheCauseAndTheCure(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		`sandbox_readable = ["sdk"]`:   "absolute or start with ~/",
		`modal = "x"`:                  "did you mean model?",
		`base_url = "localhost:11434"`: "starts with http://",
		`context_tokens = "many"`:      `whole number from 1 up, not "many"`,
		`temperature = 9`:              "from 0 to 2",
		`api_key = "k"`:                "AISERVE_API_KEY",
		`ignore = ["!.env"]`:           "only adds",
		"\nmodel = gpt":                "line 2",
	} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			w := Make(t, "-- ~/.config/aiserve/config.toml --\n"+text)
			_, err := sources(w, nil).Load("")
			Contains(t, err, want, "config.toml")
		})
	}
	w := Make(t, "-- ~/.config/aiserve/.env --\nAISERVE_API_KEY=\"canary\n")
	_, err := sources(w, nil).Load("")
	Contains(t, err, "close every quote")
	Lacks(t, err, "canary")
}

func TestKeysAreBoundToTheirServers(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- ~/.config/aiserve/.env --\nBASE_URL=http://gateway.test/v1/\nOPENAI_API_KEY=gateway-key\n")
	got := load(t, sources(w, map[string]string{"OPENAI_API_KEY": "openai-key"}), "")
	Equal(t, got.BaseURL, "http://gateway.test/v1")
	Equal(t, got.Credentials, []Credential{{"openai", "OPENAI_API_KEY", "https://api.openai.com/v1", "openai-key"}, {"openai", "OPENAI_API_KEY", "http://gateway.test/v1", "gateway-key"}})
}

func TestStateNeverLandsInTheWorkspace(t *testing.T) {
	t.Parallel()
	w := Make(t, "")
	Equal(t, sources(w, map[string]string{"XDG_STATE_HOME": "relative"}).StateDir(), w.Path("~/.local/state/aiserve"))
}

func TestTrustThatAnOlderVersionStoredStillHolds(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- .aiserve/config.toml --\nmodel = 'theirs'\n")
	s := sources(w, nil)
	OK(t, os.MkdirAll(s.WorkspaceDir(w.Root), 0o700))
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %#v\n", w.Path(".aiserve/config.toml"), map[string]any{"model": "theirs"}))
	OK(t, os.WriteFile(s.trustFile(w.Root), fmt.Appendf(nil, "%x\n", digest), 0o600))
	Equal(t, load(t, s, w.Root).Model, "theirs")
}
