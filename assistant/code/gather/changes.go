package gather

import (
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// maxChangedSymbols is how many changed declarations have their callers looked for.
const maxChangedSymbols = 12

// readDiffMention reads @diff, @staged and @diff:RANGE.
func (g *gatherer) readDiffMention(word string) (m mention, ok bool) {
	scope, ranged := strings.CutPrefix(word, diffMention+":")
	switch {
	case word == diffMention:
		scope = ""
	case word == workspace.Staged:
	case !ranged || scope == "" || strings.TrimRight(scope, ".,;:?)") != strings.TrimSuffix(scope, ".."): // a sentence's punctuation
		return m, false
	}
	changes, err := ReadChanges(g.ctx, g.files.View, g.masker, scope)
	if err != nil {
		g.notice("@%s was not sent: %v.", word, err)
		return m, true
	}
	g.notices = append(g.notices, changes.Notices(textutil.SomeOf)...)
	return mention{word: word, changes: changes}, true
}

func (g *gatherer) addDiff(m mention, limit int) (whole bool) {
	text, shortened := m.changes.Fit(limit - headingCost)
	return g.addNote(m.word, m.changes.Subject(), "The "+m.changes.Subject(), text, limit) && len(shortened) == 0
}

// addAroundChanges adds what a reviewer would look up: what the changed lines use, the
// declarations that they are in, and who uses those.
func (g *gatherer) addAroundChanges(c *Changes) {
	changed := g.sourcesAfter(c)
	var used, holders []resolve.Reference
	for _, p := range c.patches {
		source := g.files.Source(p.path)
		for _, run := range changed[source] {
			used = append(used, g.resolver.Uses(source, source.Trim(source.SpanOf(run)))...)
			for line := run.First; line <= run.Last; line++ {
				symbol := source.Enclosing(source.Trim(source.SpanOf(extractors.Lines{First: line, Last: line})))
				if symbol != nil && symbol.Name != "" && symbol.Kind != extractors.Namespace && symbol.Kind != extractors.Extension {
					holders = append(holders, resolve.Reference{Declaration: resolve.Declaration{Source: source, Symbol: symbol}})
				}
			}
		}
	}
	inDiff := func(r resolve.Reference) bool {
		own := r.Source.LinesOf(r.Span)
		return slices.ContainsFunc(changed[r.Source], func(run extractors.Lines) bool { return run.First <= own.First && own.Last <= run.Last })
	}
	const reason = "used by the changes"
	used, holders = slices.DeleteFunc(distinct(used), inDiff), distinct(holders)
	floor := g.left / 2
	for _, reference := range used {
		g.introduce(reference, reason, min(shortBody, g.left-floor))
	}
	g.addUsesOfRemoved(c)
	sought := holders[:min(len(holders), maxChangedSymbols)]
	for _, holder := range sought {
		g.addCallers(holder.Declaration, false, maxCallers, "uses "+holder.Name)
	}
	for _, holder := range slices.DeleteFunc(slices.Clone(holders), inDiff) {
		g.show(holder, slice.Body, "around the changes", longBody)
	}
	g.addBodies(used, reason, typeBody, shortBody)
	for _, holder := range sought {
		g.addCallers(holder.Declaration, true, 1, "tests "+holder.Name)
	}
}

// sourcesAfter has each changed file read as the diff leaves it, which need not be as it is now.
// It returns the changed lines of those in a known language.
func (g *gatherer) sourcesAfter(c *Changes) map[*index.Source][]extractors.Lines {
	for name, texts := range c.texts {
		if now, _ := g.files.Read(name); now != texts.After { // one that is gone differs
			g.files.Adopt(name, "", texts.After)
		}
	}
	changed := map[*index.Source][]extractors.Lines{}
	for _, p := range c.patches {
		if source := g.files.Source(p.path); source != nil && source.Text != "" {
			changed[source] = append(changed[source], p.changed()...)
		}
	}
	return changed
}

// addUsesOfRemoved finds who still names a declaration that is no longer anywhere. No resolver can
// confirm such a use.
func (g *gatherer) addUsesOfRemoved(c *Changes) {
	sought := 0
	for _, name := range c.Paths() {
		after := g.files.Source(name)
		if after == nil {
			continue
		}
		for symbol := range extractors.Parse(after.Language, c.texts[name].Before).All() {
			if symbol.Kind != extractors.Function && symbol.Kind != extractors.Type || symbol.Name == "" || len(after.Named(symbol.Name)) > 0 {
				continue
			} else if sought++; sought > maxChangedSymbols {
				return
			} else if len(g.resolver.Named(symbol.Name, 1)) == 0 {
				g.addNamers(symbol.Name, after.Language)
			}
		}
	}
}

func (g *gatherer) addNamers(name string, language *extractors.Language) {
	files := slices.DeleteFunc(index.Mentioning(g.files.Files(), name), func(f *index.File) bool { return !language.Related(f.Language) })
	for _, file := range files[:min(len(files), maxCallers)] {
		if source := g.files.Source(file.Path); source != nil {
			for at := range resolve.Occurrences(source.Text, name) {
				g.addCall(resolve.Call{Declaration: resolve.Declaration{Source: source, Symbol: source.Enclosing(at)}, At: at}, "names the removed "+name)
				break
			}
		}
	}
}
