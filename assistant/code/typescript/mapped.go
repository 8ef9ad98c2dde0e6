package typescript

import "slices"

// This file evaluates { [K in Keys]: Value }.

func mappedClause(t *Type) *node { return t.node.At(0).Find("mapped_type_clause") }

// mappedSource gives the type whose properties a mapped type copies, before instantiation, or nil.
// That is T in [K in keyof T], and in [K in Keys] where Keys extends keyof T.
func (c *Checker) mappedSource(t *Type) (source *Type, isWhole bool) {
	written := mappedClause(t).Get("type")
	if written.Is("index_type_query") {
		return c.typeFrom(written.At(0)), true
	}
	keys := c.typeFrom(written)
	if keys.kind == parameterKind {
		keys = c.declaredConstraint(keys)
	}
	if keys.kind == keyofKind {
		return keys.parts[0], false
	}
	return nil, false
}

// mappedType applies a mapping over keyof T to each member of a union, and to the items of a list.
func (c *Checker) mappedType(t *Type) *Type {
	parameter, isWhole := c.mappedSource(t)
	if !isWhole || parameter.kind != parameterKind {
		return t
	}
	return c.mapType(c.withoutImpossible(c.expand(c.instantiate(parameter, t.arguments()))), func(source *Type) *Type {
		each := c.withArgument(t, parameter, source)
		switch {
		case source.isPrimitive() || source == opaqueType:
			return source
		case mappedClause(t).Get("alias") != nil:
			return each
		case c.isArray(source):
			return c.array(c.mappedValue(each, numberType))
		case source.kind == tupleKind:
			return c.mappedTuple(each, parameter, source)
		}
		return each
	})
}

func (c *Checker) mappedTuple(t, parameter, source *Type) *Type {
	parts, items := slices.Clone(source.parts), slices.Clone(source.items)
	for i, item := range items {
		switch item {
		case spread:
			parts[i] = c.mappedType(c.withArgument(t, parameter, parts[i]))
		case repeated:
			parts[i] = c.mappedValue(c.withArgument(t, parameter, c.array(parts[i])), numberType)
		default:
			parts[i], items[i] = c.mappedValue(t, c.keyType(c.numberLiteral(i).text)), required
			if isOptionalIn(t, item == optional) {
				items[i] = optional
			}
		}
	}
	return c.tuple(parts, items)
}

// forKey evaluates a part of a mapped type for one key.
func (c *Checker) forKey(t *Type, part *node, key *Type) *Type {
	return c.instantiate(c.typeFrom(part), t.arguments().with(c.typeParameter(mappedClause(t)), key))
}

func (c *Checker) mappedValue(t, key *Type) *Type { return c.forKey(t, t.node.At(0).Get("type"), key) }

// isOptionalIn applies a mapped type's ? or -? to a property.
func isOptionalIn(t *Type, wasOptional bool) bool {
	value := t.node.At(0).Get("type")
	return value.Is("opting_type_annotation", "adding_type_annotation") || wasOptional && !value.Is("omitting_type_annotation")
}

func (c *Checker) mappedShape(t *Type) *shape {
	result, source := &shape{}, emptyType
	written, isWhole := c.mappedSource(t)
	if written != nil {
		source = c.apparent(c.instantiate(written, t.arguments()))
		if result.rest = c.shapeOf(source).rest; source == opaqueType {
			result.rest = unknownMembers
		}
	}
	for _, key := range c.mappedKeys(t, source, isWhole) {
		names := key
		if alias := mappedClause(t).Get("alias"); alias != nil {
			names = c.forKey(t, alias, key)
		}
		for _, name := range names.alternatives() {
			switch {
			case name.kind == literalKind:
				result.add(c.mappedProperty(t, source, key, name.text))
			case name == opaqueType || name.isDeferred():
				result.rest = unknownMembers
			case name == anyType:
				name = stringType
				fallthrough
			default:
				result.indexes = append(result.indexes, indexSignature{name, later(func() *Type { return c.mappedValue(t, key) })})
			}
		}
	}
	return result
}

func (c *Checker) mappedKeys(t, source *Type, isWhole bool) (keys []*Type) {
	if !isWhole {
		return c.lowerBound(c.partOf(t, mappedClause(t).Get("type"))).alternatives()
	} else if source == anyType {
		return []*Type{stringType}
	}
	// In keyof, an index signature would hide the names.
	for _, p := range c.shapeOf(source).properties {
		if !p.isHidden() {
			keys = append(keys, c.keyType(p.name))
		}
	}
	for _, index := range c.shapeOf(source).indexes {
		keys = append(keys, index.key)
	}
	return keys
}

// lowerBound gives the keys that a generic type of keys has in every instantiation.
func (c *Checker) lowerBound(keys *Type) *Type {
	switch keys.kind {
	case keyofKind:
		if source := c.apparent(keys.parts[0]); !c.isGeneric(source) {
			return c.keyof(source)
		} else if source.kind == mappedKind {
			return c.union(mapped(c.shapeOf(source).properties, func(p *property) *Type { return c.keyType(p.name) })...)
		}
	case unionKind:
		return c.mapType(keys, c.lowerBound)
	case intersectionKind:
		return c.intersection(mapped(keys.parts, c.lowerBound)...)
	case conditionalKind:
		if parameter := c.typeFrom(keys.node.Get("left")); parameter.kind == parameterKind {
			return c.conditional(c.withArgument(keys, parameter, c.lowerBound(c.instantiate(parameter, keys.arguments()))))
		}
	case parameterKind:
		return c.baseConstraint(keys)
	}
	return keys
}

// mappedProperty keeps the declarations of the property that it copies, since the two must have one name.
func (c *Checker) mappedProperty(t, source, key *Type, name string) *property {
	p := &property{name: name, isComputed: true}
	if original := c.propertyOf(source, key.text); original != nil {
		if p.optional = original.optional; original.name == name {
			p.declarations, p.joined, p.isComputed = original.declarations, original.joined, original.isComputed
			p.isShared = original.isShared
		}
	}
	wasOptional := p.optional
	p.optional = isOptionalIn(t, wasOptional)
	p.value = later(func() *Type {
		if wasOptional && !p.optional {
			return c.defined(c.mappedValue(t, key))
		}
		return c.mappedValue(t, key)
	})
	return p
}
