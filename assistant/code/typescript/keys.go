package typescript

import (
	"slices"
	"strconv"
	"strings"
)

// This file evaluates keyof T and T[K].

func (c *Checker) anyKey() *Type { return c.union(stringType, numberType, symbolType) }

// keyType is the literal type of a property's name.
func (c *Checker) keyType(name string) *Type {
	if strings.HasPrefix(name, "@") {
		return c.literal(symbolType, name)
	}
	return c.literal(stringType, name)
}

func (c *Checker) keyof(t *Type) *Type {
	switch t = c.withoutImpossible(c.expand(t)); {
	case t == opaqueType:
		return t
	case t == anyType || t == neverType:
		return c.anyKey()
	case t.kind == mappedKind && mappedClause(t).Get("alias") == nil:
		return c.partOf(t, mappedClause(t).Get("type"))
	case t.kind == unionKind:
		return c.intersection(mapped(t.parts, c.keyof)...)
	case t.kind == intersectionKind:
		return c.union(mapped(t.parts, c.keyof)...)
	case c.isGeneric(t):
		return c.intern(Type{kind: keyofKind, parts: []*Type{t}})
	}
	members := c.shapeOf(c.apparent(t))
	var keys []*Type
	for _, p := range members.properties {
		if !p.isHidden() {
			keys = append(keys, c.keyType(p.name))
		}
	}
	for _, index := range members.indexes {
		if keys = append(keys, index.key); index.key == stringType {
			keys = append(keys, numberType)
		}
	}
	if t.kind == foreignKind {
		return stringType
	}
	return c.union(keys...)
}

// indexed evaluates object[key].
func (c *Checker) indexed(object, key *Type) *Type {
	if !c.enter() {
		return opaqueType
	}
	defer c.leave()
	switch object, key = c.expand(object), c.expand(key); {
	case object.isAny() || object == neverType:
		return object
	case key == opaqueType:
		return key
	case c.isGeneric(key) && object.kind == mappedKind && mappedClause(object).Get("alias") == nil:
		return c.mappedValue(object, key)
	case c.isGeneric(key) || c.isGeneric(object) && object.kind != tupleKind:
		return c.intern(Type{kind: indexedKind, parts: []*Type{object, regular(key)}})
	}
	return c.lookUpKey(object, key)
}

// lookUpKey is indexed for a key that is not generic. It takes a generic object for its constraint.
func (c *Checker) lookUpKey(object, key *Type) *Type {
	return c.mapType(key, func(key *Type) *Type {
		return c.mapType(c.apparent(c.nonNullish(object)), func(each *Type) *Type {
			if each.isAny() {
				return each
			}
			if key.kind == literalKind {
				if p := c.propertyOf(each, key.text); p != nil {
					return c.readType(p)
				}
			}
			if value := c.indexValue(each, key); value != nil {
				return value
			} else if c.shapeOf(each).rest != noMembers {
				return c.unlistedMember(each)
			}
			return unknownType
		})
	})
}

// indexValue gives the type of the index signature that takes a key, or nil.
func (c *Checker) indexValue(object, key *Type) *Type {
	if _, err := strconv.Atoi(key.text); err == nil && key.kind == literalKind || key == anyType {
		key = numberType
	}
	indexes := c.shapeOf(object).indexes
	i := slices.IndexFunc(indexes, func(index indexSignature) bool { return index.key != stringType && c.isAssignable(key, index.key) })
	if i < 0 {
		i = slices.IndexFunc(indexes, func(index indexSignature) bool { return index.key == stringType })
	}
	if i < 0 {
		return nil
	}
	return c.expand(c.force(indexes[i].value))
}

func (c *Checker) constraintOfIndexed(t *Type) *Type {
	object, key := t.parts[0], t.parts[1]
	for key.kind == parameterKind {
		if key = c.declaredConstraint(key); key == t.parts[1] || !c.enter() {
			return opaqueType
		}
		c.leave()
	}
	if key.kind == keyofKind && len(c.shapeOf(c.apparent(object)).indexes) == 0 {
		key = c.keyof(c.apparent(key.parts[0]))
	}
	if key = c.baseConstraint(key); key == neverType {
		return unknownType
	} else if key == c.anyKey() {
		key = stringType
	}
	return c.baseConstraint(c.lookUpKey(object, key))
}
