package index

import (
	"strings"
	"sync/atomic"

	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// buffers holds the words of the open documents that are unsaved.
type buffers struct {
	last atomic.Pointer[map[*workspace.Document]filter]
}

// scan scans the documents that have changed since it was last called.
func (b *buffers) scan(documents []*workspace.Document) map[*workspace.Document]filter {
	var old map[*workspace.Document]filter
	if last := b.last.Load(); last != nil {
		old = *last
	}
	scans := map[*workspace.Document]filter{}
	for _, document := range documents {
		words, known := old[document]
		if !known && document.Unsaved() && len(document.Text) <= extractors.MaxParseBytes {
			words = scan([]byte(strings.TrimPrefix(document.Text, "\uFEFF")))
		}
		scans[document] = words
	}
	b.last.Store(&scans)
	return scans
}
