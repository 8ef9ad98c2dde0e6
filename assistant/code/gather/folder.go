package gather

import (
	"cmp"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/llm/tokens"
	"aiserve/extractors"
)

// maxOutlinedFiles is how many files are sent of a folder that does not fit whole.
const maxOutlinedFiles = 24

// readFolderMention lists a mentioned folder. If that cannot be sent, it says so and returns no word.
func (g *gatherer) readFolderMention(word, name string) mention {
	dir, err := g.files.Resolve(name, true)
	if err != nil {
		g.notice("@%s was not sent: %v.", name, err)
		return mention{}
	}
	g.files.CatchUp()
	return mention{word: word, folder: dir, files: index.Under(g.files.Files(), dir)}
}

// sizeOfFolder is what a folder's files and their listing cost. It stops counting once past what is left.
func (g *gatherer) sizeOfFolder(files []*index.File) (size int) {
	for _, file := range files {
		size += tokens.Estimate(file.Path) + headingCost
		if size > g.left || !file.IsText() {
			continue
		}
		if source, err := g.files.Load(file.Path); err == nil {
			size += g.sheet(source).price([]extractors.Lines{allLines(source)}, g.left)
		}
	}
	return size
}

// addFolder lists a folder, and adds its files whole if they all fit. Otherwise it adds the most
// prominent ones, in outline where it must, and takes no extra tokens.
func (g *gatherer) addFolder(m mention, size, limit int) {
	fits := size <= limit
	if !fits {
		limit = min(limit, g.share(85))
	}
	floor := g.left - limit
	tree := g.treeOf(m.files, m.folder, limit/4)
	if note := index.SkippedUnder(g.ctx, g.files.View, m.folder).Note("Left out of " + m.folder + "/"); note != "" {
		tree += "\n" + note
		g.notice("%s", note)
	}
	g.addNote(m.folder+"/", mentioned, "The files in "+m.folder+"/", tree, limit/3)

	files := slices.DeleteFunc(slices.Clone(m.files), func(f *index.File) bool { return !f.IsText() })
	slices.SortStableFunc(files, func(a, b *index.File) int {
		return cmp.Or(cmp.Compare(index.Prominence(b), index.Prominence(a)), strings.Count(a.Path, "/")-strings.Count(b.Path, "/"))
	})
	if !fits {
		files = files[:min(len(files), maxOutlinedFiles)]
	}
	if len(files) < len(m.files) {
		g.notice("Of the %d files in @%s, %d at most were sent. The others are only listed.", len(m.files), m.folder, len(files))
	}
	for i, file := range files {
		source, err := g.files.Load(file.Path)
		if err != nil {
			continue
		}
		each := g.left - floor
		if !fits {
			each /= len(files) - i
		}
		if !g.add(source, slice.Slice{Reason: inMentionedFolder, Detail: slice.Excerpt}, []extractors.Lines{allLines(source)}, each) {
			g.addOutline(source, allLines(source), "outline of a file in a mentioned folder", each)
		}
	}
}

func allLines(source *index.Source) extractors.Lines {
	return extractors.Lines{Last: source.LineCount() - 1}
}
