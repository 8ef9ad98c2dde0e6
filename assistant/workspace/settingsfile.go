package workspace

import (
	"path"
	"slices"
	"strings"
)

// SettingsKind is how likely a file's name makes it that the file holds real passwords. Likelier kinds are smaller.
type SettingsKind int

// The kinds of file.
const (
	NamedSettings SettingsKind = iota // such as settings.py or database.yml
	OtherSettings                     // any other file in a format for settings
	SampleData                        // such a file among translations or fixtures
	NotSettings
)

// SettingsKindOf judges a file by its path from the root.
func SettingsKindOf(name string) SettingsKind {
	dir, base := path.Split(name)
	base = originalName(strings.ToLower(base))
	extension := path.Ext(base)
	switch extension {
	case ".json", ".jsonc", ".json5", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".cnf", ".conf", ".config", ".properties",
		".xml", ".plist", ".hcl", ".tf", ".tfvars", ".npmrc", ".pypirc":
		if strings.HasSuffix(base, "-lock"+extension) {
			return NotSettings
		}
	case ".py", ".php", ".rb", ".js", ".cjs", ".mjs", ".ts", ".exs", ".lua", ".sh", ".gradle", "":
		if !namesSettings(base) && !namesSettings(strings.ToLower(path.Base(dir))) {
			return NotSettings
		}
	default:
		return NotSettings
	}
	switch {
	case isSampleData(strings.ToLower(dir), base):
		return SampleData
	case namesSettings(base) || namesSettings(strings.ToLower(path.Base(dir))):
		return NamedSettings
	}
	return OtherSettings
}

var settingsWords = []string{"conf", "settings", "secret", "credential", "database", "environment", "application", "compose", "dockerfile"}

func namesSettings(part string) bool {
	return slices.ContainsFunc(settingsWords, func(word string) bool { return strings.Contains(part, word) })
}

func isSampleData(dir, base string) bool {
	for part := range strings.SplitSeq(dir, "/") {
		switch strings.Trim(part, "_") {
		case "locale", "locales", "i18n", "l10n", "intl", "lang", "langs", "languages", "translations", "messages",
			"fixture", "fixtures", "testdata", "snapshots", "mocks", "cassettes":
			return true
		}
	}
	return strings.HasPrefix(base, "messages") || strings.HasPrefix(base, "strings.") || strings.Contains(base, ".nls.")
}
