package provider

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// With these keys, tests only find endpoints: that asks nothing of a hosted provider.
var keys = []string{"OPENAI_API_KEY", "openai-key", "ANTHROPIC_API_KEY", "anthropic-key"}

const openAI, anthropicAPI = "https://api.openai.com/v1", "https://api.anthropic.com/v1"

func closedServer() string {
	gone := httptest.NewServer(nil)
	gone.Close()
	return gone.URL + "/v1"
}

func TestWhereANameGoes(t *testing.T) {
	local := ollamaServer(t, coder, "", nil)
	gateway := serve(t, routes{"/v1/models": page(`{"data":[{"id":"openai/gpt-oss"},{"id":"Qwen/Qwen2.5"},{"id":"team/own"}]}`)})
	here, there, gone := local.URL+"/v1", gateway.URL+"/v1", closedServer()
	base := func(address string) string { return "base_url = '" + address + "'\n" }
	team := "[models.team]\nbase_url = '" + gone + "'\nmodel = 'big'\n[models.qwen]\nprovider = 'anthropic'\n"
	for _, test := range []struct{ file, name, server, model, key string }{
		{"", "", openAI, "gpt-5.4-mini", "openai-key"},
		{"", "claude-x", anthropicAPI, "claude-x", "anthropic-key"},
		{"", "anthropic", anthropicAPI, "claude-sonnet-5-5", "anthropic-key"},
		{"model = 'anthropic/x'", "", anthropicAPI, "x", "anthropic-key"},
		{"model = 'llama3'", "", here, "llama3", ""},
		{"local_only = true", "", here, "coder:latest", ""},
		{"", "ollama/other", here, "other", ""},
		{"[models.Fast]\nmodel = 'claude-x'", "FAST", anthropicAPI, "claude-x", "anthropic-key"},
		{"[models.deep]\nmodel = 'anthropic/x'", "deep", anthropicAPI, "x", "anthropic-key"},
		{"[models.llama3]\nmodel = 'llama3'", "llama3", here, "llama3", ""},
		{base("https://api.anthropic.com"), "", anthropicAPI, "claude-sonnet-5-5", "anthropic-key"},
		{team, "team/small", gone, "small", ""},
		{"[models.mine]\nprovider = 'anthropic'\nbase_url = '" + gone + "'", "mine", gone, "claude-sonnet-5-5", ""},

		{base(there) + "model = 'anthropic/x'", "", there, "anthropic/x", ""},
		{base(there), "openai/gpt-oss", there, "openai/gpt-oss", ""},
		{base(there) + team, "Qwen/Qwen2.5", there, "Qwen/Qwen2.5", ""},
		{base(there) + team, "team/own", there, "team/own", ""},
		{base(there), "mistral/x", there, "mistral/x", ""},
		{base(there), "anthropic/x", anthropicAPI, "x", "anthropic-key"},
		{base(there), "@openai/gpt-oss", openAI, "gpt-oss", "openai-key"},
		{base(gone), "openai/gpt-oss", gone, "openai/gpt-oss", ""},
		{base(gone), "ollama/coder", here, "coder", ""},
		{base(gone) + "fallback = ['openai/x']", "openai/x", openAI, "x", "openai-key"},
	} {
		t.Run(test.file+" "+test.name, func(t *testing.T) {
			settings := settingsOf(t, "local_servers = '"+here+"'\n"+test.file, keys...)
			e := mustFind(t, settings, test.name)
			Equal(t, []string{e.BaseURL, e.Name, e.settings.Key}, []string{test.server, test.model, test.key})
			Equal(t, mustFind(t, settings, e.Label).ID(), e.ID())
		})
	}
	Lacks(t, local.seen()+gateway.seen(), "-key")

	moved := mustFind(t, settingsOf(t, "model = 'openai/gpt-oss'", "OPENAI_API_KEY", "key", "OPENAI_BASE_URL", there), "")
	Equal(t, moved.ID(), "openai/gpt-oss "+there+" chat")
}

func TestAProvidersAddressHoldsWhereverItsKeyComesFrom(t *testing.T) {
	gateway := serve(t, routes{"/v1/models": page(`{"data":[{"id":"m"}]}`)}).URL + "/v1"
	const ownEnv = "-- ~/.config/aiserve/.env --\n"
	for name, test := range map[string]struct {
		files, name string
		variables   []string
		server, key string
	}{
		"the address in .env": {ownEnv + "OPENAI_BASE_URL=" + gateway, "", []string{"OPENAI_API_KEY", "key"}, gateway, "key"},
		"the key in .env":     {ownEnv + "ANTHROPIC_API_KEY=key", "", []string{"ANTHROPIC_BASE_URL", gateway}, gateway, "key"},
		"a key command":       {"[models.openai]\nkey_command = ['echo', 'key']", "", []string{"OPENAI_BASE_URL", gateway}, gateway, "key"},
		"no key":              {"", "openai/m", []string{"OPENAI_BASE_URL", gateway}, gateway, ""},
		// An address with a key beside it is that key's alone, and BASE_URL is no provider's.
		"another key beside the address": {ownEnv + "OPENAI_API_KEY=other\nOPENAI_BASE_URL=" + gateway, "", []string{"OPENAI_API_KEY", "key"}, openAI, "key"},
		"BASE_URL":                       {ownEnv + "BASE_URL=" + gateway, "@openai", []string{"OPENAI_API_KEY", "key"}, openAI, "key"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := mustFind(t, settingsOf(t, test.files, test.variables...), test.name)
			Equal(t, []string{e.BaseURL, e.settings.Key}, []string{test.server, test.key})
		})
	}
	t.Run("an address alone chooses no provider", func(t *testing.T) {
		t.Parallel()
		_, err := new(Finder).Find(t.Context(), settingsOf(t, "", "ANTHROPIC_BASE_URL", gateway), "")
		Equal(t, err, ErrNoModel) // another program may have set it
	})
}

func TestWhatCannotBeFound(t *testing.T) {
	web := serve(t, routes{"": page("<html>")})
	servers := "local_servers = ['" + closedServer() + "', '" + web.URL + "']\n"
	_, err := new(Finder).Find(t.Context(), settingsOf(t, servers), "")
	Equal(t, []any{errors.Is(err, ErrNoModel), strings.Count(err.Error(), "\n") + 1}, []any{true, 3})

	settings := settingsOf(t, servers+"[models.team]\nprovider = 'openai'\nkey_variable = 'TEAM_KEY'", "OPENAI_API_KEY", "key", "DEEPSEEK_API_KEY", "key")
	for name, want := range map[string]string{
		"gemini/x": "set GEMINI_API_KEY", "ollama/x": "Ollama is not running", "team": "TEAM_KEY is not set",
		// The models of a local server that has stopped.
		"llama3": `no server for the model "llama3"`, "gpt-oss:20b": "no server", "deepseek-r1:8b": "no server",
	} {
		t.Run(name, func(t *testing.T) {
			e, err := new(Finder).Find(t.Context(), settings, name)
			Contains(t, err, want)
			Equal(t, e.Label, name)
		})
	}
}

func TestLocalOnlyRefusesBeforeAnythingIsDone(t *testing.T) {
	relay, mark := serve(t, nil), filepath.Join(t.TempDir(), "ran")
	settings := settingsOf(t, fmt.Sprintf(`local_only = true
[models.far]
base_url = "http://model.test/v1"
proxy = %q
key_command = ["touch", %q]
[models.relay]
base_url = %[1]q
remote = true
[models.claude]
provider = "anthropic"
base_url = %[1]q`, relay.URL, mark), keys...)
	for _, name := range []string{"", "far", "far/other", "relay", "claude", "openai/gpt-4.1", "gpt-4.1"} {
		if _, err := new(Finder).Find(t.Context(), settings, name); !errors.Is(err, ErrNotLocal) {
			t.Errorf("%q: %v", name, err)
		}
	}
	Equal(t, new(Finder).Choices(t.Context(), settings), nil)
	_, err := os.Stat(mark)
	Equal(t, []any{relay.seen(), errors.Is(err, os.ErrNotExist)}, []any{"", true})
}

func TestAGatewayWithAProxyHeadersAndAKeyCommand(t *testing.T) {
	proxy, direct, log := serve(t, routes{chatPath: saysHi}), modeltest.New(t), filepath.Join(t.TempDir(), "runs")
	way := fmt.Sprintf(`proxy = %q
key_command = ["sh", "-c", "echo run >>'%s'; printf 'printed-key\r\nnotes'"]
headers = { x-token = "Bearer ${TOKEN}", X-Price = "$5" }
`, strings.Replace(proxy.URL, "//", "//me:password@", 1), log)
	settings := settingsOf(t, "[models.team]\nbase_url = 'http://model.test/v1'\n"+way+"[models.near]\nbase_url = '"+direct.URL+"'\n"+way, "TOKEN", "token")
	var finder Finder
	for _, name := range []string{"team/one", "team/two", "near"} {
		e, err := finder.Find(t.Context(), settings, name)
		OK(t, err)
		OK(t, newConversation().step(t, e.Model()))
		Contains(t, e.Secrets(), "printed-key", "token", "password")
		Lacks(t, e.ID(), "printed-key")
	}
	Contains(t, proxy.seen(), "http://model.test/v1/chat/completions", "Bearer printed-key", "X-Token:[Bearer token]", "X-Price:[$5]", "Proxy-Authorization")
	runs, _ := os.ReadFile(log)
	Equal(t, []any{len(proxy.posts()), len(direct.Requests()), string(runs)}, []any{2, 1, "run\n"})

	_, err := finder.Find(t.Context(), settingsOf(t, "[models.openai]\nkey_command = ['sh', '-c', 'echo locked >&2; exit 1']"), "")
	Contains(t, err, "key_command sh failed", "locked")
}

func TestWindowsAndPrices(t *testing.T) {
	gateway := serve(t, routes{"/v1/models": page(`{"data":[{"id":"other","max_model_len":1},{"id":"m","context_length":9000},{"id":"gpt-4.1"}]}`)})
	base := "base_url = '" + gateway.URL + "/v1'\n"
	for name, test := range map[string]struct{ file, name, want string }{
		"the catalogue":                           {"", "openai/gpt-5.4", "922000 true $0.25 true"},
		"a dated snapshot":                        {"", "openai/gpt-4.1-2025-04-14", "1047576 true $0.20 true"},
		"not in the catalogue":                    {"", "openai/newer", "128000 false $0.00 false"},
		"a setting for the default model":         {"context_window = 5000", "", "5000 true $0.07 true"},
		"a setting for the default model by name": {"context_window = 5000", "openai/gpt-5.4-mini", "5000 true $0.07 true"},
		"a setting for another model":             {"context_window = 5000", "anthropic/claude-haiku-4-5", "200000 true $0.10 true"},
		"a gateway's window":                      {base, "m", "9000 true $0.00 false"}, // on this computer, but perhaps a gateway
		"a gateway that lists no window":          {base, "gpt-4.1", "32768 false $0.00 false"},
		"a table":                                 {base + "[models.it]\nmodel = 'm'\ncontext_window = 2000\nprice = { input = 3, output = 9 }", "it", "2000 true $0.30 true"},
		"another model at a table's server":       {base + "[models.it]\nmodel = 'm'\ncontext_window = 2000\nprice = { input = 3, output = 9 }", "it/gpt-4.1", "32768 false $0.00 false"},
		"a provider's model at a gateway":         {"[models.it]\nprovider = 'openai'\n" + base, "it/gpt-4.1", "32768 false $0.20 true"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := mustFind(t, settingsOf(t, test.file, keys...), test.name)
			dollars, known := e.Cost(model.Usage{Input: 100_000})
			Equal(t, fmt.Sprintf("%d %v $%.2f %v", e.Window, e.WindowKnown, dollars, known), test.want)
		})
	}
}

func TestEveryChoiceCanBeFound(t *testing.T) {
	local, plain := ollamaServer(t, coder, "", nil), modeltest.New(t)
	file := fmt.Sprintf("local_servers = ['%s/v1', %q]\n", local.URL, plain.URL)
	const table = "[models.fast]\nprovider = 'anthropic'\nmodel = 'claude-haiku-4-5'"
	for file, want := range map[string][]string{
		file + table: {"{fast claude-haiku-4-5, Anthropic}", "{openai/gpt-5.4-mini OpenAI}", "{ollama/llama3:latest Ollama at ", "{scripted "},
		file + "model = 'unlisted'\nbase_url = '" + plain.URL + "'": {"{unlisted ", "{scripted ", "{@anthropic/claude-sonnet-5-5 ", "{@ollama/coder:latest "},
	} {
		settings := settingsOf(t, file, keys...)
		choices := new(Finder).Choices(t.Context(), settings)
		Contains(t, choices, want...)
		for _, choice := range choices {
			e := mustFind(t, settings, choice.Name)
			Contains(t, choice.Detail, strings.TrimPrefix(e.location(), "Ollama at "))
		}
	}
}

// BenchmarkSending200Messages is a whole call, of 400 KB, to a server on loopback that answers at once.
func BenchmarkSending200Messages(b *testing.B) {
	c, text := newConversation(), strings.Repeat("\tif err := save(\"file\"); err != nil {\n\t\treturn err\n\t}\n", 37)
	for i := range 100 {
		call := model.Call{ID: fmt.Sprint("call_", i), Name: "list_dir", Arguments: `{"path":"."}`}
		c.Messages = append(c.Messages, model.Message{Role: model.Assistant, Text: text, Calls: []model.Call{call}}, model.Message{Role: model.ToolResult, CallID: call.ID, Text: text})
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		http.Error(w, "read", http.StatusTeapot)
	}))
	defer server.Close()
	for _, format := range []string{"chat", "responses", "anthropic", "ollama"} {
		client := endpointAt(b, &mock{URL: server.URL}, "openai", "m", "format = '"+format+"'").Model()
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				_, err := client.Stream(b.Context(), c.Request, nil)
				Contains(b, err, "read")
			}
		})
	}
}
