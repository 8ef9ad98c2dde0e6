package gather

import (
	"aiserve/assistant/code/index"
	"aiserve/assistant/code/predict"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/workspace"
)

// Warm parses the document at location, and the files that the declaration there uses, into the index's cache.
// For a function with no body yet, it parses the files that a prediction reads.
func Warm(files *index.Snapshot, location workspace.Location) {
	focus, err := Locate(files, location)
	if err != nil || focus.Symbol == nil {
		return
	}
	resolver := resolve.New(files)
	resolver.Uses(focus.Source, focus.Symbol.Span)
	if site := predict.SiteAt(focus.Source, focus.Span.End); isUnwritten(site) {
		predict.Ranker{}.Rank(files, resolver, site)
	}
}
