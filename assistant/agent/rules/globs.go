package rules

import (
	"strings"

	"aiserve/assistant/workspace"
)

// maxGlobs bounds the expansion of braces, which could grow exponentially.
const maxGlobs = 200

// matchesAny reports whether name matches globs that may hold alternatives, as *.{ts,tsx} does.
func matchesAny(globs []string, name string) bool {
	var expanded []string
	for _, glob := range globs {
		if rest, anchored := strings.CutPrefix(glob, "./"); anchored {
			glob = "/" + rest
		}
		expanded = appendExpanded(expanded, glob)
	}
	return workspace.MatchesGlobs(expanded, name)
}

func appendExpanded(globs []string, glob string) []string {
	head, after, closed := strings.Cut(glob, "}")
	open := strings.LastIndexByte(head, '{')
	if !closed || open < 0 {
		return append(globs, glob)
	}
	for choice := range strings.SplitSeq(head[open+1:], ",") {
		if len(globs) < maxGlobs {
			globs = appendExpanded(globs, head[:open]+strings.TrimSpace(choice)+after)
		}
	}
	return globs
}
