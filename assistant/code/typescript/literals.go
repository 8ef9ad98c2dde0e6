package typescript

import "slices"

// This file gives object literals and JSX attributes their types, and widens the types of literals.

// membersOfLiteral lists the keys and the spreads of an object literal or a tag.
func membersOfLiteral(n *node) (members []*node) {
	for _, child := range n.Children {
		if n.Is("object") || child.Is("jsx_attribute") {
			members = append(members, child)
		} else if child.Is("jsx_expression") && child.At(0).Is("spread_element") {
			members = append(members, child.At(0))
		}
	}
	return members
}

// valueOf gives the expression that a key is set to. It is nil for an attribute that is only named.
func valueOf(member *node) *node {
	switch member.Kind {
	case "pair":
		return member.Get("value")
	case "jsx_attribute":
		return member.At(1)
	}
	return member
}

func (c *Checker) typeOfLiteral(n *node) *Type {
	members := membersOfLiteral(n)
	var spreads, generic []*Type
	for _, member := range members {
		if member.Is("spread_element") {
			t := c.filter(c.typeOfExpression(member.At(0)), func(each *Type) bool { return !each.isPrimitive() })
			if t.isAny() {
				return t
			} else if c.isGeneric(t) {
				generic, t = append(generic, t), emptyType
			}
			spreads = append(spreads, t)
		}
	}
	return c.intersection(append(generic, c.withSpreads(n, members, spreads))...)
}

// withSpreads gives one object type for each choice among the types of the unions that are spread.
func (c *Checker) withSpreads(n *node, members []*node, spreads []*Type) *Type {
	const maxChoices = 32
	choices := 1
	for _, t := range spreads {
		choices = min(choices*max(1, len(t.alternatives())), maxChoices+1)
	}
	if i := slices.IndexFunc(spreads, func(t *Type) bool { return t.kind == unionKind }); i >= 0 && choices <= maxChoices {
		return c.mapType(spreads[i], func(each *Type) *Type {
			return c.withSpreads(n, members, slices.Concat(spreads[:i], []*Type{each}, spreads[i+1:]))
		})
	}
	read := func() *shape { return c.literalShape(members, spreads) }
	var t *Type
	if len(spreads) == 0 {
		t = c.anonymous(n, "", read)
	} else {
		t = c.derived(n, read)
	}
	t.fresh = true
	return t
}

func (c *Checker) literalShape(members []*node, spreads []*Type) *shape {
	result := &shape{}
	for _, member := range members {
		if member.Is("spread_element") {
			c.spreadInto(result, c.shapeOf(c.apparent(spreads[0])))
			spreads = spreads[1:]
			continue
		}
		value := later(func() *Type { return c.typeOfLiteralMember(member) })
		if name, ok := c.propertyName(nameOf(member)); !ok {
			result.indexes = append(result.indexes, indexSignature{stringType, value})
		} else if earlier := result.byName[name]; earlier != nil && isAccessor(member) && len(earlier.declarations) == 1 && isAccessor(earlier.declarations[0]) {
			result.add(&property{name: name, declarations: []*node{earlier.declarations[0], member}, value: earlier.value})
		} else {
			result.add(&property{name: name, declarations: []*node{member}, value: value})
		}
	}
	return result
}

func (c *Checker) spreadInto(result, spread *shape) {
	for _, p := range spread.properties {
		if p.isHidden() {
			continue
		}
		if earlier := result.byName[p.name]; earlier != nil && p.optional {
			own := p
			p = joinProperties([]*property{earlier, own}, later(func() *Type { return c.reducedUnion(c.typeOf(earlier), c.defined(c.typeOf(own))) }))
			p.optional = earlier.optional
		}
		result.add(p)
	}
	result.indexes, result.rest = append(result.indexes, spread.indexes...), max(result.rest, spread.rest)
}

func (c *Checker) typeOfLiteralMember(member *node) *Type {
	switch {
	case member.Is("method_definition"):
		return c.typeOfDeclaredMember([]*node{member})
	case valueOf(member) == nil:
		return c.trueType
	}
	return c.typeOfExpression(valueOf(member))
}

// widen gives the type that a variable takes from a value: string for "a", and a list for [1, 2].
func (c *Checker) widen(t *Type) *Type {
	return c.mapType(t, func(each *Type) *Type {
		if !each.fresh {
			return each
		}
		if each.widened == nil {
			each.widened = c.widenFresh(each)
		}
		return each.widened
	})
}

func (c *Checker) widenFresh(t *Type) *Type {
	switch {
	case t.kind == literalKind && t.symbol != nil:
		return c.enumType(t.symbol)
	case t.base == booleanBase:
		return c.booleanType
	case t.kind == literalKind:
		return t.base
	case t.kind == tupleKind:
		return c.widenList(t)
	}
	return c.changeLiteral(t, func(p *property, value *Type) *Type {
		if len(p.declarations) != 1 || p.declarations[0].Parent != t.node || !value.some(isFreshLiteral) {
			return c.widen(value)
		}
		return c.widenFor(value, c.expectedMember(p.declarations[0], p.declarations[0]))
	})
}

func isFreshLiteral(t *Type) bool { return t.fresh && t.kind == literalKind }

func (c *Checker) widenList(t *Type) *Type {
	expected := c.contextualType(t.node, t.node)
	wantsTuple := expected != nil && c.apparent(expected).some(func(each *Type) bool { return each.kind == tupleKind }) ||
		t.node.Parent.Get("name").Is("array_pattern")
	if expected != nil {
		expected = c.iterated(c.filter(c.apparent(expected), c.isList))
	}
	parts := mapped(t.parts, func(item *Type) *Type { return c.widenFor(item, expected) })
	if wantsTuple {
		return c.tuple(parts, t.items)
	}
	return c.array(c.reducedUnion(c.anyItem(tupleBuilder{parts, t.items})))
}

// widenFor is widen, but keeps a literal where the expected type, which may be nil, has literals of its kind.
func (c *Checker) widenFor(t, expected *Type) *Type {
	return c.mapType(t, func(each *Type) *Type {
		if isFreshLiteral(each) && expected != nil && c.baseConstraint(expected).some(func(wanted *Type) bool {
			return wanted.base == each.base || wanted.kind == templateKind
		}) {
			return regular(each)
		}
		return c.widen(each)
	})
}

// typeOfStored is the type of an expression that a function returns.
func (c *Checker) typeOfStored(n *node) *Type {
	t := c.typeOfExpression(n)
	if t.some(isFreshLiteral) {
		return c.widenFor(t, c.contextualType(n, n))
	}
	return c.widen(t)
}

// constant gives the type of a literal with "as const".
func (c *Checker) constant(t *Type) *Type {
	return c.mapType(t, func(each *Type) *Type {
		switch {
		case each.kind == tupleKind:
			return c.tuple(mapped(each.parts, c.constant), each.items)
		case each.fresh && each.kind == anonymousKind:
			return c.changeLiteral(each, func(_ *property, value *Type) *Type { return c.constant(value) })
		}
		return regular(each)
	})
}

func (c *Checker) changeLiteral(t *Type, change func(*property, *Type) *Type) *Type {
	changed := c.derived(t.node, func() *shape {
		members := c.shapeOf(originOf(t))
		result := &shape{rest: members.rest}
		for _, p := range members.properties {
			result.add(c.changed(p, func(value *Type) *Type { return change(p, value) }))
		}
		result.indexes = members.indexes
		return result
	})
	return c.instantiate(changed, t.arguments())
}
