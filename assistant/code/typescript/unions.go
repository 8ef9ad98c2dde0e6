package typescript

import "slices"

// maxAlternatives bounds the unions that multiply, as those in an intersection do.
const maxAlternatives = 500

// union makes A | B, without the literals that a primitive type in it covers.
func (c *Checker) union(members ...*Type) *Type {
	if len(members) == 1 {
		return members[0]
	}
	var parts []*Type
	for _, member := range members {
		parts = append(parts, member.alternatives()...)
	}
	for _, absorbing := range []*Type{opaqueType, anyType, unknownType} {
		if slices.Contains(parts, absorbing) {
			return absorbing
		}
	}
	slices.SortFunc(parts, func(a, b *Type) int { return a.id - b.id })
	parts = slices.Compact(parts)
	has := func(t *Type) bool {
		_, found := slices.BinarySearchFunc(parts, t.id, func(part *Type, id int) int { return part.id - id })
		return found
	}
	var kept []*Type
	for _, part := range parts {
		if part.kind != literalKind || !has(part.base) && (!part.fresh || !has(part.origin)) {
			kept = append(kept, part)
		}
	}
	switch len(kept) {
	case 0:
		return neverType
	case 1:
		return kept[0]
	}
	return c.intern(Type{kind: unionKind, parts: kept})
}

// reducedUnion is the type of a choice among values. It leaves out each object type that is a subtype of another.
func (c *Checker) reducedUnion(members ...*Type) *Type {
	const maxCompared = 24
	all := c.union(members...)
	if all.kind != unionKind || len(all.parts) > maxCompared {
		return all
	}
	parts := slices.Clone(all.parts)
	for i := len(parts) - 1; i >= 0; i-- {
		part := parts[i]
		if !part.isPrimitive() && slices.ContainsFunc(parts, func(other *Type) bool { return other != part && c.isSubtype(part, other) }) {
			parts = slices.Delete(parts, i, i+1)
		}
	}
	return c.union(parts...)
}

// mapType applies change to each member of a union.
func (c *Checker) mapType(t *Type, change func(*Type) *Type) *Type {
	if t.kind == neverKind {
		return t
	} else if t.kind != unionKind {
		return change(t)
	}
	if parts := mapped(t.parts, change); !slices.Equal(parts, t.parts) {
		return c.union(parts...)
	}
	return t
}

func (c *Checker) filter(t *Type, keep func(*Type) bool) *Type {
	return c.mapType(t, func(each *Type) *Type {
		if keep(each) {
			return each
		}
		return neverType
	})
}

func (c *Checker) nonNullish(t *Type) *Type {
	return c.filter(t, func(each *Type) bool { return !each.isNullish() })
}

func (c *Checker) defined(t *Type) *Type {
	return c.filter(t, func(each *Type) bool { return each != undefinedType })
}

func mapped[T, U any](list []T, change func(T) U) []U {
	changed := make([]U, len(list))
	for i, each := range list {
		changed[i] = change(each)
	}
	return changed
}

// intersection makes A & B. It distributes over unions, and keeps the order, which overloads depend on.
func (c *Checker) intersection(members ...*Type) *Type {
	var parts []*Type
	for _, member := range members {
		for _, part := range member.factors() {
			if part = regular(part); part != unknownType && !slices.Contains(parts, part) {
				parts = append(parts, part)
			}
		}
	}
	for _, absorbing := range []*Type{neverType, opaqueType, anyType} {
		if slices.Contains(parts, absorbing) {
			return absorbing
		}
	}
	switch {
	case len(parts) == 0:
		return unknownType
	case len(parts) == 1:
		return parts[0]
	case slices.ContainsFunc(parts, func(t *Type) bool { return t.kind == unionKind }):
		return c.distributed(parts)
	}
	return c.plainIntersection(parts)
}

// factors lists the members of an intersection, or else t alone.
func (t *Type) factors() []*Type {
	if t.kind == intersectionKind {
		return t.parts
	}
	return []*Type{t}
}

func (c *Checker) distributed(parts []*Type) *Type {
	product := unknownType
	for _, part := range parts {
		if !product.every((*Type).isPrimitive) && len(product.alternatives())*len(part.alternatives()) > maxAlternatives {
			return opaqueType
		}
		product = c.mapType(product, func(left *Type) *Type {
			return c.mapType(part, func(right *Type) *Type { return c.intersection(left, right) })
		})
	}
	return product
}

// plainIntersection intersects types of which none is a union.
func (c *Checker) plainIntersection(parts []*Type) *Type {
	var primitive *Type
	for _, part := range parts {
		switch {
		case !part.isPrimitive():
		case primitive == nil || c.isAssignable(part, primitive):
			primitive = part
		case !c.isAssignable(primitive, part):
			return neverType
		}
	}
	if primitive != nil && (slices.Contains(parts, objectType) || primitive.isNullish() && slices.ContainsFunc(parts, (*Type).isObject)) {
		return neverType
	}
	isConcrete := slices.ContainsFunc(parts, func(t *Type) bool { return t != emptyType && !t.isDeferred() })
	parts = slices.DeleteFunc(parts, func(t *Type) bool { return t.isPrimitive() && t != primitive || t == emptyType && isConcrete })
	if len(parts) == 1 {
		return parts[0]
	}
	return c.intern(Type{kind: intersectionKind, parts: parts})
}

// withoutImpossible drops the intersections whose tags disagree, as in { kind: "a" } & { kind: "b" }.
func (c *Checker) withoutImpossible(t *Type) *Type {
	if t.kind != unionKind {
		return t
	}
	return c.filter(t, func(each *Type) bool {
		return each.kind != intersectionKind || !slices.ContainsFunc(c.shapeOf(each).properties, func(p *property) bool {
			isTag := func(part *property) bool {
				return len(part.declarations) > 0 && part.declarations[0].Get("type") != nil && c.typeOf(part).some((*Type).isUnit)
			}
			return len(p.joined) > 1 && !p.optional && slices.ContainsFunc(p.joined, isTag) && c.typeOf(p) == neverType
		})
	})
}
