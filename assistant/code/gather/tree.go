package gather

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/llm/tokens"
)

// folder is one line of a map.
type folder struct {
	path  string
	above *folder
	total int // of the files anywhere below it
	worth float64
	files []*index.File // directly in it
	names []string      // of those, the most telling first

	below  []*folder
	alike  []*folder // the folders that this line stands for, if its path ends in *
	folded bool      // another line stands for it
}

// foldersOf sums up top and each folder under it.
func foldersOf(files []*index.File, top string) (folders []*folder) {
	byPath := map[string]*folder{}
	var folderAt func(dir string) *folder
	folderAt = func(dir string) *folder {
		found := byPath[dir]
		if found == nil {
			if found = (&folder{path: dir}); dir != top {
				found.above = folderAt(folderOf(dir))
				found.above.below = append(found.above.below, found)
			}
			byPath[dir], folders = found, append(folders, found)
		}
		return found
	}
	own := &folder{}
	for _, file := range files {
		if dir := folderOf(file.Path); dir != own.path {
			own = folderAt(dir)
		}
		prominence := index.Prominence(file)
		own.files, own.total, own.worth = append(own.files, file), own.total+1, own.worth+prominence*prominence
	}
	for _, f := range slices.Backward(folders) {
		if f.above != nil {
			f.above.total, f.above.worth = f.above.total+f.total, f.above.worth+f.worth
		}
	}
	return folders
}

// folderOf is path.Dir for a path that is clean already.
func folderOf(name string) string {
	return cmp.Or(name[:max(strings.LastIndexByte(name, '/'), 0)], ".")
}

// namesOf checks each name again, since a file may have become private after it was listed.
func (g *gatherer) namesOf(files []*index.File) []string {
	var telling, others []string
	for _, file := range files {
		switch {
		case g.files.Withheld(file.Path, false) != nil:
		case index.Prominence(file) == 1:
			telling = append(telling, path.Base(file.Path))
		default:
			others = append(others, path.Base(file.Path))
		}
	}
	return append(telling, others...)
}

// treeOf draws the folders under top in about limit tokens. Larger and shallower folders are
// chosen first, and each names as many of its files as there is room for.
func (g *gatherer) treeOf(files []*index.File, top string, limit int) string {
	folders := foldAlike(foldersOf(files, top))
	for _, f := range folders {
		depth := float64(strings.Count(strings.TrimPrefix(f.path, top+"/"), "/") + 1)
		f.worth /= depth * depth * depth
	}
	slices.SortFunc(folders, func(a, b *folder) int { return cmp.Or(cmp.Compare(b.worth, a.worth), strings.Compare(a.path, b.path)) })

	// Where folders are many, their names say more than a few files' would.
	const bareLine, lineWithNames = 10, 24
	count := limit / lineWithNames
	if len(folders) > 4*count {
		count = limit / bareLine
	}
	shown := slices.Clone(folders[:min(len(folders), max(1, count))])
	shown = slices.DeleteFunc(shown, func(f *folder) bool { return g.files.Withheld(f.path, true) != nil })
	for _, f := range shown {
		f.names = g.namesOf(f.files)
		for _, sibling := range f.alike {
			if g.files.Withheld(sibling.path, true) == nil {
				f.names = append(f.names, path.Base(sibling.path)+"/")
			}
		}
	}
	slices.SortFunc(shown, func(a, b *folder) int { return strings.Compare(a.path, b.path) })
	text := ""
	for _, names := range []int{200, 30, 12, 6, 3, 0} {
		lines := make([]string, len(shown))
		for i, f := range shown {
			lines[i] = f.line(names)
		}
		if len(shown) < len(folders) {
			lines = append(lines, fmt.Sprintf("and %d more folders", len(folders)-len(shown)))
		}
		if text = strings.Join(lines, "\n"); tokens.Estimate(text) <= limit-headingCost {
			break
		}
	}
	return text
}

func (f *folder) line(names int) string {
	if names = min(names, len(f.names)); names == 0 {
		return fmt.Sprintf("%s/ (%d)", f.path, f.total)
	}
	line := f.path + "/: " + strings.Join(f.names[:names], " ")
	if names < len(f.names) {
		line += fmt.Sprintf(" +%d", len(f.names)-names)
	}
	return line
}
