package gather

import (
	"path"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
)

// minAlike is how many sibling folders must repeat each other's files to share a line.
const minAlike = 8

// foldAlike replaces siblings that hold much the same files, as locales do, by one line. The largest
// stays as an example. A folder must precede those below it.
func foldAlike(folders []*folder) (lines []*folder) {
	for _, f := range folders {
		if f.folded = f.folded || f.above != nil && f.above.folded; f.folded {
			continue
		}
		lines = append(lines, f)
		if alike := alikeBelow(f); len(alike) >= minAlike {
			example := slices.MaxFunc(alike, byTotal)
			group := &folder{path: path.Join(f.path, "*"), worth: example.worth}
			for _, sibling := range alike {
				if sibling != example {
					sibling.folded = true
					group.alike, group.total = append(group.alike, sibling), group.total+sibling.total
				}
			}
			lines = append(lines, group)
		}
	}
	return lines
}

func byTotal(a, b *folder) int { return a.total - b.total }

// alikeBelow lists the folders in parent of whose files most are also in a neighbour or in the largest sibling.
func alikeBelow(parent *folder) (alike []*folder) {
	siblings := parent.below
	if len(siblings) < minAlike {
		return nil
	}
	largest := slices.MaxFunc(siblings, byTotal)
	for i, f := range siblings {
		isRepeatedIn := func(other *folder) bool { return other != f && 4*f.filesAlsoIn(other) >= 3*f.total }
		if isRepeatedIn(largest) || slices.ContainsFunc(siblings[max(0, i-1):min(i+2, len(siblings))], isRepeatedIn) {
			alike = append(alike, f)
		}
	}
	return alike
}

// filesAlsoIn counts the files below f that have the same path below other. It passes over a long list
// of folders, since two packages are not alike just because each has its locales.
func (f *folder) filesAlsoIn(other *folder) (count int) {
	const longList = 3 * minAlike
	for _, file := range f.files {
		_, found := slices.BinarySearchFunc(other.files, file.Path[len(f.path):], func(twin *index.File, name string) int {
			return strings.Compare(twin.Path[len(other.path):], name)
		})
		if found {
			count++
		}
	}
	for _, inner := range f.below {
		i := slices.IndexFunc(other.below, func(twin *folder) bool { return twin.path[len(other.path):] == inner.path[len(f.path):] })
		if i >= 0 && len(inner.below) < longList {
			count += inner.filesAlsoIn(other.below[i])
		}
	}
	return count
}
