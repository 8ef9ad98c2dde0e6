package sandbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// indexEntry is a line of git ls-files --stage.
type indexEntry struct {
	mode, blob, path string
	conflicted       bool
}

// maxRememberedIndex bounds the memory that a work tree keeps between commands. It is about 25,000 files.
const maxRememberedIndex = 3 << 20

// indexMemo keeps what git last made of each work tree's index, which most commands leave as it is.
// A result is found by a digest of all its inputs, so it cannot be stale.
type indexMemo[T any] struct{ byGitDir sync.Map }

type indexResult[T any] struct {
	inputs [sha256.Size]byte
	value  T
}

func digestOf(index []byte, paths []string) [sha256.Size]byte {
	digest := sha256.Sum256(index)
	return sha256.Sum256(append(digest[:], strings.Join(paths, "\x00")...))
}

// get returns a value that its callers share, and must not change.
func (m *indexMemo[T]) get(tree worktree, index []byte, paths []string) (value T, found bool) {
	stored, _ := m.byGitDir.Load(tree.gitDir)
	if last, ok := stored.(indexResult[T]); ok && last.inputs == digestOf(index, paths) {
		return last.value, true
	}
	return value, false
}

func (m *indexMemo[T]) put(tree worktree, index []byte, paths []string, value T) {
	if len(index) <= maxRememberedIndex {
		m.byGitDir.Store(tree.gitDir, indexResult[T]{digestOf(index, paths), value})
	}
}

var indexListings indexMemo[[]indexEntry]

// readIndex lists a work tree's index. It asks git only if the file has changed.
func readIndex(ctx context.Context, tree worktree) ([]indexEntry, error) {
	index := smallIndex(tree)
	if index == nil {
		return listIndex(ctx, tree)
	}
	if entries, found := indexListings.get(tree, index, nil); found {
		return entries, nil
	}
	entries, err := listIndex(ctx, tree)
	if err == nil && bytes.Equal(index, smallIndex(tree)) { // the user's own git may be at work
		indexListings.put(tree, index, nil, entries)
	}
	return entries, err
}

// smallIndex returns the bytes of an index that is a plain file and small enough to remember, or else nil.
func smallIndex(tree worktree) []byte {
	path := filepath.Join(tree.gitDir, "index")
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxRememberedIndex {
		return nil
	}
	index, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	return index
}

func listIndex(ctx context.Context, tree worktree) (entries []indexEntry, err error) {
	listing, err := gitOutput(gitCommand(ctx, tree.gitDir, "--work-tree", tree.gitDir, "ls-files", "--stage", "-z"), "")
	for record := range strings.SplitSeq(listing, "\x00") {
		details, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(details); len(fields) == 3 {
			entries = append(entries, indexEntry{mode: fields[0], blob: fields[1], conflicted: fields[2] != "0", path: path})
		}
	}
	return entries, err
}
