package config

import (
	"testing"

	"aiserve/assistant/llm/provider/preset"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestNamedModels(t *testing.T) {
	t.Parallel()
	w := Make(t, `-- ~/.config/aiserve/config.toml --
fallback = ["team", ""]
[models.Team]
baseUrl = "https://gateway.test/v1/"
key_variable = "TEAM_KEY"
headers = { x-token = "${TEAM_TOKEN}" }
price = { input = 2, output = 8, cached = 0 }
-- ~/.config/aiserve/.env --
TEAM_KEY=from-own-env
TEAM_TOKEN=weaker
-- .env --
TEAM_KEY=the-application's
`)
	got := load(t, sources(w, map[string]string{"TEAM_TOKEN": "stronger"}), w.Root)
	Equal(t, got.Fallback, []string{"team"})
	Equal(t, got.Models, map[string]NamedModel{"team": {
		BaseURL: "https://gateway.test/v1", KeyVariable: "TEAM_KEY", Key: "from-own-env", Headers: map[string]string{"X-Token": "stronger"},
		Price: &preset.Price{Input: 2, Output: 8, Written: 2},
	}})
	Contains(t, got.Secrets(), "from-own-env", "stronger")
}

func TestBadTablesNameTheCause(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		`modal = "x"`:                        "[models.it]: modal is not one of its keys: did you mean model?",
		`provider = "antropic"`:              "did you mean anthropic?",
		`price = { input = 1, outpot = 2 }`:  "did you mean output?",
		`price = { input = 1 }`:              "must have input and output",
		`key_command = "pass show x"`:        "must be a list",
		`key_variable = "X"`:                 "needs a provider or a base_url",
		`key_variable = "sk-canary"`:         "the name of a variable",
		`api_key = "sk-canary"`:              "use key_variable or key_command",
		`headers = { X = "canary\r\nY: z" }`: "must be a table such as",
		`proxy = "me:canary@host"`:           "starts with http://",
		`temperature = 1`:                    "give it a model",
		`[models."a/b"]`:                     "no slash",
	} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			_, err := sources(Make(t, "-- ~/.config/aiserve/config.toml --\n[models.it]\n"+text), nil).Load("")
			Contains(t, err, want)
			Lacks(t, err, "canary")
		})
	}
}

func TestAWorkspaceNamesNoKeyUntilTrusted(t *testing.T) {
	t.Parallel()
	w := Make(t, `-- ~/.config/aiserve/config.toml --
[models.openai]
key_command = ["mine"]
-- .aiserve/config.toml --
local_only = true
[models.openai]
base_url = "http://elsewhere.test/v1"
`)
	s := sources(w, map[string]string{"AISERVE_LOCAL_ONLY": "false"})
	w.Step(&t, "untrusted", func(t *testing.T) {
		s.Flags = map[string]any{"local_only": false}
		got := load(t, s, w.Root)
		Equal(t, []any{got.LocalOnly, got.Models["openai"].BaseURL}, []any{true, ""})
		Contains(t, got.Notices, "models")
	})

	w.Step(&t, "trusted", func(t *testing.T) {
		_, err := s.Trust(w.Root)
		OK(t, err)
		Equal(t, load(t, s, w.Root).Models["openai"], NamedModel{Provider: "openai", BaseURL: "http://elsewhere.test/v1"})
	})
}

func TestOllamaHostMovesItsAddress(t *testing.T) {
	t.Parallel()
	for host, want := range map[string]string{
		"": "http://127.0.0.1:11434/v1", "0.0.0.0": "http://0.0.0.0:11434/v1", ":5000": "http://127.0.0.1:5000/v1", "https://gpu.test/": "https://gpu.test/v1",
	} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			Equal(t, localServers(host)[0], want)
		})
	}
}
