package config

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"github.com/pelletier/go-toml/v2"

	"aiserve/assistant/workspace"
)

// Update is a change to the user's own settings files. An empty value removes its key or variable.
type Update struct {
	Settings  map[string]string // top-level keys of config.toml
	Variables map[string]string // of the .env beside it
}

// With returns the sources as they would be after an update. It writes nothing.
func (s Sources) With(update Update) (Sources, error) {
	settings, variables, err := s.updatedTexts(update)
	if err != nil {
		return s, err
	}
	s.drafts = map[string]string{s.ConfigFile(): settings, s.OwnEnvFile(): variables}
	return s, nil
}

// Store writes an update. The files keep their comments and their other lines.
func (s Sources) Store(update Update) error {
	settings, variables, err := s.updatedTexts(update)
	if err == nil && len(update.Variables) > 0 {
		err = writePrivately(s.OwnEnvFile(), variables)
	}
	if err != nil {
		return err
	}
	return writePrivately(s.ConfigFile(), settings)
}

// OwnEnvFile holds the user's keys.
func (s Sources) OwnEnvFile() string { return filepath.Join(s.ConfigDir(), ".env") }

// readText reads a settings file, or the draft that stands for it.
func (s Sources) readText(path string) (string, error) {
	if draft, ok := s.drafts[path]; ok {
		return draft, nil
	}
	return workspace.ReadText(path)
}

func (s Sources) updatedTexts(update Update) (settings, variables string, err error) {
	settings, settingsErr := s.readText(s.ConfigFile())
	variables, variablesErr := s.readText(s.OwnEnvFile())
	for _, err := range []error{settingsErr, variablesErr} {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", "", err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(update.Settings)) {
		settings = withSetting(settings, key, update.Settings[key])
	}
	for _, name := range slices.Sorted(maps.Keys(update.Variables)) {
		variables = withVariable(variables, name, update.Variables[name])
	}
	return settings, variables, nil
}

// withSetting replaces a top-level key of a TOML text, or puts it first.
func withSetting(text, key, value string) string {
	var line []byte
	if value != "" {
		line, _ = toml.Marshal(map[string]string{key: value}) // A string always encodes.
	}
	lines := slices.Collect(strings.Lines(text))
	for i, old := range lines {
		// Only the text so far tells a top-level key from one in a table, or from a line of a long string.
		var parsed map[string]any
		name, _, _ := strings.Cut(old, "=")
		name = strings.Trim(name, " \t\"'")
		if sameKey(key, name) && toml.Unmarshal([]byte(strings.Join(lines[:i+1], "")), &parsed) == nil && parsed[name] != nil {
			lines[i] = string(line)
			return strings.Join(lines, "")
		}
	}
	return string(line) + text
}

// withVariable sets a variable in a .env text. An old value stays as a comment, since a key cannot be looked up again.
func withVariable(text, name, value string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		parsed, _ := parseEnv("", line) // A line that cannot be read alone sets nothing.
		if old, sets := parsed[name]; sets && old == value {
			continue
		} else if sets {
			out.WriteString("# ")
		}
		out.WriteString(strings.TrimSuffix(line, "\n") + "\n")
	}
	if value != "" {
		out.WriteString(assignment(name, value) + "\n")
	}
	return out.String()
}

// assignment is the line of a .env text that gives a variable its value.
func assignment(name, value string) string {
	line, _ := godotenv.Marshal(map[string]string{name: value}) // It never fails.
	if parsed, _ := parseEnv("", line); parsed[name] == value {
		return line
	}
	// godotenv drops a number's leading zeros, and cannot read back a quoted value that ends in a quote or a backslash.
	return name + "=" + strings.ReplaceAll(value, "$", `\$`)
}

// writePrivately replaces a file in one step with one that only the user can read. A link to the file stays a link.
func writePrivately(path, text string) error {
	path = workspace.RealPath(path)
	draft := path + "-" + rand.Text()
	defer func() { _ = os.Remove(draft) }()
	err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(draft, []byte(text), 0o600))
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, workspace.Cause(err))
	}
	return nil
}

// ParseAddress reads a server's address as the base_url setting does.
func ParseAddress(text string) (string, error) { return address(text) }

// ParseKey reads a key as AISERVE_API_KEY does.
func ParseKey(text string) (string, error) { return key(text) }
