package gather

import (
	"context"
	"maps"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/workspace/redact"
	"aiserve/extractors"
)

// Signatures shows, within a budget, what the code around a focus uses from other files: each
// function's signature and each type's members. The texts are masked.
func Signatures(ctx context.Context, files *index.Snapshot, masker *redact.Masker, focus *Focus, budget int) (found []model.File) {
	if focus.Language == nil {
		return nil
	}
	const around = 25
	g := &gatherer{Request: Request{Focus: focus}, plan: newPlan(budget), ctx: ctx, files: files, resolver: resolve.New(files), masker: masker}
	at := focus.LinesOf(focus.Span)
	near := extractors.Lines{First: max(focus.whole.First, at.First-around), Last: min(focus.whole.Last, at.Last+around)}
	var used []resolve.Reference
	for _, lines := range []extractors.Lines{at, near} {
		used = append(used, g.resolver.Uses(focus.Source, focus.Trim(focus.SpanOf(lines)))...)
	}
	used = slices.DeleteFunc(distinct(used), func(r resolve.Reference) bool { return r.Source == focus.Source })
	for _, reference := range used {
		g.show(reference, slice.Signature, "", g.left)
	}
	for _, reference := range used {
		if reference.Kind != extractors.Function {
			g.showBest(reference, "", typeBody)
		}
	}
	for _, sheet := range g.sheets {
		var lines []string
		for _, line := range slices.Sorted(maps.Keys(sheet.taken)) {
			lines = append(lines, sheet.text(line))
		}
		if len(lines) > 0 && sheet.Source != focus.Source {
			masker.Learn(sheet.Text)
			found = append(found, model.File{Path: plain(sheet.Path), Text: masker.Mask(strings.Join(lines, "\n") + "\n")})
		}
	}
	slices.SortFunc(found, func(a, b model.File) int { return strings.Compare(a.Path, b.Path) }) // a steady order keeps the server's cache
	return found
}
