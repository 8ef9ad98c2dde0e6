package folders

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// describe lists a tree with its files' stamps, as a cache gives it.
func describe(t *testing.T, c *Cache, dir string) (lines []string) {
	listing, err := c.List(dir)
	ok(t, err)
	stamps, err := c.WatchedStamps(listing)
	ok(t, err)
	for i, item := range listing.Items {
		lines = append(lines, fmt.Sprint(item.Path, item.Type, stamps[i]))
		if item.IsDir() {
			lines = append(lines, describe(t, c, item.Path)...)
		}
	}
	return lines
}

// describeDisk is describe with no cache.
func describeDisk(t *testing.T, root string) (lines []string) {
	ok(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if name != "." {
			lines = append(lines, fmt.Sprint(name, entry.Type(), StampOf(filepath.Join(root, name))))
		}
		return err
	}))
	return lines
}

func expectCurrent(t *testing.T, c *Cache) {
	t.Helper()
	if got, want := describe(t, c, "."), describeDisk(t, c.root); !slices.Equal(got, want) {
		t.Fatalf("got:\n%q\nwant:\n%q", got, want)
	}
}

func watched(t *testing.T, root string) *Cache {
	c := New(root, "")
	t.Cleanup(c.Close)
	c.watch.start()
	describe(t, c, ".")
	if c.Version() == 0 {
		t.Skip("folders cannot be watched here")
	}
	return c
}

// settle waits until the stamps of a tree's folders can be trusted.
func settle(t *testing.T, root string) {
	ok(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		for !StampOf(path).SettledBefore(time.Now().UnixNano()) {
			time.Sleep(5 * time.Millisecond)
		}
		return err
	}))
}

func TestACacheIsCurrentAfterEveryChange(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]func(*testing.T, string) *Cache{
		"watched": watched, "unwatched": func(_ *testing.T, root string) *Cache { return New(root, "") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
			c := open(t, root)
			pick := func() string {
				path := root
				for range 1 + random.IntN(3) {
					path = filepath.Join(path, string(rune('a'+random.IntN(3))))
				}
				return path
			}
			for step := range 400 {
				for range 1 + random.IntN(3) {
					// A change that fails, such as the removal of a missing file, is one in which nothing happens.
					switch path := pick(); random.IntN(8) {
					case 0, 1:
						_ = os.MkdirAll(path, 0o700)
					case 2, 3:
						_ = os.WriteFile(path, make([]byte, step), 0o600)
					case 4:
						_ = os.RemoveAll(path)
					case 5, 6:
						_ = os.Rename(pick(), path)
					case 7:
						_ = os.Chmod(path, fs.FileMode(0o700|random.IntN(8)))
					}
				}
				expectCurrent(t, c)
			}
			if items := len(describeDisk(t, root)); c.items > items+3 {
				t.Errorf("%d items are remembered of a tree of %d", c.items, items)
			}
		})
	}
}

func TestAWatchedFolderIsNotExaminedUntilItChanges(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	ok(t, os.WriteFile(filepath.Join(root, "a"), nil, 0o600))
	c := watched(t, root)
	first := func() *Stamp {
		listing, _ := c.List(".")
		stamps, _ := c.WatchedStamps(listing)
		return &stamps[0]
	}
	before, version := first(), c.Version()
	if first() != before {
		t.Error("the stamps were taken again")
	}
	ok(t, os.WriteFile(filepath.Join(root, "a"), []byte("text"), 0o600))
	if first().Size != 4 || c.Version() != version {
		t.Errorf("after a write the size is %d, and the version %d in place of %d", first().Size, c.Version(), version)
	}
}

func TestWhatNoWatchReportsIsSeen(t *testing.T) {
	t.Parallel()
	base := t.TempDir()
	root, outside := filepath.Join(base, "above", "root"), filepath.Join(base, "link")
	ok(t, os.MkdirAll(filepath.Join(root, "sub"), 0o700))
	ok(t, os.WriteFile(filepath.Join(root, "a"), nil, 0o600))
	c := watched(t, root)

	ok(t, os.Link(filepath.Join(root, "a"), outside))
	listing, _ := c.List(".")
	_, err := c.Stamps(listing)
	ok(t, err)
	ok(t, os.WriteFile(outside, []byte("through the link"), 0o600))
	expectCurrent(t, c)

	ok(t, os.Rename(filepath.Join(base, "above"), filepath.Join(base, "old")))
	ok(t, os.MkdirAll(filepath.Join(root, "sub", "other"), 0o700))
	expectCurrent(t, c)

	c.watch.apply(change{kind: overflowed})
	ok(t, os.Mkdir(filepath.Join(root, "sub", "more"), 0o700))
	expectCurrent(t, c)
}

func TestStoredListingsServeOnlyFoldersThatHaveNotChanged(t *testing.T) {
	t.Parallel()
	root, file := t.TempDir(), filepath.Join(t.TempDir(), "folders")
	if _, local, _ := statFolder(root); !local {
		t.Skip("listings of this file system are not stored")
	}
	for i := range 60 {
		ok(t, os.MkdirAll(filepath.Join(root, fmt.Sprint(i)), 0o700))
	}
	settle(t, root)
	first := New(root, file)
	describe(t, first, ".")
	first.Close()

	// An archiver or rsync puts the folder's time back.
	changed := filepath.Join(root, "7")
	modified := time.Unix(0, StampOf(changed).Modified)
	ok(t, os.WriteFile(filepath.Join(changed, ".env"), nil, 0o600))
	ok(t, os.Chtimes(changed, modified, modified))
	second := New(root, file)
	expectCurrent(t, second)
	if second.reread != 1 {
		t.Errorf("%d folders were read", second.reread)
	}

	content, err := os.ReadFile(file)
	ok(t, err)
	ok(t, os.WriteFile(file, content[:len(content)/2], 0o600))
	expectCurrent(t, New(root, file))
}
