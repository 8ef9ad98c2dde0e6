package predict

import (
	"cmp"
	"slices"

	"aiserve/assistant/code/resolve"
	"aiserve/extractors"
)

// reach says how near the site is to having a value of some type. A type passes it on to its bases.
type reach struct {
	self     float32 // it is the type that the function belongs to
	inScope  float32 // the signature or the body so far has such a value; more if it is near the cursor
	produced float32 // the sum of the probabilities of the declarations that give one
	consumed float32 // the same for the functions that take one
	named    float32 // the probability that the type itself is used

	beforeDot bool // the value before the cursor's dot has this type
}

const (
	likely        = 0.03 // the probability from which a declaration's types are followed
	maxFollowed   = 48   // declarations in each round
	maxBaseDepth  = 5
	maxUsesOfSite = 60
)

// candidateFor returns the candidate for a declaration, and loads its file. It may return nil.
func (p *predictor) candidateFor(declaration resolve.Declaration) *candidate {
	file := p.load(declaration.Source)
	if i := file.indexOf(declaration.Symbol); i >= 0 && file.usable {
		return &file.candidates[i]
	}
	return nil
}

func (p *predictor) candidatesFor(declarations []resolve.Declaration) (found []*candidate) {
	for _, declaration := range declarations {
		if c := p.candidateFor(declaration); c != nil && !slices.Contains(found, c) {
			found = append(found, c)
		}
	}
	return found
}

// markScope marks what the site has used so far, and the types of the values that this has given it.
func (p *predictor) markScope() {
	if p.Function != nil {
		function := resolve.Declaration{Source: p.Source, Symbol: p.Function}
		for _, c := range p.candidatesFor(p.resolver.Holders(function)) {
			c.own.self = 1
		}
		for _, c := range p.candidatesFor(p.resolver.Parameters(function)) {
			c.own.inScope, c.parameter = 1, true
		}
	}
	uses := p.resolver.Uses(p.Source, p.Source.Trim(p.Span))
	for _, use := range uses[max(0, len(uses)-maxUsesOfSite):] {
		types := []resolve.Declaration{use.Declaration}
		if use.Kind != extractors.Type {
			types = p.resolver.Results(use.Declaration)
		}
		name := hashOf(use.Name)
		nearness := max(p.query.written[name], p.query.written[name.asMember()], 0.5)
		for _, c := range p.candidatesFor(types) {
			c.own.inScope = max(c.own.inScope, nearness)
		}
		if c := p.candidateFor(use.Declaration); c != nil {
			c.used = true
		}
	}
}

func (p *predictor) markImports(imports []resolve.Import) {
	for _, each := range imports {
		for _, c := range p.candidatesFor(each.Declarations) {
			c.imported, c.alias = true, hashOf(each.Name)
			c.unusedImport = p.query.unused[c.alias] > 0
			c.file.imported++
		}
	}
}

// markUsesOf resolves the passages that are most like the site, which tells namesakes apart.
func (p *predictor) markUsesOf(similar []match) {
	const longest = 4 << 10
	ownBytes := longest // the site's file has just changed, so each of its passages has to be parsed again
	for i, share := range shares(similar) {
		m := similar[i]
		size := m.End - m.Start
		if m.function == nil || size > longest || m.file.own && size > ownBytes {
			continue
		}
		if m.file.own {
			ownBytes -= size
		}
		for _, use := range p.resolver.UsesElsewhere(m.file.Source, m.function.Span) {
			if c := p.candidateFor(use.Declaration); c != nil {
				c.usedBySimilar += share
			}
		}
	}
}

// propagate passes the last round's probabilities along results, parameters, bases and membership.
func (p *predictor) propagate() {
	followed := keep(p.candidates, func(c *candidate) bool { return c.probability >= likely && c.Kind != extractors.Type && !c.followed })
	slices.SortStableFunc(followed, func(a, b *candidate) int { return cmp.Compare(b.probability, a.probability) })
	for _, c := range first(followed, maxFollowed) {
		c.followed = true
		c.results, c.parameters = p.candidatesFor(p.resolver.Results(c.Declaration)), p.candidatesFor(p.resolver.Parameters(c.Declaration))
	}
	for _, c := range p.candidates {
		c.reach, c.own.produced, c.own.consumed, c.own.named, c.memberMass, c.memberCount, c.file.mass = reach{}, 0, 0, c.probability, 0, 0, 0
	}
	for _, c := range p.candidates {
		for _, result := range c.results {
			result.own.produced += c.probability
		}
		for _, parameter := range c.parameters {
			parameter.own.consumed += c.probability
		}
	}
	for _, c := range p.candidates {
		if c.Kind == extractors.Type && c.own.strength() >= likely {
			p.inherit(c, c.own, maxBaseDepth)
		} else {
			c.reach.include(c.own)
		}
	}
	p.sumMasses()
}

// inherit gives a type and its bases a reach. It loads the other files that add members to them.
func (p *predictor) inherit(t *candidate, from reach, depth int) {
	t.reach.include(from)
	if !t.followed {
		t.followed, t.bases = true, p.candidatesFor(p.resolver.Bases(t.Declaration))
	}
	if !t.extended && from.strength()-from.named/2 >= 0.3 {
		t.extended = true
		p.loadSome(keep(p.resolver.Extending(t.Declaration), p.worthLoading), extensionQuota)
	}
	for _, base := range t.bases {
		if depth > 0 && base != t {
			p.inherit(base, from, depth-1)
		}
	}
}

func (r *reach) include(other reach) {
	r.self, r.inScope, r.beforeDot = max(r.self, other.self), max(r.inScope, other.inScope), r.beforeDot || other.beforeDot
	r.produced, r.consumed, r.named = r.produced+other.produced, r.consumed+other.consumed, r.named+other.named
}

func (r reach) strength() float32 { return r.self + r.inScope + r.produced + r.named }

// sumMasses adds up the probabilities in each type and file, and the reach of the types that share a member's name.
func (p *predictor) sumMasses() {
	namesakes, wanted := make(map[key]namesakeTotals, len(p.candidates)), terms{}
	for _, c := range p.candidates {
		p.findHolder(c)
		if c.holder != nil {
			c.holder.memberMass += c.probability
			c.holder.memberCount++
		}
		c.file.mass += c.probability
		if c.reach.consumed > 0 {
			wanted[c.name] += c.reach.consumed
		}
		totals := namesakes[c.name]
		namesakes[c.name] = namesakeTotals{totals.count + 1, totals.strength + c.holderReach().strength()}
	}
	for _, c := range p.candidates {
		c.namesakes, c.resultWanted = namesakes[c.name], wanted[c.result]
	}
}

// findHolder links a member that is declared outside its type: to a type in the same file, else in the
// same folder, else anywhere in reach.
func (p *predictor) findHolder(member *candidate) {
	if member.holder != nil || member.Owner == "" {
		return
	}
	for _, t := range p.types[member.Owner] {
		switch {
		case t.file == member.file:
			member.holder = t
			return
		case t.file.folder == member.file.folder, member.holder == nil && t.file.Language.Traits.ExtensionReach == extractors.Workspace:
			member.holder = t
		}
	}
}
