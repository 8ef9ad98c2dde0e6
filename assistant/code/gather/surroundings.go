package gather

import (
	"cmp"
	"slices"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/code/slice"
	"aiserve/extractors"
)

// The most that one declaration may cost at each step, in tokens.
const (
	shortBody  = 160
	typeBody   = 320
	longBody   = 600
	callerBody = 220
)

const (
	maxCallers   = 3
	maxTests     = 2
	maxOverloads = 3 // in the first round
)

// addSurroundings adds what the focus needs in order to be understood. Every declaration gets
// its signature before any gets its body.
func (g *gatherer) addSurroundings() {
	f := g.Focus
	if f.Language == nil {
		return
	}
	used, reason := g.usedByFocus(), "used by the selection"
	overloads := map[string]int{}
	for _, reference := range used {
		key := reference.Source.Path + " " + reference.FullName()
		if overloads[key]++; overloads[key] <= maxOverloads {
			g.show(reference, slice.Signature, reason, g.left)
		}
	}
	g.addImports()
	for _, reference := range used {
		g.show(reference, slice.Summary, reason, shortBody)
	}
	if g.Purpose == LookingUp {
		g.addBodies(used, reason, typeBody, shortBody)
		return
	}
	g.addPredictions()
	g.addOutline(f.Source, f.whole, "the rest of the file", g.share(8))
	g.addBodies(used, reason, typeBody, shortBody)
	g.addSignatureTypes(used)
	if f.Symbol != nil && f.Symbol.Name != "" && f.Symbol.Kind != extractors.Extension {
		target := resolve.Declaration{Source: f.Source, Symbol: f.Symbol}
		g.addCallers(target, false, maxCallers, "uses "+f.Symbol.Name)
		g.addCallers(target, true, maxTests, "tests "+f.Symbol.Name)
	}
	g.addOutline(f.Source, f.whole, "the rest of the file", g.share(8))
	g.addBodies(slices.DeleteFunc(used, func(r resolve.Reference) bool { return index.Distance(r.Source.Path, f.Path) > 0 }), reason, longBody, longBody)
}

// usedByFocus resolves the selection first, then the rest of what was sent around it.
func (g *gatherer) usedByFocus() (used []resolve.Reference) {
	f, sheet := g.Focus, g.sheet(g.Focus.Source)
	var inside, around []extractors.Lines
	want := f.LinesOf(f.Span)
	for line := range sheet.taken {
		if line >= want.First && line <= want.Last {
			inside = append(inside, extractors.Lines{First: line, Last: line})
		} else if line >= f.whole.First && line <= f.whole.Last {
			around = append(around, extractors.Lines{First: line, Last: line})
		}
	}
	for _, run := range slices.Concat(extractors.Merge(inside), extractors.Merge(around)) {
		used = append(used, g.resolver.Uses(f.Source, f.Trim(f.SpanOf(run)))...)
	}
	if f.Symbol != nil && f.Symbol.Kind == extractors.Function {
		for _, overload := range g.resolver.Declared(f.Source, f.Symbol.FullName()) {
			if !overload.HasBody() {
				used = append(used, resolve.Reference{Declaration: overload})
			}
		}
	}
	return distinct(used)
}

// distinct keeps the first of each declaration, and puts guesses last.
func distinct(references []resolve.Reference) []resolve.Reference {
	slices.SortStableFunc(references, func(a, b resolve.Reference) int {
		return cmp.Compare(slices.Index([]bool{false, true}, a.Guess), slices.Index([]bool{false, true}, b.Guess))
	})
	seen := map[resolve.Declaration]bool{}
	return slices.DeleteFunc(references, func(r resolve.Reference) bool {
		repeated := seen[r.Declaration]
		seen[r.Declaration] = true
		return repeated
	})
}

func (g *gatherer) addBodies(references []resolve.Reference, reason string, typeLimit, functionLimit int) {
	for _, reference := range references {
		if reference.Kind != extractors.Function && !reference.Guess {
			g.showBest(reference, reason, typeLimit)
		}
	}
	for _, reference := range references {
		// A library is used through its signatures and comments, whatever its bodies do.
		if reference.Kind == extractors.Function && !reference.Guess && !g.files.InLibrary(reference.Source.Path) {
			g.show(reference, slice.Body, reason, functionLimit)
		}
	}
}

// addSignatureTypes adds the types that the used declarations take and give.
func (g *gatherer) addSignatureTypes(used []resolve.Reference) {
	floor := g.left - g.share(20)
	for _, reference := range used {
		if reference.Guess || g.left <= floor {
			continue
		}
		for _, mentioned := range g.resolver.Mentioned(reference.Declaration) {
			reason, limit := slice.InSignatureOf(reference.Name), min(shortBody, g.left-floor)
			switch {
			case mentioned.Guess || g.misleads(mentioned.Symbol):
			case slices.ContainsFunc(mentioned.Members, g.misleads):
				g.introduce(mentioned, reason, limit)
			default:
				g.showBest(mentioned, reason, limit)
			}
		}
	}
}

// misleads reports whether symbol has a name that the focus uses. If it is what the focus
// means it has been sent already, and if not, it would be taken for that.
func (g *gatherer) misleads(symbol *extractors.Symbol) bool {
	for range resolve.Occurrences(g.Focus.TextOf(g.Focus.SpanOf(g.Focus.whole)), symbol.Name) {
		return true
	}
	return false
}

func (g *gatherer) addCallers(target resolve.Declaration, inTests bool, limit int, reason string) {
	if g.left < callerBody/4 {
		return
	}
	for _, call := range g.resolver.Callers(target, inTests, limit) {
		if call.Symbol != nil && g.Focus != nil && (g.misleads(call.Symbol) || call.Parent != nil && call.Source != g.Focus.Source && g.misleads(call.Parent)) {
			call.Symbol = nil // the use alone
		}
		g.addCall(call, reason)
	}
}

// addCall adds the declaration around a use, or if that is long, the lines around it.
func (g *gatherer) addCall(call resolve.Call, reason string) {
	if call.Symbol != nil && g.show(resolve.Reference{Declaration: call.Declaration}, slice.Body, reason, callerBody) {
		return
	}
	const before, after = 3, 3
	source, about := call.Source, slice.Slice{Reason: reason, Detail: slice.Excerpt, Line: call.Source.LinesOf(call.At).First + 1}
	at := source.LinesOf(call.At)
	lines := []extractors.Lines{source.LinesOf(source.SpanOf(extractors.Lines{First: at.First - before, Last: at.Last + after}))}
	if call.Symbol != nil {
		own := source.LinesOf(call.Span)
		lines[0] = extractors.Lines{First: max(lines[0].First, own.First), Last: min(lines[0].Last, own.Last)}
		about.Symbol, lines = call.FullName(), append(lines, source.Signature(call.Symbol)...)
	}
	g.add(source, about, extractors.Merge(lines), min(g.left, callerBody))
}

// addImports adds all of the file's imports, or if they are many, as many as fit.
func (g *gatherer) addImports() {
	source, about := g.Focus.Source, slice.Slice{Reason: "imports", Detail: slice.Imports}
	floor := g.left - g.share(12)
	if preamble := source.Preamble(); !g.add(source, about, preamble, g.left-floor) {
		for line := range each(preamble) {
			if !g.add(source, about, []extractors.Lines{{First: line, Last: line}}, g.left-floor) {
				return
			}
		}
	}
}

// addOutline adds the headers of a file's declarations, those nearest to around first.
func (p *plan) addOutline(source *index.Source, around extractors.Lines, reason string, limit int) {
	var symbols []*extractors.Symbol
	for symbol := range source.All() {
		if symbol.Kind != extractors.Variable || symbol.Parent == nil && !symbol.Required() {
			symbols = append(symbols, symbol)
		}
	}
	middle := source.SpanOf(around).Start
	distance := func(symbol *extractors.Symbol) int {
		if symbol.Kind == extractors.Variable {
			return len(source.Text) + symbol.Start
		}
		return max(symbol.Start-middle, middle-symbol.Start)
	}
	slices.SortStableFunc(symbols, func(a, b *extractors.Symbol) int { return distance(a) - distance(b) })
	floor := p.left - limit
	for _, symbol := range symbols {
		lines := source.Signature(symbol)
		if p.sheet(source).price(lines, 0) > 0 && !p.add(source, slice.Slice{Reason: reason, Detail: slice.Outline}, lines, p.left-floor) {
			return
		}
	}
}
