package journal

import (
	"path"
	"slices"
	"strings"

	"aiserve/assistant/workspace/folders"
)

// node is one entry of a scanned tree.
type node struct {
	Attributes
	Children []node // sorted by name
	AsInBase bool   // in a stored manifest, the children are those in the base tree
}

// Attributes is all that a tree says of one entry. It is exported so that gob stores it.
type Attributes struct {
	Name    string
	Stamp   folders.Stamp
	Skipped bool // git ignores it, or it is generated, so its creation is no change
	Listed  bool // it is a skipped folder whose children are known all the same

	// A file's content is in git's objects, or in the baseline's pack, or nowhere.
	Blob   string
	Packed bool
	Offset int64
	Length int64
}

func (n *node) hasContent() bool { return n.Blob != "" || n.Packed }

// wantsCopy reports whether the baseline should have the entry's content.
func (n *node) wantsCopy() bool {
	if n.Skipped {
		return n.Stamp.Mode.IsRegular() && n.Stamp.Size <= maxIgnoredFileBytes && n.Name != ".git"
	}
	return !n.Stamp.Mode.IsDir() && n.Stamp.Size <= maxFileBytes
}

// child returns the entry with a name, or nil. n may be nil.
func (n *node) child(name string) *node {
	if n == nil {
		return nil
	}
	if i, found := slices.BinarySearchFunc(n.Children, name, func(child node, name string) int { return strings.Compare(child.Name, name) }); found {
		return &n.Children[i]
	}
	return nil
}

// visit calls do for every entry below n, whose own path is dir. A folder comes before its contents.
func (n *node) visit(dir string, do func(dir string, entry *node)) {
	for i := range n.Children {
		child := &n.Children[i]
		do(dir, child)
		if len(child.Children) > 0 {
			child.visit(path.Join(dir, child.Name), do)
		}
	}
}

// tree is a scanned workspace.
type tree struct {
	Root    node
	Scanned int64 // when the scan began, in nanoseconds
}
