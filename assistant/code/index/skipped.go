package index

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// maxNamedBinaries keeps a project's images and translations out of every search's result.
const maxNamedBinaries = 3

// Skipped collects what a search or a listing passed over, so that its result can say so. Its
// zero value is ready, and Add is safe for concurrent use.
type Skipped struct {
	mu       sync.Mutex
	named    map[string][]string // paths, by reason
	withheld map[string]int      // counts by reason, since even a name may be private
}

// Add records that a file or a folder was passed over.
func (s *Skipped) Add(name string, reason error) {
	if path.Base(name) == ".git" { // nobody takes it for a part of the project
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.named == nil {
		s.named, s.withheld = map[string][]string{}, map[string]int{}
	}
	if errors.Is(reason, workspace.ErrSecret) || errors.Is(reason, workspace.ErrPrivate) || errors.Is(reason, workspace.ErrGitIgnored) {
		s.withheld[reason.Error()]++
	} else {
		s.named[reason.Error()] = append(s.named[reason.Error()], name)
	}
}

// Note is one sentence that starts with label, or "" if nothing was skipped.
func (s *Skipped) Note(label string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(s.named)) {
		if count := len(s.named[reason]); reason == workspace.ErrBinary.Error() && count > maxNamedBinaries {
			parts = append(parts, fmt.Sprintf("%d binary files", count))
			continue
		}
		slices.Sort(s.named[reason])
		parts = append(parts, fmt.Sprintf("%s (%s)", textutil.SomeOf(s.named[reason]), reason))
	}
	for _, reason := range slices.Sorted(maps.Keys(s.withheld)) {
		noun := "paths"
		if s.withheld[reason] == 1 {
			noun = "path"
		}
		parts = append(parts, fmt.Sprintf("%d withheld %s (%s)", s.withheld[reason], noun, reason))
	}
	if len(parts) == 0 {
		return ""
	}
	return label + ": " + strings.Join(parts, "; ") + "."
}

// SkippedUnder finds what the index passes over in a folder. In a large one it looks only at the upper levels.
func SkippedUnder(ctx context.Context, view *workspace.View, dir string) *Skipped {
	const maxSeen = 5000
	skipped, seen := new(Skipped), 0
	for files := range WalkReporting(view, dir, func() bool { return ctx.Err() != nil }, skipped.Add) {
		if seen += len(files); seen > maxSeen {
			break
		}
	}
	return skipped
}
