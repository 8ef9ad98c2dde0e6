package tool

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"aiserve/assistant/code/index"
)

// filePattern matches paths. A pattern with no slash matches a file's name in any folder. Any
// other pattern matches the path from the root, or from the folder that is searched.
type filePattern struct{ glob, under string }

func newFilePattern(glob, under string) (filePattern, error) {
	if !doublestar.ValidatePattern(glob) {
		return filePattern{}, fmt.Errorf("%q is no valid pattern of files", glob)
	}
	return filePattern{strings.TrimPrefix(glob, "./"), under}, nil
}

// matches is true for every path if the pattern is empty.
func (p filePattern) matches(name string) bool {
	if !strings.Contains(p.glob, "/") {
		return p.glob == "" || doublestar.MatchUnvalidated(p.glob, path.Base(name))
	}
	return doublestar.MatchUnvalidated(p.glob, name) || doublestar.MatchUnvalidated(p.glob, strings.TrimPrefix(name, p.under+"/"))
}

func (e Env) listMatching(ctx context.Context, dir, glob string) (Plan, error) {
	pattern, err := newFilePattern(glob, dir)
	if err != nil {
		return Plan{}, err
	}
	var names []string
	var skipped index.Skipped
	add := func(name string) {
		if pattern.matches(name) {
			names = append(names, name)
		}
	}
	cancelled := func() bool { return ctx.Err() != nil }
	var scope string
	if e.Files.ThroughLibraries(dir) {
		scope = libraryListing
		for files := range e.Files.Libraries().Walk(dir, cancelled) {
			for _, file := range files {
				add(file.Path)
			}
		}
	} else {
		for entries := range index.WalkReporting(e.Files.View, dir, cancelled, skipped.Add) {
			for _, entry := range entries {
				add(entry.Path)
			}
		}
	}
	slices.Sort(names)
	return e.lines(names, "No file matches.", skipped.Note("Not listed"), scope), ctx.Err()
}
