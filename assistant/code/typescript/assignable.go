package typescript

import "slices"

// This file compares types. Where it cannot tell, it takes them to fit.

// rules says how strictly types are compared.
type rules uint8

const (
	// subtyping does not let any stand for a narrower type, nor a missing property for an optional one.
	subtyping rules = 1 << iota
	// permissive lets a type parameter stand for anything.
	permissive
	// tentative does not look into a function literal, whose types may depend on the outcome.
	tentative
)

type relation struct {
	source, target *Type
	rules          rules
}

// comparison is the state of the comparison under way.
type comparison struct {
	rules   rules
	nesting int
}

func (c *Checker) compare(source, target *Type, how rules) bool {
	outer := c.comparison
	c.comparison = comparison{rules: how}
	defer func() { c.comparison = outer }()
	return c.fits(source, target)
}

func (c *Checker) isAssignable(source, target *Type) bool { return c.compare(source, target, 0) }

func (c *Checker) isSubtype(source, target *Type) bool { return c.compare(source, target, subtyping) }

// mayBeAssignable reports whether some instantiation of source may be assignable to one of target.
func (c *Checker) mayBeAssignable(source, target *Type) bool {
	return c.compare(source, target, permissive)
}

// overlap reports whether a value may be of both types, as a comparison with === requires.
func (c *Checker) overlap(a, b *Type) bool {
	return a.some(func(left *Type) bool {
		return b.some(func(right *Type) bool { return c.mayBeAssignable(left, right) || c.mayBeAssignable(right, left) })
	})
}

func (c *Checker) fits(source, target *Type) bool {
	source, target = regular(c.expand(source)), regular(c.expand(target))
	switch {
	case source == target || target.isAny() || target == unknownType || source == neverType:
		return true
	case source.isAny() || source.kind == foreignKind && source.text == "":
		return target != neverType && c.rules&subtyping == 0
	case c.rules&permissive != 0 && (source.isDeferred() || target.isDeferred()):
		return true
	case source.isPrimitive() && target.isPrimitive():
		return primitiveFits(source, target)
	}
	key := relation{source, target, c.rules}
	if result, seen := c.relations[key]; seen {
		return result
	}
	if !c.enter() {
		return true
	}
	defer c.leave()
	c.relations[key] = true // for a type that refers to itself
	c.relations[key] = c.compositeFits(source, target)
	return c.relations[key]
}

func primitiveFits(source, target *Type) bool {
	switch {
	case source.kind == templateKind:
		return target == stringType || target.kind == templateKind
	case source.kind != literalKind:
		return source == undefinedType && target == voidType || source == numberType && target.symbol != nil && target.base == numberType
	case target.kind == templateKind:
		return source.base == stringType && matchTemplate(source.text, target) != nil
	}
	return source.base == target || source.symbol != nil && target.symbol == nil && source.base == target.base && source.text == target.text
}

func (c *Checker) compositeFits(source, target *Type) bool {
	fitsTarget := func(part *Type) bool { return c.fits(part, target) }
	takesSource := func(part *Type) bool { return c.fits(source, part) }
	switch {
	case source.kind == unionKind:
		return source.every(fitsTarget)
	case target.kind == intersectionKind:
		return !slices.ContainsFunc(target.parts, func(part *Type) bool { return !takesSource(part) && !c.failsOnlyAsWeak(source, part) })
	case target.kind == unionKind && target.some(takesSource):
		return true
	case source.kind == intersectionKind && slices.ContainsFunc(source.parts, func(part *Type) bool { return !part.isObject() || target.isDeferred() }) &&
		slices.ContainsFunc(source.parts, fitsTarget):
		return true
	case source.kind == parameterKind:
		return c.fits(c.declaredConstraint(source), target)
	case source.isDeferred():
		return c.fits(c.baseConstraint(source), target) || target.isDeferred() && target.kind == source.kind && target.node == source.node
	case target.kind == keyofKind:
		keys := c.lowerBound(target)
		return keys != target && c.fits(source, keys)
	case target.kind == unionKind:
		return c.fitsByTags(source, target)
	case source.isNullish() || source == unknownType:
		return false
	case target == objectType:
		return !slices.ContainsFunc(source.factors(), (*Type).isPrimitive)
	case !target.isObject():
		return false
	}
	return c.objectFits(source, target)
}

// fitsByTags reports whether an object whose tag is a union, as in { kind: "a" | "b" }, may be split among a union's types.
func (c *Checker) fitsByTags(source, target *Type) bool {
	if !source.isObject() {
		return false
	}
	return slices.ContainsFunc(c.shapeOf(source).properties, func(p *property) bool {
		shared := c.propertyOf(c.filter(target, func(t *Type) bool { return !t.isPrimitive() }), p.name)
		return shared != nil && len(shared.joined) > 1 && c.typeOf(shared).every((*Type).isUnit) &&
			c.typeOf(p).kind == unionKind && c.fits(c.typeOf(p), c.typeOf(shared))
	})
}

func (c *Checker) objectFits(source, target *Type) bool {
	const maxNesting = 4
	switch {
	case target == emptyType:
		return c.rules&subtyping == 0 || !source.node.Is("object")
	case c.rules&subtyping != 0 && target.node.Is("object") && len(target.node.Children) == 0:
		return source.node.Is("object") && len(source.node.Children) == 0
	case target.kind == foreignKind:
		return c.fitsForeign(source, target)
	case c.isBuiltin(target, "Function"):
		members := c.shapeOf(c.apparent(source))
		return len(members.calls)+len(members.constructs) > 0 || c.derivesFrom(source, target.symbol)
	case c.isList(source) && c.isList(target):
		return c.listFits(c.itemsOf(source), c.itemsOf(target))
	case target.kind == tupleKind:
		return source.kind == intersectionKind && slices.ContainsFunc(source.parts, func(part *Type) bool { return c.fits(part, target) })
	case areSiblings(source, target) && c.argumentsFit(source, target):
		return true
	case source.kind == instanceKind && source.symbol == target.symbol && source.symbol.declarations[0].Tree == builtins():
		return false
	case c.nesting >= maxNesting:
		return true
	}
	c.nesting++
	defer func() { c.nesting-- }()
	return c.membersFit(source, target) && !c.isWeakMismatch(source, target)
}

func (c *Checker) fitsForeign(source, target *Type) bool {
	if c.rules&subtyping != 0 {
		return source.text == target.text
	}
	return source.kind == foreignKind || !source.isPrimitive() && c.shapeOf(source).rest != noMembers && !c.isList(source) ||
		c.rules&tentative != 0 && (source.node != nil || source.isPrimitive())
}

// areSiblings reports whether two types are instantiations of one.
func areSiblings(a, b *Type) bool {
	if a.kind != b.kind || len(a.parts) == 0 || len(b.parts) == 0 {
		return false
	}
	return a.kind == instanceKind && a.symbol == b.symbol || a.kind == foreignKind && a.text == b.text ||
		a.is(anonymousKind, mappedKind, conditionalKind) && a.node == b.node && (a.kind != anonymousKind || originOf(a) == originOf(b))
}

func originOf(t *Type) *Type {
	if t.origin != nil {
		return t.origin
	}
	return t
}

func (c *Checker) argumentsFit(source, target *Type) bool {
	for i := range min(len(source.parts), len(target.parts)) {
		if !c.fits(source.parts[i], target.parts[i]) {
			return false
		}
	}
	return true
}

func (c *Checker) listFits(source, target tupleBuilder) bool {
	if source.minLength() < target.minLength() || !target.isOpen() && (source.isOpen() || len(source.parts) > len(target.parts)) {
		return false
	}
	for i, part := range source.parts {
		if source.items[i] == spread {
			part = c.iterated(part)
		}
		if wanted := c.itemAt(target, i, len(source.parts)); wanted != nil && !c.fits(part, c.orUndefined(wanted, target, i)) {
			return false
		}
	}
	return true
}

// orUndefined adds undefined to the type of an item if that is optional.
func (c *Checker) orUndefined(t *Type, list tupleBuilder, i int) *Type {
	if i < list.fixed() && list.items[i] == optional {
		return c.union(t, undefinedType)
	}
	return t
}

func (c *Checker) membersFit(source, target *Type) bool {
	has, wants := c.shapeOf(c.apparent(source)), c.shapeOf(target)
	var pairs [][2]*property
	for _, wanted := range wants.properties {
		switch p := c.propertyOf(source, wanted.name); {
		case p == nil && wanted.optional && (c.rules&subtyping == 0 || source.node.Is("object")):
		case p == nil && has.rest == unknownMembers && c.rules&subtyping == 0:
		case p == nil || p.optional && !wanted.optional || (p.isHidden() || wanted.isHidden()) && !c.derivesFrom(source, target.symbol):
			return false
		default:
			pairs = append(pairs, [2]*property{p, wanted})
		}
	}
	if c.hasExcess(source, target) {
		return false
	}
	for _, pair := range pairs {
		if !c.fits(c.typeOf(pair[0]), c.readType(pair[1])) {
			return false
		}
	}
	return c.signaturesFit(source, has.calls, wants.calls) && c.signaturesFit(source, has.constructs, wants.constructs) &&
		!slices.ContainsFunc(wants.indexes, func(index indexSignature) bool { return !c.indexFits(source, index) })
}

// hasExcess reports whether an object literal has a key that keeps it from being a subtype.
func (c *Checker) hasExcess(source, target *Type) bool {
	wants := c.shapeOf(target)
	return c.rules&subtyping != 0 && source.node.Is("object") && len(wants.indexes) == 0 &&
		slices.ContainsFunc(c.shapeOf(source).properties, func(p *property) bool { return wants.byName[p.name] == nil })
}

// isWeakMismatch reports whether all of target's properties are optional, and source has only others.
func (c *Checker) isWeakMismatch(source, target *Type) bool {
	has, wants := c.shapeOf(c.apparent(source)), c.shapeOf(target)
	return len(wants.properties) > 0 && len(wants.calls)+len(wants.constructs)+len(wants.indexes) == 0 && wants.rest == noMembers &&
		len(has.properties)+len(has.calls) > 0 && has.rest != unknownMembers &&
		!slices.ContainsFunc(wants.properties, func(p *property) bool { return !p.optional || has.byName[p.name] != nil })
}

// failsOnlyAsWeak excuses a part of an intersection, whose other parts may have the properties.
func (c *Checker) failsOnlyAsWeak(source, part *Type) bool {
	return part.isObject() && !source.isNullish() && c.isWeakMismatch(source, part)
}

func (c *Checker) indexFits(source *Type, wanted indexSignature) bool {
	value := c.force(wanted.value)
	if value.isAny() && wanted.key == stringType {
		return !source.isPrimitive()
	}
	source = c.apparent(source)
	if own := c.indexValue(source, wanted.key); own != nil {
		return c.fits(own, value)
	}
	// Only a type that nothing can add to is known to have no other keys.
	isOpen := func(t *Type) bool { return !t.is(anonymousKind, mappedKind) || len(c.shapeOf(t).calls) > 0 }
	return !slices.ContainsFunc(source.factors(), isOpen) && !slices.ContainsFunc(c.shapeOf(source).properties, func(p *property) bool {
		return c.isAssignable(c.keyType(p.name), wanted.key) && !c.fits(c.typeOf(p), value)
	})
}

func (c *Checker) signaturesFit(source *Type, has, wants []*signature) bool {
	return !slices.ContainsFunc(wants, func(wanted *signature) bool {
		return !slices.ContainsFunc(has, func(own *signature) bool {
			if c.rules&tentative != 0 && isContextSensitive(source.node) {
				return true
			}
			return c.signatureFits(c.erased(own), c.erased(wanted))
		})
	})
}

func (c *Checker) signatureFits(source, target *signature) bool {
	takes, given := c.parametersIn(source), c.parametersIn(target)
	if !given.isOpen() && takes.minLength() > len(given.parts) {
		return false
	}
	for i := range max(len(takes.parts), len(given.parts)) {
		own, other := c.itemAt(takes, i, 0), c.itemAt(given, i, 0)
		if own != nil && other != nil && !own.isAny() && !c.fits(other, own) && !c.fits(own, other) {
			return false
		}
	}
	if resultAnnotation(target.node).Is("type_predicate") {
		own := c.predicateOf(source)
		return own != nil && own.narrowed != nil && c.fits(own.narrowed, c.predicateOf(target).narrowed)
	}
	result := c.resultOf(target)
	return result == voidType || result.isAny() || result == unknownType || c.fits(c.resultOf(source), result)
}

// derivesFrom reports whether t is an instance of a class or an interface, or of one that extends it.
func (c *Checker) derivesFrom(t *Type, ancestor *symbol) bool {
	if !c.enter() {
		return false
	}
	defer c.leave()
	return slices.ContainsFunc(c.baseConstraint(t).factors(), func(part *Type) bool {
		return part.kind == instanceKind &&
			(part.symbol == ancestor || slices.ContainsFunc(c.basesOf(part.symbol), func(base *Type) bool { return c.derivesFrom(base, ancestor) }))
	})
}
