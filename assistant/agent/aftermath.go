package agent

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/session"
	"aiserve/assistant/support/marker"
	"aiserve/assistant/workspace"
)

const (
	maxCallerSearch = 2 * time.Second
	maxReportWait   = time.Second
	reportSettling  = 150 * time.Millisecond // a checker may report on the syntax first, and then on the types
	maxDiagnostics  = 20
	aftermathTokens = 1500 // for the callers, and again for the diagnostics
)

// staleCallers tells the model which uses an applied edit may have broken.
func staleCallers(ctx context.Context, s *session.Session, applied edit.Set, limit int) string {
	ctx, cancel := context.WithTimeout(ctx, maxCallerSearch)
	defer cancel()
	env, err := ToolEnv(ctx, s, min(limit, aftermathTokens))
	if err != nil {
		return "" // The next call fails with the same error.
	}
	return tool.StaleCallers(ctx, env, applied)
}

// diagnosticWatch finds what the editor's checkers have newly reported since the model changed files.
type diagnosticWatch struct {
	known     workspace.Reports // what the model has been told, or what was there before its changes
	awaited   workspace.Reports // of each open file that this step has edited, the report from before that
	stepsLeft int               // in which news counts as the result of a change
}

// changed notes that an effect has changed files. before is the editor as it was, and edited may be empty.
func (w *diagnosticWatch) changed(before workspace.Editor, root string, edited edit.Set) {
	if w.stepsLeft == 0 {
		w.known = before.Reports
	}
	w.stepsLeft = 2 // What a slow checker reports too late for this step goes with the next.
	for key, report := range before.Reports {
		name, _ := workspace.Relative(root, key)
		if slices.ContainsFunc(edited, func(c edit.Change) bool { return c.Path == name }) && before.Document(report.URI) != nil {
			if w.awaited == nil {
				w.awaited = workspace.Reports{}
			}
			w.awaited[key] = report
		}
	}
}

// news ends a step, and returns what the model is to be told, or "".
func (w *diagnosticWatch) news(ctx context.Context, s *session.Session, limit int) string {
	if w.stepsLeft == 0 {
		return ""
	}
	w.stepsLeft--
	w.await(ctx, s)
	known, now := w.known, s.EditorNow().Reports
	w.known, w.awaited = now, nil
	view, err := s.View()
	if err != nil {
		return ""
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(now)) {
		if name, inside := workspace.Relative(view.Root, key); now[key] != known[key] && inside && view.Withheld(name, false) == nil {
			for _, problem := range addedProblems(known[key], now[key]) {
				lines = append(lines, problem.Line(name))
			}
		}
	}
	if len(lines) == 0 {
		return ""
	}
	if rest := len(lines) - maxDiagnostics; rest > 0 {
		lines = append(lines[:maxDiagnostics], marker.MoreLines(rest))
	}
	text, _ := s.Shorten("The editor reports new problems:\n"+strings.Join(lines, "\n"), min(limit, aftermathTokens))
	return text
}

// await waits until the edited files have been checked again. It waits for no file that no checker has ever reported on.
func (w *diagnosticWatch) await(ctx context.Context, s *session.Session) {
	const pollInterval = 10 * time.Millisecond
	if len(w.awaited) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, maxReportWait)
	defer cancel()
	for len(w.awaited) > 0 && ctx.Err() == nil {
		now := s.EditorNow().Reports
		maps.DeleteFunc(w.awaited, func(key string, old *workspace.Report) bool { return now[key] != old })
		pause := pollInterval
		if len(w.awaited) == 0 {
			pause = reportSettling
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// addedProblems compares problems by their words, since an edit moves the old ones. before may be nil.
func addedProblems(before, after *workspace.Report) []workspace.Diagnostic {
	added := slices.Clone(after.Diagnostics)
	if before == nil {
		return added
	}
	for _, old := range before.Diagnostics {
		distance := func(i int) int {
			lines := added[i].Range.Start.Line - old.Range.Start.Line
			return max(lines, -lines)
		}
		nearest := -1
		for i, problem := range added {
			if problem.Message == old.Message && problem.Source == old.Source && (nearest < 0 || distance(i) < distance(nearest)) {
				nearest = i
			}
		}
		if nearest >= 0 {
			added = slices.Delete(added, nearest, nearest+1)
		}
	}
	return added
}
