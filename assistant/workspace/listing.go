package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Listing is the names in a folder. It finds a file that has a conventional name in any letter case.
type Listing struct {
	dir   string
	names []string
}

// ListingOf reads the folder at an absolute path. A folder that cannot be read is empty.
func ListingOf(dir string) Listing {
	listing := Listing{dir: dir}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() { // Opening a pipe would block.
		return listing
	}
	if folder, err := os.Open(dir); err == nil {
		listing.names, _ = folder.Readdirnames(0)
		_ = folder.Close()
	}
	return listing
}

// Find returns the absolute path of name as the disk spells it, or "". The exact spelling wins.
// name has forward slashes, and may lead through folders.
func (l Listing) Find(name string) string {
	first, rest, nested := strings.Cut(name, "/")
	spelled := first
	if !slices.Contains(l.names, first) {
		others := slices.DeleteFunc(slices.Clone(l.names), func(each string) bool { return !strings.EqualFold(each, first) })
		if len(others) == 0 {
			return ""
		}
		spelled = slices.Min(others)
	}
	if nested {
		return ListingOf(filepath.Join(l.dir, spelled)).Find(rest)
	}
	return filepath.Join(l.dir, spelled)
}
