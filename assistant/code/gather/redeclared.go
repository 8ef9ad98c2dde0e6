package gather

import (
	"errors"
	"fmt"
	"slices"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/code/slice"
	"aiserve/extractors"
)

// Redeclared finds the declaration that code is a new version of, among those that the model
// has been shown whole. It refuses one that has changed since, which the code would revert.
func Redeclared(files *index.Snapshot, sent []slice.Slice, code string) (*Focus, error) {
	g := &gatherer{plan: newPlan(0), files: files, resolver: resolve.New(files)}
	var found *Focus
	var seen []slice.Slice
	for _, earlier := range slices.Backward(sent) {
		source := files.Source(earlier.Path)
		if source == nil || rank(earlier.Detail) < rank(slice.Body) || slices.ContainsFunc(seen, func(s slice.Slice) bool { return sameSubject(s, earlier) }) {
			continue
		}
		seen = append(seen, earlier)
		for _, declaration := range g.resolver.Declared(source, earlier.Symbol) {
			commented, declares := source.Declares(code, declaration.Symbol)
			switch {
			case !declares:
				continue
			case found != nil:
				return nil, fmt.Errorf("the code could replace more than one %s", declaration.Name)
			case !g.markKnown(earlier) || !g.sheet(source).knows([]extractors.Lines{source.LinesOf(declaration.Span)}):
				return nil, fmt.Errorf("%s has changed since the model saw it", earlier.Symbol)
			}
			lines := source.LinesOf(declaration.Span)
			if commented {
				lines = source.Extent(declaration.Symbol)
			}
			found = &Focus{Source: source, Selected: source.SpanOf(lines)}
		}
	}
	if found == nil {
		return nil, errors.New("it is not clear where that code goes")
	}
	return found, nil
}
