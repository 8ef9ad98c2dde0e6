package config

import (
	"os"
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestTheFirstFormatOfTrustStillHolds(t *testing.T) {
	t.Parallel()
	archive, err := os.ReadFile("testdata/format1.txtar")
	OK(t, err)
	w := Make(t, string(archive))
	s := sources(w, nil)
	OK(t, os.CopyFS(s.WorkspaceDir(w.Root), os.DirFS(w.Path("state"))))
	// That format digests the files' whole paths, so they are given the place that they had then.
	trusted := func() bool {
		files := readWorkspace(w.Root)
		for i := range files.layers {
			files.layers[i].origin = strings.Replace(files.layers[i].origin, w.Root, "/shop", 1)
		}
		return s.trusts(w.Root, files)
	}
	Equal(t, trusted(), true)
	w.Replace(".aiserve/config.toml", "777", "778")
	Equal(t, trusted(), false)
}
