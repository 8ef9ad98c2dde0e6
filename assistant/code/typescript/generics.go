package typescript

import "slices"

// mapper gives the type that stands for a type parameter, or else the parameter itself. Nil changes nothing.
type mapper func(*Type) *Type

func substitute(parameters, arguments []*Type) mapper {
	if len(parameters) == 0 {
		return nil
	}
	return func(t *Type) *Type {
		if i := slices.Index(parameters, t); i >= 0 && i < len(arguments) {
			return arguments[i]
		}
		return t
	}
}

// with overrides what m gives for one parameter.
func (m mapper) with(parameter, argument *Type) mapper {
	return func(t *Type) *Type {
		if t == parameter {
			return argument
		} else if m == nil {
			return t
		}
		return m(t)
	}
}

// compose applies first, and then second to the result.
func (c *Checker) compose(first, second mapper) mapper {
	if first == nil {
		return second
	} else if second == nil {
		return first
	}
	return func(t *Type) *Type { return c.instantiate(first(t), second) }
}

// arguments maps the type parameters around t's node to what they are in t.
func (t *Type) arguments() mapper { return substitute(t.scope, t.parts) }

// instantiate replaces the type parameters in t, and evaluates what can then be evaluated.
func (c *Checker) instantiate(t *Type, m mapper) *Type {
	if !t.generic || m == nil {
		return t
	} else if t.kind == parameterKind {
		return m(t)
	}
	if !c.enter() {
		return opaqueType
	}
	defer c.leave()
	parts := mapped(t.parts, func(part *Type) *Type { return c.instantiate(part, m) })
	if slices.Equal(parts, t.parts) {
		return t
	}
	switch t.kind {
	case unionKind:
		return c.union(parts...)
	case intersectionKind:
		return c.intersection(parts...)
	case tupleKind:
		return c.tuple(parts, t.items)
	case templateKind:
		return c.template(parts)
	case keyofKind:
		return c.keyof(parts[0])
	case indexedKind:
		return c.indexed(parts[0], parts[1])
	case caseKind:
		return c.intrinsic(t.text, parts[0])
	case conditionalKind:
		return c.conditional(c.withArguments(t, parts))
	case mappedKind:
		return c.mappedType(c.withArguments(t, parts))
	case anonymousKind:
		origin := t
		if t.origin != nil {
			origin = t.origin
		}
		return c.intern(Type{kind: anonymousKind, node: t.node, scope: t.scope, parts: parts, origin: origin, fresh: t.fresh})
	}
	return c.intern(Type{kind: t.kind, symbol: t.symbol, text: t.text, parts: parts})
}

// withArguments gives a mapped or a conditional type other arguments, and does not evaluate it.
func (c *Checker) withArguments(t *Type, arguments []*Type) *Type {
	return c.intern(Type{kind: t.kind, node: t.node, scope: t.scope, parts: arguments})
}

// withArgument is withArguments for one parameter.
func (c *Checker) withArgument(t, parameter, argument *Type) *Type {
	return c.withArguments(t, mapped(t.scope, t.arguments().with(parameter, argument)))
}

// partOf evaluates a node inside a mapped or a conditional type.
func (c *Checker) partOf(t *Type, n *node) *Type { return c.instantiate(c.typeFrom(n), t.arguments()) }

// isGeneric reports whether t's members or keys depend on a type parameter.
func (c *Checker) isGeneric(t *Type) bool {
	switch {
	case !t.generic:
		return false
	case t.is(unionKind, intersectionKind, templateKind):
		return slices.ContainsFunc(t.parts, c.isGeneric)
	case t.kind == mappedKind:
		return c.isGeneric(c.partOf(t, mappedClause(t).Get("type")))
	case t.kind == tupleKind:
		return slices.Contains(t.items, spread)
	}
	return t.isDeferred()
}

// declaredConstraint gives what a type parameter extends, or unknown.
func (c *Checker) declaredConstraint(parameter *Type) *Type {
	switch n := parameter.node; {
	case n.Is("mapped_type_clause"):
		return c.typeFrom(n.Get("type"))
	case n.Is("infer_type") && n.At(1) != nil:
		return c.typeFrom(n.At(1))
	case n.Is("type_parameter") && n.Get("constraint") != nil:
		return c.typeFrom(n.Get("constraint"))
	case isClass(n) || n.Is("interface_declaration"):
		return c.instance(c.symbolOf(n), c.ownTypeParameters(n)...)
	}
	return unknownType
}

// baseConstraint gives the type that all instantiations of t extend. Only its inner parts are generic.
func (c *Checker) baseConstraint(t *Type) *Type {
	if t = c.expand(t); !t.generic || !t.isDeferred() && !t.is(unionKind, intersectionKind) {
		return t
	}
	if t.constraint == nil {
		t.constraint = later(func() *Type { return c.computeConstraint(t) })
	}
	return c.force(t.constraint)
}

func (c *Checker) computeConstraint(t *Type) *Type {
	switch t.kind {
	case unionKind:
		return c.mapType(t, c.baseConstraint)
	case intersectionKind:
		return c.intersection(mapped(t.parts, c.baseConstraint)...)
	case parameterKind:
		if constraint := c.declaredConstraint(t); constraint != anyType {
			return c.baseConstraint(constraint)
		}
		return unknownType
	case keyofKind:
		return c.anyKey()
	case indexedKind:
		return c.constraintOfIndexed(t)
	case conditionalKind:
		return c.constraintOfConditional(t)
	}
	return stringType
}
