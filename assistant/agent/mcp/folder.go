package mcp

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"aiserve/assistant/config"
	"aiserve/assistant/support/textutil"
)

// startFolder keeps the user's own programs out of a workspace that is not trusted. Commands such as
// npx and "python -m" prefer the code in their working folder, so there the workspace could choose what runs.
func startFolder(sources config.Sources, root string, server config.Server) string {
	if server.URL != "" || root != "" && sources.Trusts(root) {
		return root
	}
	return filepath.Join(sources.StateDir(), "mcp", "start")
}

// missesWorkspace reports whether a program seems to have failed because it runs outside the workspace: its
// complaint names its working folder, or one of the paths that it was given which the workspace has.
func (l launch) missesWorkspace(complaint string, given []string) bool {
	if l.dir == l.workspace || l.workspace == "" {
		return false
	}
	return strings.Contains(complaint, l.dir) || slices.ContainsFunc(given, func(path string) bool {
		if !filepath.IsLocal(path) || !strings.Contains(complaint, strings.TrimSuffix(path, ".py")) {
			return false
		}
		_, err := os.Lstat(filepath.Join(l.workspace, path))
		return err == nil
	})
}

// commandPaths lists the words of the command that may be relative paths, and the files of a Python module that it names.
func (l launch) commandPaths() (paths []string) {
	for i, word := range l.settings.Command {
		if i > 0 && l.settings.Command[i-1] == "-m" {
			module, _, _ := strings.Cut(word, ".")
			paths = append(paths, module, module+".py")
		} else if word != "." && (i > 0 || filepath.Base(word) != word) { // Any complaint holds a dot, and a bare program is found on the PATH.
			paths = append(paths, word)
		}
	}
	return paths
}

// explainFolder adds the workspace's path to the error of a call whose relative path has missed the workspace. Both the user and the model read it.
func (l launch) explainFolder(err error, arguments []byte) error {
	const longest = 300
	if err == nil {
		return nil
	}
	var given []string
	for _, value := range gjson.GetBytes(arguments, "@values.@flatten").Array() {
		given = append(given, value.Str)
	}
	if !l.missesWorkspace(err.Error(), given) {
		return err
	}
	return fmt.Errorf("%s (until the workspace is trusted with /trust, this server runs outside it and needs absolute paths: the workspace is %s)",
		textutil.Brief(l.clean(err.Error()), longest), l.workspace)
}
