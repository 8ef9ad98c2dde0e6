package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/support/spelling"
)

// Sources is where settings come from, besides the files.
type Sources struct {
	Getenv  func(string) string
	EnvFile string // read after the user's own .env
	Editor  map[string]any
	Flags   map[string]any

	drafts map[string]string // by path, texts that stand for the user's files: see With
}

// layer is the values from one source, by key.
type layer struct {
	origin      string
	values      map[string]any
	variables   bool                // the user wrote variables, not keys
	getenv      func(string) string // nil for a source that has no variables
	credentials []Credential
}

// Load merges the settings for root, which may be "". Files are read each time, so a change
// counts from the next turn.
func (s Sources) Load(root string) (Settings, error) {
	merged := defaults()
	merged.LocalServers = localServers(s.Getenv("OLLAMA_HOST"))
	user, err := s.userLayers()
	if err != nil {
		return merged, err
	}
	if err := merged.apply(user...); err != nil {
		return merged, err
	}
	if err := s.applyWorkspace(&merged, root); err != nil {
		return merged, err
	}
	environment := variablesLayer("the environment", s.Getenv)
	err = merged.apply(environment, layer{origin: "the editor's settings", values: s.Editor}, layer{origin: "the command line", values: s.Flags})
	merged.Credentials = addressed(merged.Credentials)
	merged.readVariables(append(user, environment))
	return merged, err
}

func (s Sources) userLayers() ([]layer, error) {
	file, err := s.tomlLayer(s.ConfigFile())
	if err != nil {
		return nil, err
	}
	own, err := s.ownEnvLayer(s.OwnEnvFile(), false)
	if err != nil || s.EnvFile == "" {
		return []layer{file, own}, err
	}
	named, err := s.ownEnvLayer(s.EnvFile, true)
	return []layer{file, own, named}, err
}

func (s Sources) applyWorkspace(merged *Settings, root string) error {
	files := readWorkspace(root)
	merged.Notices = append(merged.Notices, files.notices...)
	userRules := len(merged.Rules)
	defer func() {
		merged.Rules, merged.WorkspaceRules = merged.Rules[:userRules:userRules], merged.Rules[userRules:]
	}()
	// Even untrusted, a broken file is an error: it may name files that must not be sent.
	if files.err != nil {
		return files.err
	} else if len(files.layers) == 0 || s.trusts(root, files) {
		return merged.apply(files.layers...)
	}
	var skipped []string
	for _, each := range files.layers {
		for _, key := range slices.Sorted(maps.Keys(each.values)) {
			if known, ok := settingFor(key); !ok || !known.harmless {
				skipped = append(skipped, each.nameOf(key))
			} else if err := merged.apply(layer{origin: each.origin, values: map[string]any{key: each.values[key]}}); err != nil {
				return err
			}
		}
	}
	if len(skipped) > 0 {
		merged.Notices = append(merged.Notices, fmt.Sprintf(
			"This workspace is not trusted, so its settings were passed over (%s). Run /trust or `aiserve trust` to use them.",
			strings.Join(skipped, ", ")))
	}
	return nil
}

func (s *Settings) apply(layers ...layer) error {
	for _, each := range layers {
		s.Credentials = slices.Concat(each.credentials, s.Credentials)
		for _, key := range slices.Sorted(maps.Keys(each.values)) {
			known, ok := settingFor(key)
			value := each.values[key]
			switch {
			case !ok:
				return fmt.Errorf("%s in %s is not a setting%s", each.nameOf(key), each.origin, spelling.Hint(key, keys()))
			case value == nil || value == "":
			case known.key == apiKey && !each.variables:
				return fmt.Errorf("%s does not belong in %s: set AISERVE_API_KEY in the environment or in aiserve's own .env", key, each.origin)
			default:
				if err := known.set(s, value); err != nil {
					return fmt.Errorf("%s in %s %w", each.nameOf(key), each.origin, err)
				}
			}
		}
	}
	return nil
}

func (l layer) nameOf(key string) string {
	if l.variables {
		return setting{key: key}.variable()
	}
	if _, shared := l.values[key].(sharedServers); shared {
		return "the servers of " + filepath.Base(l.origin)
	}
	return key
}

// sameKey accepts a key in any letter case, so base_url, BASE_URL and baseUrl are one.
func sameKey(known, written string) bool {
	plain := func(key string) string { return strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", "") }
	return known == written || strings.EqualFold(plain(known), plain(written))
}

func settingFor(key string) (setting, bool) {
	i := slices.IndexFunc(settings, func(s setting) bool { return sameKey(s.key, key) })
	if i < 0 {
		return setting{}, false
	}
	return settings[i], true
}

func keys() (names []string) {
	for _, each := range settings {
		names = append(names, each.key)
	}
	return names
}
