package journal

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestAManifestIsReadAsItWasWrittenAndStaysSmall(t *testing.T) {
	t.Parallel()
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	sizes := map[string]int64{}
	var build func(name string, depth int) node
	build = func(name string, depth int) node {
		entry := node{Attributes: Attributes{Name: filepath.Base(name), Length: sizes[name]}}
		for i := 0; i < 8 && depth > 0 && sizes[name]%3 != 1; i++ {
			entry.Children = append(entry.Children, build(fmt.Sprint(name, "/", i), depth-1))
		}
		return entry
	}
	size := func(name string) int64 {
		info, err := os.Stat(filepath.Join(dir, name))
		OK(t, err)
		return info.Size()
	}
	m, bases := manifest{Path: dir}, map[string]bool{}
	for step := range 30 {
		for range 4 * step {
			name := "."
			for range 3 + random.IntN(2) {
				name += fmt.Sprint("/", random.IntN(8))
			}
			sizes[name]++
		}
		m.Tree.Root = build(".", 4)
		OK(t, m.write(dir))
		if step%2 == 0 {
			baseTrees.Delete(dir) // as in another process
		}
		read, err := readManifest(dir)
		OK(t, err)
		Equal(t, read.Tree, m.Tree)
		m, bases[read.BaseID] = read, true
		if step == 1 {
			Equal(t, size(manifestName) < size(baseName)/10, true)
		}
	}
	if len(bases) < 2 || len(bases) > 10 {
		t.Errorf("the base tree was written %d times", len(bases))
	}
}
