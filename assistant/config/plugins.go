package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// TrustPlugins accepts the executables with these digests in root, and no others. It is apart from
// the trust in settings, so that no executable is read until one is to run.
func (s Sources) TrustPlugins(root string, digests []string) error {
	if err := os.MkdirAll(s.WorkspaceDir(root), 0o700); err != nil {
		return err
	}
	return os.WriteFile(s.pluginTrustFile(root), []byte(strings.Join(digests, "\n")), 0o600)
}

// TrustsPlugin reports whether the executable with this digest was accepted.
func (s Sources) TrustsPlugin(root, digest string) bool {
	stored, _ := os.ReadFile(s.pluginTrustFile(root)) // with no file, none is
	return slices.Contains(strings.Fields(string(stored)), digest)
}

func (s Sources) pluginTrustFile(root string) string {
	return filepath.Join(s.WorkspaceDir(root), "trusted-plugins")
}
