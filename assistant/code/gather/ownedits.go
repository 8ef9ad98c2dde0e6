package gather

import (
	"hash/crc32"
	"slices"
	"strings"

	"aiserve/assistant/code/slice"
)

// OwnEdit is a replacement that the model has made, and that the conversation still shows it.
type OwnEdit struct{ Path, Old, New string }

// changedOnlyByModel reports whether taking back the model's own edits gives an earlier slice again. The model
// then knows the code as it is. An edit that cannot be traced exactly is passed over, so in doubt the answer is no.
func (g *gatherer) changedOnlyByModel(earlier slice.Slice) bool {
	source, err := g.files.Load(earlier.Path)
	if err != nil || len(earlier.Digest) != digestLength*len(earlier.Lines) {
		return false
	}
	text := source.Text
	for _, edit := range slices.Backward(g.OwnEdits) {
		if edit.Path != earlier.Path || edit.New == "" || strings.Count(text, edit.New) != 1 {
			continue
		}
		if text = strings.Replace(text, edit.New, edit.Old, 1); holdsSlice(text, earlier) {
			return true
		}
	}
	return false
}

func holdsSlice(text string, earlier slice.Slice) bool {
	lines := strings.Split(text, "\n")
	prefixes := prefixHashes(len(lines), func(line int) uint32 { return crc32.ChecksumIEEE([]byte(lines[line])) })
	for i := range earlier.Lines {
		run, hash := runOf(earlier, i)
		if _, found := nearestRun(prefixes, run, hash); !found {
			return false
		}
	}
	return true
}
