package gate

import (
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/event"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/gate/journal"
	"aiserve/assistant/session"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// The limits of a diff that describes changes already made. A diff that waits for approval is always whole.
const (
	maxDiffBytes     = 1 << 20
	maxDiffFileBytes = 4 << 20
	maxListedPaths   = 1000
)

// describe shows changes that have been made.
func (g *Gate) describe(root string, changes []journal.Change) event.Edit {
	files, paths := slices.DeleteFunc(slices.Clone(changes), journal.Change.OnlyFolders), pathsOf(changes)
	diffs := g.diffsOf(root, files)
	diff := strings.Join(diffs, "")
	if omitted := slices.Index(diffs, ""); len(diff) > maxDiffBytes && omitted >= 0 {
		diff += fmt.Sprintf("The changes to %d more files are not shown.\n", len(diffs)-omitted)
	}
	if diff == "" {
		diff = fmt.Sprintf("Only folders have changed: %s\n", textutil.ListPaths(paths))
	}
	return event.Edit{Diff: diff, Paths: paths[:min(len(paths), maxListedPaths)], Applied: true}
}

// showMade shows changes that have been made, and about which the user is not asked.
func (g *Gate) showMade(root string, changes []journal.Change, shownBy string) {
	shown := g.describe(root, changes)
	shown.ShownBy = shownBy
	g.session.UI.Emit(shown)
}

// diffsOf returns a diff for each changed file, or "" past maxDiffBytes. It only names a withheld
// file, since the diffs are stored in the history.
func (g *Gate) diffsOf(root string, changes []journal.Change) []string {
	view, viewErr := g.session.ViewOf(g.session.EditorNow(), root)
	withheld := map[string]bool{} // A file that has been moved may be withheld under only one of its names.
	for _, change := range changes {
		if viewErr != nil || change.Ignored || !mayShow(view, change.Path) {
			withheld[change.Before.Data], withheld[change.After.Data] = true, true
		}
	}
	delete(withheld, "")
	diffs, size := make([]string, len(changes)), 0
	for i, change := range changes {
		name := textutil.Verbatim(change.Path)
		change = change.AsSeen()
		switch {
		case size > maxDiffBytes:
		case viewErr != nil || change.Ignored || !mayShow(view, change.Path) || withheld[change.Before.Data] || withheld[change.After.Data]:
			diffs[i] = fmt.Sprintf("The withheld file %s was %s.\n", name, verbFor(change))
		case change.Before.SameContent(change.After):
			diffs[i] = fmt.Sprintf("The mode of %s went from %03o to %03o.\n", name, change.Before.Permissions.Perm(), change.After.Permissions.Perm())
		case change.Before.Type == journal.Link || change.After.Type == journal.Link:
			diffs[i] = fmt.Sprintf("The link %s was %s.\n", name, verbFor(change))
		case !hasTextDiff(change):
			diffs[i] = fmt.Sprintf("The file %s was %s.\n", name, verbFor(change))
		default:
			diffs[i] = maskedDiff(g.session, edit.Set{change.AsEdit()})
		}
		size += len(diffs[i])
	}
	return diffs
}

func mayShow(view *workspace.View, name string) bool {
	return view.Root == "" || view.Withheld(name, false) == nil
}

func hasTextDiff(change journal.Change) bool {
	size := max(len(change.Before.Data), len(change.After.Data))
	return change.Before.IsText() && change.After.IsText() && size > 0 && size <= maxDiffFileBytes
}

func verbFor(change journal.Change) string {
	switch {
	case change.Before.Type == journal.Absent:
		return "created"
	case change.After.Type == journal.Absent:
		return "deleted"
	}
	return "changed"
}

// textChanges returns the changes that an edit can express.
func textChanges(changes []journal.Change) (set edit.Set) {
	for _, change := range changes {
		if change.Before.IsText() && change.After.Type == journal.Regular {
			set = append(set, change.AsEdit())
		}
	}
	return set
}

func maskedDiff(s *session.Session, set edit.Set) string {
	masker := s.Masker()
	for _, change := range set {
		masker.Learn(edit.Readable(change.Path, change.Before))
	}
	return set.Diff(func(diff string) string { return masker.Mask(workspace.Decode(diff)) })
}

// proposal shows changes that are about to be made.
func proposal(s *session.Session, set edit.Set) event.Edit {
	return event.Edit{Diff: maskedDiff(s, set), Paths: set.Paths(), Changes: set}
}
