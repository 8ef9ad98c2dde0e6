// Package folders lists the folders of one root, and reads each again only when it has changed.
// The index, the search for env files, the sandbox and the journal all walk the same tree, so they share one Cache.
// It knows nothing of privacy rules. Paths are relative to the root, with forward slashes.
package folders

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// maxItems bounds the memory of a cache. Folders past it are read every time.
const maxItems = 300_000

// Cache remembers listings. It is safe for concurrent use.
type Cache struct {
	root   string
	watch  treeWatch
	stored *store

	mu     sync.Mutex
	known  map[string]knownFolder
	items  int
	reread int // how many folders have been read from the disk
}

// knownFolder is a listing, with the means to tell that it still holds.
type knownFolder struct {
	*Listing
	stamp   Stamp   // zero if a later change could leave it as it is
	local   bool    // its file system is sure to change the stamp with the entries
	version Version // zero if the folder is not watched
}

// Listing is the items of a folder, in order. Its callers share it, and must not change the items.
type Listing struct {
	Dir   string
	Items []Item
	// Derived is for what a caller has worked out from the items. It is dropped with them.
	Derived atomic.Value

	stamps atomic.Pointer[knownStamps]
}

// Item is a file, a folder or a link.
type Item struct {
	Path string
	Type fs.FileMode
}

// Name is the last element of the path.
func (i Item) Name() string { return i.Path[strings.LastIndexByte(i.Path, '/')+1:] }

// IsDir reports whether the item is a folder.
func (i Item) IsDir() bool { return i.Type.IsDir() }

// New returns an empty cache. If file is not "", the listings are kept there between processes.
func New(root, file string) *Cache {
	return &Cache{root: root, watch: treeWatch{root: root}, stored: &store{file: file}, known: map[string]knownFolder{}}
}

func (c *Cache) abs(name string) string { return filepath.Join(c.root, filepath.FromSlash(name)) }

// List returns what a folder holds now. With an error, the listing holds what could be read.
func (c *Cache) List(dir string) (*Listing, error) { return c.list(dir, false) }

// ListOften is List for a folder that is checked on every turn. It has the folder watched if it can,
// and it trusts the folder's stamp on any file system.
func (c *Cache) ListOften(dir string) (listing *Listing, watched bool, err error) {
	watched = c.watch.add(dir) != folderVersions{}
	listing, err = c.list(dir, true)
	return listing, watched, err
}

func (c *Cache) list(dir string, trustStamp bool) (*Listing, error) {
	// The version and the stamp are taken before the folder is read, so that no change falls between them.
	version := c.watch.versionsOf(dir).entries
	c.mu.Lock()
	old := c.known[dir]
	c.mu.Unlock()
	if version != 0 && version == old.version {
		return old.Listing, nil
	}
	path, now := c.abs(dir), time.Now()
	stamp, local, err := statFolder(path)
	if err != nil {
		return &Listing{Dir: dir}, err
	}
	fresh := knownFolder{local: local, version: version}
	if stamp.SettledBefore(now.UnixNano()) {
		fresh.stamp = stamp
	}
	if old.stamp == stamp && (local || trustStamp) {
		fresh.Listing = old.Listing
	} else if old.Listing == nil && local {
		fresh.Listing = c.stored.take(dir, stamp)
	}
	reread := fresh.Listing == nil
	if reread {
		if fresh.Listing, err = read(path, dir); err != nil {
			return fresh.Listing, err
		}
		if old.Listing != nil && slices.Equal(old.Items, fresh.Items) {
			fresh.Listing = old.Listing
		}
	}
	c.remember(fresh, reread)
	return fresh.Listing, nil
}

func read(path, dir string) (*Listing, error) {
	listing := &Listing{Dir: dir}
	folder, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // Opening a pipe would block.
	if err != nil {
		return listing, err
	}
	defer func() { _ = folder.Close() }()
	entries, err := folder.ReadDir(0)
	prefix := prefixOf(dir)
	listing.Items = make([]Item, len(entries))
	for i, entry := range entries {
		listing.Items[i] = Item{prefix + entry.Name(), entry.Type()}
	}
	slices.SortFunc(listing.Items, func(a, b Item) int { return strings.Compare(a.Path, b.Path) })
	return listing, err
}

func prefixOf(dir string) string { return strings.TrimPrefix(dir+"/", "./") }

// Has reports whether the folder holds an item with this path.
func (l *Listing) Has(path string) bool {
	_, found := slices.BinarySearchFunc(l.Items, path, func(item Item, path string) int { return strings.Compare(item.Path, path) })
	return found
}

func (c *Cache) remember(fresh knownFolder, reread bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if reread {
		c.reread++
	}
	if c.known[fresh.Dir].Listing == fresh.Listing {
		c.known[fresh.Dir] = fresh
		return
	}
	c.forget(fresh.Dir, fresh.Listing)
	if c.items+len(fresh.Items) <= maxItems {
		c.known[fresh.Dir], c.items = fresh, c.items+len(fresh.Items)
	}
}

// forget drops a folder, and the folders below it that its new listing no longer has.
func (c *Cache) forget(dir string, fresh *Listing) {
	old, found := c.known[dir]
	if !found {
		return
	}
	delete(c.known, dir)
	c.items -= len(old.Items)
	for _, item := range old.Items {
		if item.IsDir() && !fresh.Has(item.Path) {
			c.forget(item.Path, fresh)
		}
	}
}

// Watch has the system report changes from now on, if it can and the tree is large enough for that to pay.
// A process that answers only one question should not call it.
func (c *Cache) Watch() {
	const minFolders, minItems = 100, 2000
	c.mu.Lock()
	large := len(c.known) >= minFolders || c.items >= minItems
	c.mu.Unlock()
	if large {
		c.watch.start()
	}
}

// IsWatched reports whether the system has been asked to report a folder's changes.
func (c *Cache) IsWatched(dir string) bool { return c.watch.has(dir) }

// Version changes whenever a watched folder gains or loses an item. It is zero if there is no watch.
func (c *Cache) Version() Version { return c.watch.treeVersion() }

// Close ends the watch for good, and stores the listings if many had to be read.
func (c *Cache) Close() {
	const worthStoring = 50
	c.watch.close()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.reread >= worthStoring {
		c.stored.save(c.known)
	}
}
