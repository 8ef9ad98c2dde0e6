package gather

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"aiserve/assistant/index"
	"aiserve/assistant/tokens"
)

// folder is one line of a map.
type folder struct {
	path    string
	names   []string // of the files directly in it, the most telling first
	telling int      // how many of those are source files
	total   int      // of the files anywhere below it
	worth   float64
}

// treeOf draws the folders under top in about limit tokens. Larger and shallower folders are
// chosen first, and each names as many of its files as there is room for.
func treeOf(files []*index.File, top string, limit int) string {
	byPath := map[string]*folder{}
	var folders []*folder

	folderAt := func(dir string) *folder {
		if byPath[dir] == nil {
			byPath[dir] = &folder{path: dir}
			folders = append(folders, byPath[dir])
		}
		return byPath[dir]
	}
	for _, file := range files {
		dir, prominence := path.Dir(file.Path), index.Prominence(file)
		if own := folderAt(dir); prominence == 1 {
			own.names = slices.Insert(own.names, min(len(own.names), own.telling), path.Base(file.Path))
			own.telling++
		} else {
			own.names = append(own.names, path.Base(file.Path))
		}
		for ; ; dir = path.Dir(dir) {
			above := folderAt(dir)
			above.total++
			if above.worth += prominence * prominence; dir == top || dir == "." {
				break
			}
		}
	}
	depth := func(f *folder) float64 { return float64(strings.Count(strings.TrimPrefix(f.path, top+"/"), "/") + 1) }
	slices.SortStableFunc(folders, func(a, b *folder) int {
		return cmp.Compare(b.worth/(depth(b)*depth(b)*depth(b)), a.worth/(depth(a)*depth(a)*depth(a)))
	})

	// Where folders are many, their names say more than a few files' would.
	const bareLine, lineWithNames = 10, 24
	count := limit / lineWithNames
	if len(folders) > 4*count {
		count = limit / bareLine
	}
	shown := slices.Clone(folders[:min(len(folders), max(1, count))])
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
