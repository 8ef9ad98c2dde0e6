package gate

import (
	"context"
	"fmt"
	"slices"

	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
)

// noteLasting stores what this turn has done beyond the reach of an undo, if that has any paths.
func (g *Gate) noteLasting(lasting history.Lasting) {
	if len(lasting.Paths) > 0 {
		lasting.Header, lasting.Batch = g.session.Header(""), g.batch
		lasting.Paths = lasting.Paths[:min(len(lasting.Paths), maxListedPaths)]
		g.session.Append(&lasting)
	}
}

// leftBehind says what an undo of edits has not taken back, in sentences that each start with a
// space. The one on commits is apart, since the other names files that the model may not know of.
func (g *Gate) leftBehind(ctx context.Context, log changeLog, edits []*history.Edit, wholeTurn bool, root string) (commits, writes string) {
	view := g.session.Projects.ViewWith(g.session.Settings(), g.session.EditorNow(), root)
	var undone, paths []string
	for _, entry := range log.entries {
		switch entry := entry.(type) {
		case *history.Edit:
			if slices.Contains(edits, entry) {
				undone = append(undone, entry.Paths...)
			}
		case *history.Lasting:
			ofTurn := wholeTurn && entry.Batch == edits[0].Batch
			if entry.Commit == "" {
				if ofTurn || entry.Change == edits[0].ID {
					paths = append(paths, entry.Paths...)
				}
				continue
			}
			holdsUndone := slices.ContainsFunc(entry.Paths, func(name string) bool { return slices.Contains(undone, name) })
			if (ofTurn || holdsUndone) && view.OnBranch(ctx, entry.Commit) {
				commits += fmt.Sprintf(" The commit %.7s stays in git's history.", entry.Commit)
			}
		}
	}
	if len(paths) > 0 {
		slices.Sort(paths)
		writes = fmt.Sprintf(" What commands did to %s stays, since /undo does not cover that.", textutil.ListPaths(slices.Compact(paths)))
	}
	return commits, writes
}
