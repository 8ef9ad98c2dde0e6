package gather

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/code/slice"
	"aiserve/extractors"
)

// Reads is what tools have shown the model: for each path, whether it has seen some text of that file.
type Reads map[string]func(text string) bool

// Redeclared finds the declaration that code is a new version of, among those that the model has been shown
// whole: by itself, or else as a part of its file. It refuses one that has changed since, which the code would revert.
func Redeclared(files *index.Snapshot, sent []slice.Slice, reads Reads, code string) (*Focus, error) {
	g := &gatherer{plan: newPlan(0), files: files, resolver: resolve.New(files)}
	var named []resolve.Declaration
	paths := slices.Collect(maps.Keys(reads))
	for _, earlier := range sent {
		if source := files.Source(earlier.Path); source != nil {
			g.markKnown(earlier)
			if rank(earlier.Detail) >= rank(slice.Body) {
				named = append(named, g.resolver.Declared(source, earlier.Symbol)...)
			}
			if earlier.Detail == slice.Excerpt || rank(earlier.Detail) >= rank(slice.Body) {
				paths = append(paths, earlier.Path)
			}
		}
	}
	matches := redeclaredAmong(named, code)
	if len(matches) == 0 {
		matches = redeclaredAmong(declarationsIn(files, paths), code)
	}
	known := slices.DeleteFunc(slices.Clone(matches), func(match redeclaration) bool {
		lines, saw := match.Source.LinesOf(match.Span), reads[match.Source.Path]
		return !g.sheet(match.Source).knows([]extractors.Lines{lines}) && (saw == nil || !saw(match.Source.TextOf(match.Source.SpanOf(lines))))
	})
	switch {
	case len(matches) == 0:
		return nil, errors.New("it is not clear where that code goes")
	case len(known) == 0:
		return nil, fmt.Errorf("%s has changed since the model saw it, or the model has not seen all of it", matches[0].FullName())
	case len(known) > 1:
		return nil, fmt.Errorf("the code could replace more than one %s", known[0].Name)
	}
	return &Focus{Source: known[0].Source, Selected: known[0].Source.SpanOf(known[0].replaced)}, nil
}

// redeclaration is a declaration that some code declares anew.
type redeclaration struct {
	resolve.Declaration
	replaced extractors.Lines // with its comment, if the code has one
}

func redeclaredAmong(declarations []resolve.Declaration, code string) (matches []redeclaration) {
	for _, declaration := range declarations {
		listed := slices.ContainsFunc(matches, func(match redeclaration) bool { return match.Symbol == declaration.Symbol })
		if listed || !strings.Contains(code, declaration.Name) {
			continue
		}
		source := declaration.Source
		if commented, declares := source.Declares(code, declaration.Symbol); commented {
			matches = append(matches, redeclaration{declaration, source.Extent(declaration.Symbol)})
		} else if declares {
			matches = append(matches, redeclaration{declaration, source.LinesOf(declaration.Span)})
		}
	}
	return matches
}

// declarationsIn lists the functions and types of some files.
func declarationsIn(files *index.Snapshot, paths []string) (declarations []resolve.Declaration) {
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if source := files.Source(path); source != nil {
			for symbol := range source.All() {
				if symbol.Kind == extractors.Function || symbol.Kind == extractors.Type {
					declarations = append(declarations, resolve.Declaration{Source: source, Symbol: symbol})
				}
			}
		}
	}
	return declarations
}
