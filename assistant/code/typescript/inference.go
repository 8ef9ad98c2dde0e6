package typescript

import "slices"

// This file matches a type against a generic one, and collects candidates for the type parameters.

// inference is the search for the values of some type parameters.
type inference struct {
	parameters []*Type
	outer      mapper // for the type parameters around them
	candidates map[*Type][]candidate
	fixed      map[*Type]*Type // those that a callback has been given, which can no longer change

	exact    bool     // it is for "infer", which widens nothing and unites its candidates
	patient  bool     // function literals wait until the other arguments have been matched
	waiting  []func() // the matches of those literals
	keepsTop func(parameter *Type) bool

	strength      strength // of the candidates that are found now
	contravariant bool
	nesting       int
	visited       map[[2]*Type]bool
}

type candidate struct {
	*Type
	strength      strength
	contravariant bool
}

// strength ranks candidates. Only the strongest count.
type strength uint8

const (
	direct strength = iota
	leftOver
	throughMapping
	fromResult // what the code around a call expects of it
)

func (in *inference) weakened(to strength, match func()) {
	before := in.strength
	in.strength = max(before, to)
	match()
	in.strength = before
}

func (c *Checker) infer(in *inference, source, target *Type) {
	if !target.generic || !c.enter() {
		return
	}
	defer c.leave()
	source = c.expand(source)
	if slices.Contains(in.parameters, target) {
		if in.candidates == nil {
			in.candidates = map[*Type][]candidate{}
		}
		if in.strength != fromResult || source != unknownType {
			in.candidates[target] = append(in.candidates[target], candidate{source, in.strength, in.contravariant})
		}
		return
	}
	switch target = c.expand(target); {
	case target.kind == unionKind:
		c.inferToUnion(in, source, target)
	case target.kind == intersectionKind:
		c.inferToIntersection(in, source, target)
	case areSiblings(source, target) && !isFunctionLiteral(source.node), source.kind == target.kind && source.is(keyofKind, indexedKind):
		c.inferPairwise(in, source.parts, target.parts)
	case target.kind == conditionalKind:
		if !in.contravariant && in.enterPair(source, target) {
			c.inferToEach(in, source, c.branches(target))
			in.nesting--
		}
	case target.kind == templateKind && source.kind == literalKind:
		c.inferPairwise(in, mapped(matchTemplate(source.text, target), c.keyType), target.parts)
	case source.kind == unionKind:
		for _, part := range source.parts {
			c.infer(in, part, target)
		}
	case source.isAny():
		c.inferFromAny(in, source, target)
	case target.isObject() && in.enterPair(source, target):
		c.inferToObject(in, source, target)
		in.nesting--
	}
}

// enterPair reports whether a pair is new, and not too deep in a type that grows without end.
func (in *inference) enterPair(source, target *Type) bool {
	const maxNesting = 8
	pair := [2]*Type{source, target}
	if in.contravariant {
		pair = [2]*Type{target, source}
	}
	if in.nesting >= maxNesting || in.visited[pair] {
		return false
	}
	if in.visited == nil {
		in.visited = map[[2]*Type]bool{}
	}
	in.visited[pair] = true
	in.nesting++
	return true
}

func (c *Checker) inferPairwise(in *inference, sources, targets []*Type) {
	for i := range min(len(sources), len(targets)) {
		c.infer(in, sources[i], targets[i])
	}
}

// inferFromAny keeps what comes from an opaque type opaque. An any says nothing about the types inside it.
func (c *Checker) inferFromAny(in *inference, source, target *Type) {
	if source == opaqueType && in.strength != fromResult {
		in.weakened(throughMapping, func() {
			for _, part := range target.parts {
				c.infer(in, source, part)
			}
		})
	}
}

func (c *Checker) inferToUnion(in *inference, source, target *Type) {
	sources, targets := slices.Clone(source.alternatives()), slices.Clone(target.parts)
	matchOff := func(matches func(s, t *Type) bool) {
		var matched []*Type
		sources = slices.DeleteFunc(sources, func(s *Type) bool {
			before := len(matched)
			for _, t := range targets {
				if matches(s, t) {
					c.infer(in, s, t)
					matched = append(matched, t)
				}
			}
			return len(matched) > before
		})
		targets = slices.DeleteFunc(targets, func(t *Type) bool { return slices.Contains(matched, t) })
	}
	matchOff(func(s, t *Type) bool { return regular(s) == t || s.kind == literalKind && s.base == t })
	matchOff(areSiblings)
	if len(sources) > 0 {
		c.inferToEach(in, c.union(sources...), targets)
	} else {
		in.weakened(throughMapping, func() { c.inferToEach(in, source, targets) })
	}
}

// inferToEach matches a source against alternatives. A bare type parameter among them takes what the others leave.
func (c *Checker) inferToEach(in *inference, source *Type, targets []*Type) {
	var bare, unmatched []*Type
	for _, target := range targets {
		if slices.Contains(in.parameters, target) {
			bare = append(bare, target)
		}
	}
	for _, each := range source.alternatives() {
		before := in.progress()
		for _, target := range targets {
			if !slices.Contains(bare, target) {
				c.infer(in, each, target)
			}
		}
		if in.progress() == before || each.isAny() {
			unmatched = append(unmatched, each)
		}
	}
	for _, target := range bare {
		if len(bare) == 1 && len(unmatched) > 0 {
			c.infer(in, c.union(unmatched...), target)
		} else {
			in.weakened(leftOver, func() { c.infer(in, source, target) })
		}
	}
}

// progress grows with each match that is as strong as the current one.
func (in *inference) progress() int {
	count := len(in.waiting)
	for _, candidates := range in.candidates {
		for _, each := range candidates {
			if each.strength <= in.strength {
				count++
			}
		}
	}
	return count
}

func (c *Checker) inferToIntersection(in *inference, source, target *Type) {
	isBare := func(part *Type) bool { return slices.Contains(in.parameters, part) }
	if first := slices.IndexFunc(target.parts, isBare); first >= 0 && slices.ContainsFunc(target.parts[first+1:], isBare) && in.strength == fromResult {
		return // Nothing shows which of them is to have what.
	}
	others := slices.DeleteFunc(slices.Clone(source.factors()), func(part *Type) bool { return slices.Contains(target.parts, part) && !part.generic })
	if len(others) > 0 && len(others) < len(source.factors()) {
		source = c.intersection(others...)
	}
	for _, part := range target.parts {
		c.infer(in, source, part)
	}
}

func (c *Checker) inferToObject(in *inference, source, target *Type) {
	if target.kind == mappedKind && c.isGeneric(target) && c.inferToMapped(in, source, target) {
		return
	}
	if source.isDeferred() && target.kind == tupleKind && len(target.parts) == 1 && target.items[0] == spread {
		c.infer(in, source, target.parts[0])
		return
	}
	source = c.apparent(source)
	switch {
	case source.kind == unionKind || areSiblings(source, target) && source.kind == instanceKind:
		c.infer(in, source, target)
		return
	case source.fresh && source.kind == tupleKind && target.kind != tupleKind:
		source = c.array(c.reducedUnion(c.anyItem(c.itemsOf(source))))
		if areSiblings(source, target) {
			c.inferPairwise(in, source.parts, target.parts)
			return
		}
	}
	if c.isList(source) && c.isList(target) {
		c.inferItems(in, c.itemsOf(source), c.itemsOf(target))
		return
	}
	has, wants := c.shapeOf(source), c.shapeOf(target)
	if c.areUnrelated(has, wants) {
		return
	}
	// A literal's members are matched in their order, since a callback may use what those before it show.
	for _, p := range has.properties {
		if wanted := wants.byName[p.name]; wanted != nil && c.typeOf(wanted).generic {
			c.infer(in, c.typeOf(p), c.readType(wanted))
		}
	}
	c.inferSignatures(in, source, has.calls, wants.calls)
	c.inferSignatures(in, source, has.constructs, wants.constructs)
	for _, index := range wants.indexes {
		if value := c.force(index.value); value.generic {
			c.infer(in, c.valuesOf(source, index.key), value)
		}
	}
}

// areUnrelated reports whether a type lacks what another requires, or has another tag.
func (c *Checker) areUnrelated(has, wants *shape) bool {
	lacks := func(a, b *shape) bool {
		return slices.ContainsFunc(b.properties, func(p *property) bool { return !p.optional && a.byName[p.name] == nil })
	}
	return lacks(has, wants) && (len(has.calls) == 0 || len(wants.calls) == 0) && lacks(wants, has) ||
		slices.ContainsFunc(wants.properties, func(p *property) bool {
			own := has.byName[p.name]
			return own != nil && len(p.declarations) > 0 && p.declarations[0].Get("type").At(0).Is("literal_type") &&
				c.typeOf(own).isUnit() && !c.overlap(c.typeOf(own), c.readType(p))
		})
}

// valuesOf is the type of an object's values under keys of one type.
func (c *Checker) valuesOf(object, key *Type) *Type {
	if value := c.indexValue(object, key); value != nil {
		return value
	}
	if key != stringType || object.kind == instanceKind {
		return neverType
	}
	return c.union(mapped(c.shapeOf(object).properties, c.typeOf)...)
}

func (c *Checker) inferItems(in *inference, source, target tupleBuilder) {
	start := min(source.fixed(), target.fixed())
	c.inferPairwise(in, source.parts[:start], target.parts[:start])
	for i := start; i < target.fixed(); i++ {
		if item := c.itemAt(source, i, 0); item != nil {
			c.infer(in, item, target.parts[i])
		}
	}
	if !target.isOpen() {
		return
	}
	end := min(target.trailing(), len(source.parts)-start)
	c.inferPairwise(in, source.parts[len(source.parts)-end:], target.parts[len(target.parts)-end:])
	middle := target.fixed()
	if target.items[middle] == spread {
		c.infer(in, c.slice(source, start, end), target.parts[middle])
		return
	}
	for i := start; i < len(source.parts)-end; i++ {
		c.infer(in, c.anyItem(tupleBuilder{source.parts[i : i+1], source.items[i : i+1]}), target.parts[middle])
	}
}
