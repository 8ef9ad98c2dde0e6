package gather

import (
	"cmp"
	"slices"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/llm/tokens"
	"aiserve/extractors"
)

// What the rendering adds, in tokens.
const (
	markerCost  = 5
	headingCost = 8
)

// plan is a set of lines for each file, and the slices that asked for them. Lines that two
// slices share are paid for once. Lines that the model has already are paid for too, so the
// same question gives the same plan, and a follow-up sends nothing twice.
type plan struct {
	budget, left int
	sheets       map[*index.Source]*sheet
	items        []*item
	knownNotes   map[string]string // digest by name
}

// sheet is one file's part of the plan.
type sheet struct {
	*index.Source
	taken   map[int]bool
	known   map[int]bool   // the model has these lines, as they are now
	clipped map[int]string // what stands for a line that is too long to send

	outdated map[string]bool // the symbols that are not as the model saw them
	prefixes []uint32        // rolling hashes of its lines, for finding moved text
}

type item struct {
	slice.Slice
	sheet         *sheet
	lines         []extractors.Lines
	heading, text string // of a note
}

func newPlan(budget int) *plan {
	return &plan{budget: budget, left: budget, sheets: map[*index.Source]*sheet{}, knownNotes: map[string]string{}}
}

// share is a percentage of the budget, or what is left if that is less.
func (p *plan) share(percent int) int { return min(p.left, p.budget*percent/100) }

func (p *plan) sheet(source *index.Source) *sheet {
	if p.sheets[source] == nil {
		p.sheets[source] = &sheet{Source: source, taken: map[int]bool{}, known: map[int]bool{}, clipped: map[int]string{}, outdated: map[string]bool{}}
	}
	return p.sheets[source]
}

func (s *sheet) cost(line int) int { return tokens.Estimate(s.text(line)) + 1 }

// price is what lines would add. It stops counting once past limit.
func (s *sheet) price(lines []extractors.Lines, limit int) (price int) {
	for _, run := range lines {
		before := price
		for line := run.First; line <= run.Last && price <= limit; line++ {
			if !s.taken[line] {
				price += s.cost(line)
			}
		}
		if price > before && !s.taken[run.First-1] && !s.taken[run.First] {
			price += markerCost
		}
	}
	if price > 0 && len(s.taken) == 0 {
		price += headingCost + tokens.Estimate(s.Path)
	}
	return price
}

// add takes lines for a slice if they cost at most limit, and reports whether the plan now
// holds them. A second call for the same subject extends its slice.
func (p *plan) add(source *index.Source, about slice.Slice, lines []extractors.Lines, limit int) bool {
	sheet := p.sheet(source)
	price := sheet.price(lines, limit)
	if price > limit {
		return false
	}
	about.Path = source.Path
	i := slices.IndexFunc(p.items, func(old *item) bool { return old.sheet == sheet && sameSubject(old.Slice, about) })
	if i < 0 && price == 0 {
		return true
	} else if i < 0 {
		i, p.items = len(p.items), append(p.items, &item{Slice: about, sheet: sheet})
	}
	for line := range each(lines) {
		sheet.taken[line] = true
	}
	added := p.items[i]
	if rank(about.Detail) > rank(added.Detail) && added.Detail != slice.Excerpt {
		added.Detail = about.Detail
	}
	added.lines = extractors.Merge(append(added.lines, lines...))
	added.Tokens += price
	p.left -= price
	return true
}

func sameSubject(a, b slice.Slice) bool {
	return a.Path == b.Path && a.Symbol == b.Symbol && (a.Symbol != "" || a.Reason == b.Reason)
}

func rank(detail slice.Detail) int {
	return slices.Index([]slice.Detail{slice.Signature, slice.Summary, slice.Interface, slice.Body, slice.Whole}, detail)
}

// show adds a declaration in some detail, if that costs at most limit and fits.
func (p *plan) show(reference resolve.Reference, detail slice.Detail, reason string, limit int) bool {
	about := slice.Slice{Symbol: reference.FullName(), Reason: reason, Guess: reference.Guess, Detail: detail}
	about.Line = reference.Source.LinesOf(reference.Span).First + 1
	return p.add(reference.Source, about, linesAt(reference.Declaration, detail), min(limit, p.left))
}

// showBest adds a declaration in the most detail that costs at most limit.
func (p *plan) showBest(reference resolve.Reference, reason string, limit int) {
	if !p.show(reference, slice.Body, reason, limit) && (len(reference.Members) == 0 || !p.show(reference, slice.Interface, reason, limit)) {
		p.introduce(reference, reason, limit)
	}
}

// introduce adds a declaration's signature, with its comment if that fits.
func (p *plan) introduce(reference resolve.Reference, reason string, limit int) {
	if !p.show(reference, slice.Summary, reason, limit) {
		p.show(reference, slice.Signature, reason, limit)
	}
}

func linesAt(declaration resolve.Declaration, detail slice.Detail) []extractors.Lines {
	source, symbol := declaration.Source, declaration.Symbol
	switch detail {
	case slice.Signature:
		return source.Signature(symbol)
	case slice.Summary:
		return source.Summary(symbol)
	case slice.Interface:
		return source.Interface(symbol)
	case slice.Body:
		return source.Body(symbol)
	default:
		return source.Whole(symbol)
	}
}

// addCut adds the part of whole that is nearest to want and costs about limit. It reports
// whether all of want is in.
func (p *plan) addCut(source *index.Source, about slice.Slice, whole, want extractors.Lines, limit int) bool {
	sheet := p.sheet(source)
	about.Detail, about.Line = slice.Excerpt, cmp.Or(about.Line, want.First+1)
	lines := source.Cut(whole, want, limit-headingCost-4*markerCost-tokens.Estimate(source.Path), func(line int) int {
		if sheet.taken[line] {
			return 0
		}
		return sheet.cost(line)
	})
	p.add(source, about, lines, 2*limit+maxLineBytes)
	return sheet.price([]extractors.Lines{want}, 0) == 0
}

// addNote adds text that is in no file, cut to limit, and reports whether all of it went in.
func (p *plan) addNote(name, reason, heading, text string, limit int) (whole bool) {
	kept := Clip(text, limit-headingCost)
	if kept == "" {
		return false
	}
	if i := slices.IndexFunc(p.items, func(old *item) bool { return old.sheet == nil && old.Path == name }); i >= 0 {
		p.left += p.items[i].Tokens
		p.items = slices.Delete(p.items, i, i+1)
	}
	note := slice.Slice{Path: name, Reason: reason, Detail: slice.Note, Tokens: tokens.Estimate(kept) + headingCost, Digest: digestOf(kept)}
	p.items = append(p.items, &item{Slice: note, heading: heading, text: kept})
	p.left -= note.Tokens
	return kept == text
}

// each yields every line of runs.
func each(runs []extractors.Lines) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for _, run := range runs {
			for line := run.First; line <= run.Last; line++ {
				if !yield(line) {
					return
				}
			}
		}
	}
}
