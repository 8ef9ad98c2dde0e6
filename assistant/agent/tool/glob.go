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
	for entries := range index.WalkReporting(e.Files.View, dir, func() bool { return ctx.Err() != nil }, skipped.Add) {
		for _, entry := range entries {
			if pattern.matches(entry.Path) {
				names = append(names, entry.Path)
			}
		}
	}
	slices.Sort(names)
	return e.lines(names, "No file matches.", skipped.Note("Not listed")), ctx.Err()
}
