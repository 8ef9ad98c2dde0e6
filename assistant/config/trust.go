package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Trust accepts root's settings as they are now, and returns them for the user to see.
func (s Sources) Trust(root string) (accepted []string, err error) {
	if root == "" {
		return nil, errors.New("there is no workspace folder to trust")
	}
	files, probe := readWorkspace(root), defaults()
	if err := errors.Join(files.err, probe.apply(files.layers...)); err != nil {
		return nil, err
	}
	for _, each := range files.layers {
		for _, key := range slices.Sorted(maps.Keys(each.values)) {
			value := each.values[key]
			if key == apiKey {
				value = "(hidden)"
			} else if shared, ok := value.(sharedServers); ok {
				value = shared.describe()
			}
			accepted = append(accepted, fmt.Sprintf("%s = %v", each.nameOf(key), value))
		}
	}
	if err := os.MkdirAll(s.WorkspaceDir(root), 0o700); err != nil {
		return nil, err
	}
	return accepted, os.WriteFile(s.trustFile(root), []byte(files.digest(root)), 0o600)
}

// Distrust takes trust back, and with it all that was always allowed.
func (s Sources) Distrust(root string) error {
	return errors.Join(os.RemoveAll(s.trustFile(root)), os.RemoveAll(s.pluginTrustFile(root)), os.RemoveAll(s.linkTrustFile(root)),
		os.RemoveAll(filepath.Dir(s.allowance(root, ""))))
}

// Trusts reports whether the user has trusted root, with its settings as they are now.
func (s Sources) Trusts(root string) bool { return s.trusts(root, readWorkspace(root)) }

func (s Sources) trusts(root string, files workspaceFiles) bool {
	stored, err := os.ReadFile(s.trustFile(root))
	// Older versions digested the files' whole paths.
	return err == nil && (string(stored) == files.digest(root) || string(stored) == files.digest(""))
}

func (s Sources) trustFile(root string) string { return filepath.Join(s.WorkspaceDir(root), "trust") }

// digest covers what the files say, so that trust outlasts a change of line endings or comments.
// It leaves root out of the files' paths, so that trust outlasts a move too.
func (w workspaceFiles) digest(root string) string {
	hash := sha256.New()
	for _, each := range w.layers {
		_, _ = fmt.Fprintf(hash, "%q %#v\n", strings.TrimPrefix(each.origin, root), each.values) // maps print in key order
	}
	return fmt.Sprintf("%x\n", hash.Sum(nil))
}

// Allow remembers that the user lets exactly this action run in root without being asked.
func (s Sources) Allow(root, action string) error {
	if err := os.MkdirAll(filepath.Dir(s.allowance(root, action)), 0o700); err != nil {
		return err
	}
	return os.WriteFile(s.allowance(root, action), nil, 0o600)
}

// Allows reports whether Allow was called for the action.
func (s Sources) Allows(root, action string) bool {
	_, err := os.Stat(s.allowance(root, action))
	return err == nil
}

// allowance is named by a digest, since a command may hold a secret.
func (s Sources) allowance(root, action string) string {
	return filepath.Join(s.WorkspaceDir(root), "allowed", fmt.Sprintf("%x", sha256.Sum256([]byte(action))))
}
