package typescript

import "slices"

// This file infers T from a value of a type such as Partial<T>.

// inferToMapped matches a source against a mapping over a type parameter. It reports false if the keys are of another kind.
func (c *Checker) inferToMapped(in *inference, source, target *Type) (matched bool) {
	for _, keys := range c.partOf(target, mappedClause(target).Get("type")).alternatives() {
		for _, keys := range keys.factors() {
			switch {
			case keys.kind == keyofKind && slices.Contains(in.parameters, keys.parts[0]):
				in.weakened(throughMapping, func() { c.infer(in, c.unmapped(source, target, keys.parts[0]), keys.parts[0]) })
				matched = true
			case slices.Contains(in.parameters, keys):
				in.weakened(throughMapping, func() { c.infer(in, c.keyof(source), keys) })
				if constraint := c.declaredConstraint(keys); constraint.kind == keyofKind && slices.Contains(in.parameters, constraint.parts[0]) {
					in.weakened(throughMapping, func() { c.infer(in, c.unmapped(source, target, constraint.parts[0]), constraint.parts[0]) })
				} else {
					c.infer(in, c.valuesOf(c.apparent(source), stringType), c.mappedValue(target, keys))
				}
				matched = true
			}
		}
	}
	return matched
}

// unmapped finds the type that a mapping over keyof parameter would turn into source.
func (c *Checker) unmapped(source, mapping, parameter *Type) *Type {
	key := c.typeParameter(mappedClause(mapping))
	sought, pattern := c.indexed(parameter, key), c.mappedValue(mapping, key)
	reverse := func(value *Type) *Type {
		in := &inference{parameters: []*Type{sought}, exact: true}
		c.infer(in, value, pattern)
		if t := c.chooseCandidate(in, sought, in.candidates[sought]); t != nil {
			return c.widen(t)
		}
		return unknownType
	}
	switch {
	case source.kind == tupleKind:
		return c.tuple(mapped(source.parts, reverse), source.items)
	case c.isArray(source):
		return c.array(reverse(source.parts[0]))
	case sought == pattern || source.isPrimitive():
		return source
	}
	return c.distinct(Type{kind: anonymousKind, node: source.node, members: func() *shape {
		result := &shape{}
		for _, p := range c.shapeOf(c.apparent(source)).properties {
			result.add(c.changed(p, reverse))
		}
		return result
	}})
}
