package workspace

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
)

// Entry is one item of a folder.
type Entry struct {
	Path     string
	Withheld error // why it must not be read
	fs.DirEntry
}

// Readable reports whether an entry is a file or a folder that may be read. A link is neither,
// and nor is a junction, which Windows reports as irregular. So no walk leaves the workspace.
func (e Entry) Readable() bool { return e.Withheld == nil && (e.IsDir() || e.Type().IsRegular()) }

// List returns the readable entries of dir, in order.
func (v *View) List(dir string) ([]Entry, error) {
	dir, err := v.Resolve(dir, true)
	if err != nil {
		return nil, err
	}
	entries, err := v.Entries(dir)
	return slices.DeleteFunc(entries, func(entry Entry) bool { return !entry.Readable() }), err
}

// Entries returns all that a folder holds, in order. dir must have been resolved, or be an entry itself.
func (v *View) Entries(dir string) ([]Entry, error) {
	return v.entries(dir, readNames, (*folderRules).withheld)
}

// EntriesDespiteGit is Entries for a caller that may read what git ignores. It withholds only what
// is confidential, and so is spared matching git's patterns.
func (v *View) EntriesDespiteGit(dir string) ([]Entry, error) {
	return v.entries(dir, readNames, (*folderRules).confidential)
}

func readNames(folder *os.File) ([]fs.DirEntry, error) { return folder.ReadDir(0) }

// EntriesWithInfo is Entries for a caller that wants Info of each, which is quicker to get all at once.
func (v *View) EntriesWithInfo(dir string) ([]Entry, error) {
	return v.entries(dir, func(folder *os.File) ([]fs.DirEntry, error) {
		infos, err := folder.Readdir(0)
		items := make([]fs.DirEntry, len(infos))
		for i, info := range infos {
			items[i] = fs.FileInfoToDirEntry(info)
		}
		return items, err
	}, (*folderRules).withheld)
}

func (v *View) entries(dir string, read func(*os.File) ([]fs.DirEntry, error), withheld func(*folderRules, string, bool) error) ([]Entry, error) {
	folder, err := os.OpenFile(v.Abs(dir), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, Cause(err)
	}
	defer func() { _ = folder.Close() }()
	items, err := read(folder)
	mayHaveRules := err != nil || slices.ContainsFunc(items, func(item fs.DirEntry) bool { return bringsRules(item.Name()) })
	rules, prefix := v.rulesOf(dir, mayHaveRules), strings.TrimPrefix(dir+"/", "./")
	entries := make([]Entry, len(items))
	for i, item := range items {
		name := prefix + item.Name()
		entries[i] = Entry{name, withheld(rules, name, item.IsDir()), item}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries, Cause(err)
}
