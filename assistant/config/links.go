package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// TrustLinks lets root read the linked projects in these folders, and no others. So a manifest
// that changes later cannot lead anywhere new.
func (s Sources) TrustLinks(root string, folders []string) error {
	if err := os.MkdirAll(s.WorkspaceDir(root), 0o700); err != nil {
		return err
	}
	return os.WriteFile(s.linkTrustFile(root), []byte(strings.Join(folders, "\x00")), 0o600)
}

// TrustedLinks lists the folders that TrustLinks was last given.
func (s Sources) TrustedLinks(root string) []string {
	stored, _ := os.ReadFile(s.linkTrustFile(root)) // with no file, there are none
	return slices.DeleteFunc(strings.Split(string(stored), "\x00"), func(folder string) bool { return folder == "" })
}

func (s Sources) linkTrustFile(root string) string {
	return filepath.Join(s.WorkspaceDir(root), "trusted-links")
}

// OwnRules returns the privacy settings that root's own files hold, whatever the user's say.
func (s Sources) OwnRules(root string) (Settings, error) {
	var own Settings
	err := s.applyWorkspace(&own, root)
	return own, err
}
