package assistant

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

func (t *running) trust(_ context.Context, argument string) (string, error) {
	if argument != "" && argument != "revoke" {
		return "", badTurn("write /trust or /trust revoke")
	}
	return t.assistant.Trust(t.home.root, argument == "")
}

// Trust gives or takes back trust in a root's own settings, and says what that means.
func (a *Assistant) Trust(root string, trusted bool) (string, error) {
	if !trusted {
		return "This workspace is no longer trusted, and no command is allowed without asking.\n", a.Sources().Distrust(root)
	}
	accepted, err := a.Sources().Trust(root)
	if err != nil {
		return "", err
	}
	programs, err := a.trustPlugins(root)
	if err != nil {
		return "", err
	}
	if accepted = append(accepted, programs...); len(accepted) == 0 {
		return "This workspace has no settings or executable plugins of its own, so there is nothing to trust. If it gets some, trust it then.\n", nil
	}
	return a.Mask("This workspace is trusted until these change:\n\n- " + strings.Join(accepted, "\n- ") + "\n"), nil
}

// trustPlugins accepts a root's executables as they are now, and lists them.
func (a *Assistant) trustPlugins(root string) (accepted []string, err error) {
	plugins := a.pluginsIn(root)
	var digests []string
	for _, p := range slices.Concat(plugins.Commands, slices.Collect(maps.Values(plugins.Processors))) {
		if !p.InWorkspace || !p.Executable {
			continue
		}
		if _, digest, err := p.Program(); err == nil { // one that cannot be read cannot be run
			accepted, digests = append(accepted, "the plugin .aiserve/plugins/"+filepath.Base(p.Path)), append(digests, digest)
		}
	}
	slices.Sort(accepted)
	return accepted, a.Sources().TrustPlugins(root, digests)
}
