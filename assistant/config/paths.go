package config

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"aiserve/assistant/workspace"
)

// Home is the user's home folder.
func (s Sources) Home() string {
	return cmp.Or(s.Getenv("HOME"), s.Getenv("USERPROFILE"), filepath.Join(os.TempDir(), fmt.Sprint("aiserve-", os.Getuid())))
}

// ConfigDir holds the user's settings.
func (s Sources) ConfigDir() string { return s.xdg("XDG_CONFIG_HOME", ".config") }

// ConfigFile is the user's settings file.
func (s Sources) ConfigFile() string { return filepath.Join(s.ConfigDir(), "config.toml") }

// StateDir holds everything that aiserve writes.
func (s Sources) StateDir() string { return s.xdg("XDG_STATE_HOME", ".local/state") }

// WorkspaceDir holds the state of one root, or with "" of turns that have none.
func (s Sources) WorkspaceDir(root string) string {
	name := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '-'
	}, filepath.Base(cmp.Or(root, "no-folder"))))
	digest := sha256.Sum256([]byte(root))
	return filepath.Join(s.StateDir(), fmt.Sprintf("%s-%x", string(name[:min(len(name), 32)]), digest[:6]))
}

func (s Sources) xdg(variable, underHome string) string {
	// A relative value would put state in the workspace, and the XDG rules say to ignore it.
	if dir := s.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "aiserve")
	}
	return filepath.Join(s.Home(), filepath.FromSlash(underHome), "aiserve")
}

// RulesFile holds the user's own rules for every workspace.
func (s Sources) RulesFile() string {
	const name = "AGENTS.md"
	return cmp.Or(workspace.ListingOf(s.ConfigDir()).Find(name), filepath.Join(s.ConfigDir(), name))
}

// Secret returns the random text in a file of the state folder, which it makes on first use.
func (s Sources) Secret(name string) (string, error) {
	path := filepath.Join(s.StateDir(), name)
	text, err := workspace.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		draft := path + "-" + rand.Text()
		defer func() { _ = os.Remove(draft) }()
		// Linking fails if another process got there first, so all of them end up with the same text.
		err = cmp.Or(os.MkdirAll(s.StateDir(), 0o700), os.WriteFile(draft, []byte(rand.Text()+"\n"), 0o600), os.Link(draft, path))
		if err == nil || errors.Is(err, fs.ErrExist) {
			text, err = workspace.ReadText(path)
		}
	}
	return strings.TrimSpace(text), err
}
