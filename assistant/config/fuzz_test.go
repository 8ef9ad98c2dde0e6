package config

import (
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	. "aiserve/assistant/workspace/workspacetest"
)

func FuzzEachSharedServerHasOneWayToReachIt(f *testing.F) {
	f.Add(`{"mcpServers": {"a": {"command": "a", "args": ["${UNSET_NAME:-x}"], "env": {"K": "${UNSET_NAME}"}}, "b": {"type": "sse", "url": "u"}}}`)
	f.Add(`{"servers": {"a": {"url": "u", "headers": {"K": "v"}}, "b": null, "c": {"disabled": true}}}`)
	f.Add("{\n\"mcpServers\": [")
	w := Make(f, "")
	f.Fuzz(func(t *testing.T, text string) {
		OK(t, os.WriteFile(w.Path(mcpFile), []byte(text), 0o600))
		parsed, _ := mcpFileLayer(w.Root)
		servers, _ := parsed.values["mcp"].(sharedServers)
		shown := servers.describe()
		for name, server := range servers {
			if (server.Command == "") == (server.URL == "") {
				t.Errorf("%q is %+v", name, server)
			}
			// The user must see all that they are trusting.
			Contains(t, shown, append(server.Args, server.Command, server.URL)...)
		}
		Equal(t, len(servers.expand()), len(servers))
	})
}

func FuzzStoringASettingKeepsTheOthers(f *testing.F) {
	f.Add("# mine\nmodel = \"a\"\nrules = '''\nmodel = 1\n'''\n[models.b]\nmodel = 'b'", "c")
	f.Add("mode = 'auto'", "")
	f.Fuzz(func(t *testing.T, text, value string) {
		want, got := map[string]any{}, map[string]any{}
		if toml.Unmarshal([]byte(text), &want) != nil || !utf8.ValidString(value) || strings.Contains(text, "nan") {
			return // NaN equals nothing, so it cannot be compared.
		}
		for name, old := range want {
			if _, isText := old.(string); sameKey("model", name) && (name != "model" || !isText) {
				return // The settings' own checks deal with other spellings and types.
			}
		}
		if want["model"] = value; value == "" {
			delete(want, "model")
		}
		OK(t, toml.Unmarshal([]byte(withSetting(text, "model", value)), &got))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, want %#v", got, want)
		}
	})
}

func FuzzAStoredKeyIsReadBack(f *testing.F) {
	f.Add("sk-1$HOME\"'\\#x")
	f.Add("0012")
	f.Add(`a$B\`)
	f.Fuzz(func(t *testing.T, typed string) {
		value, err := ParseKey(typed)
		if err != nil || strings.ContainsAny(value[:1], `"'`) {
			return // A key that was pasted in quotes may lose them.
		}
		got, err := parseEnv("", withVariable("OTHER=1\nKEY=old", "KEY", value))
		OK(t, err)
		if want := (map[string]string{"OTHER": "1", "KEY": value}); !maps.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
