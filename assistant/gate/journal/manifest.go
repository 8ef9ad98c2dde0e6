package journal

import (
	"cmp"
	"crypto/rand"
	"errors"
	"path/filepath"
	"slices"
	"sync"
)

// manifest describes a workspace as it was before a command. A file that equals a blob of git's
// is not copied. Every other file is copied to the pack, which only grows.
type manifest struct {
	Version int
	Path    string // the root that it describes
	Tree    tree
	Commits []string // the blobs last as long as these commits do
	Packed  int64    // the pack's length
	InUse   int64    // the bytes of the pack that the tree refers to
	BaseID  string

	base *baseTree
}

// baseTree is a whole tree, which is written seldom. A stored manifest holds only the folders that
// differ from it, so a command after a small edit writes little. It is immutable.
type baseTree struct {
	ID   string
	Root node
}

// baseTrees holds the latest *baseTree of each root, so that a process decodes it once.
var baseTrees sync.Map

func readManifest(dir string) (m manifest, err error) {
	if err := readGob(filepath.Join(dir, manifestName), &m); err != nil {
		return manifest{}, err
	}
	known, _ := baseTrees.Load(m.Path)
	if m.base, _ = known.(*baseTree); m.base == nil || m.base.ID != m.BaseID {
		m.base = new(baseTree)
		if err := readGob(filepath.Join(dir, baseName), m.base); err != nil || m.base.ID != m.BaseID {
			return manifest{}, cmp.Or(err, errors.New("the baseline was left half written"))
		}
		baseTrees.Store(m.Path, m.base)
	}
	restoreFromBase(&m.Tree.Root, &m.base.Root)
	return m, nil
}

func (m manifest) write(dir string) error {
	const maxDifferingEntries = 2000
	whole := m.Tree.Root
	if m.base != nil {
		m.Tree.Root = withoutBase(whole, &m.base.Root)
	}
	differing := 0
	m.Tree.Root.visit(".", func(string, *node) { differing++ })
	if m.base == nil || differing > maxDifferingEntries {
		m.base = &baseTree{ID: rand.Text(), Root: whole}
		if err := writeGob(filepath.Join(dir, baseName), m.base); err != nil {
			return err
		}
		baseTrees.Store(m.Path, m.base)
		m.Tree.Root = withoutBase(whole, &m.base.Root)
	}
	m.BaseID = m.base.ID
	return writeGob(filepath.Join(dir, manifestName), m)
}

// withoutBase returns a copy of an entry in which every folder that holds the same as in base is emptied and marked.
func withoutBase(entry node, base *node) node {
	if base == nil || len(entry.Children) == 0 {
		return entry
	}
	if sameChildren(&entry, base) {
		entry.Children, entry.AsInBase = nil, true
		return entry
	}
	entry.Children = slices.Clone(entry.Children)
	for i, child := range entry.Children {
		entry.Children[i] = withoutBase(child, base.child(child.Name))
	}
	return entry
}

func sameChildren(a, b *node) bool {
	if len(a.Children) != len(b.Children) {
		return false
	}
	for i := range a.Children {
		if x, y := &a.Children[i], &b.Children[i]; x.Attributes != y.Attributes || !sameChildren(x, y) {
			return false
		}
	}
	return true
}

// restoreFromBase undoes withoutBase. The entry then shares folders with base, so it must not be changed.
func restoreFromBase(entry, base *node) {
	if base == nil {
		return
	}
	if entry.AsInBase {
		entry.Children, entry.AsInBase = base.Children, false
		return
	}
	for i := range entry.Children {
		restoreFromBase(&entry.Children[i], base.child(entry.Children[i].Name))
	}
}
