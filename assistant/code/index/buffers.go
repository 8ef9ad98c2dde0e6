package index

import (
	"strings"
	"sync/atomic"

	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// bufferScans holds the words of the open documents that are unsaved.
type bufferScans struct {
	last atomic.Pointer[map[*workspace.Document]bloomFilter]
}

// scan scans the documents that have changed since it was last called.
func (b *bufferScans) scan(documents []*workspace.Document) map[*workspace.Document]bloomFilter {
	var old map[*workspace.Document]bloomFilter
	if last := b.last.Load(); last != nil {
		old = *last
	}
	scans := map[*workspace.Document]bloomFilter{}
	for _, document := range documents {
		words, known := old[document]
		if !known && document.Unsaved() && len(document.Text) <= extractors.MaxParseBytes {
			words = scan([]byte(strings.TrimPrefix(document.Text, "\uFEFF")), extractors.ForPath(document.URI))
		}
		scans[document] = words
	}
	b.last.Store(&scans)
	return scans
}
