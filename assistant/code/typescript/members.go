package typescript

import (
	"slices"
	"strconv"
	"strings"
)

// shape holds the members of an object type.
type shape struct {
	properties        []*property
	byName            map[string]*property
	calls, constructs []*signature
	indexes           []indexSignature
	rest              otherMembers
}

// otherMembers says what a type may have beside the members that are known.
type otherMembers uint8

const (
	noMembers      otherMembers = iota
	foreignMembers              // those of a type that the program does not declare
	unknownMembers
)

type indexSignature struct {
	key   *Type
	value *lazyType
}

type property struct {
	name         string
	declarations []*node
	value        *lazyType
	optional     bool
	isComputed   bool        // a mapped type made it from a string
	joined       []*property // those that it stands for in an intersection or a union
	isShared     bool        // it is read from each member of a union
	isPartial    bool        // some members of that union lack it
	isOpen       bool        // some of them may have it from a base that cannot be read
}

// isHidden reports whether p is private or protected.
func (p *property) isHidden() bool {
	if len(p.declarations) == 0 {
		return false
	}
	modifier := p.declarations[0].Find("accessibility_modifier")
	return modifier != nil && modifier.Text() != "public" || strings.HasPrefix(p.name, "#")
}

// add replaces any property of the same name.
func (s *shape) add(p *property) {
	if s.byName == nil {
		s.byName = map[string]*property{}
	}
	if earlier := s.byName[p.name]; earlier != nil {
		s.properties[slices.Index(s.properties, earlier)] = p
	} else {
		s.properties = append(s.properties, p)
	}
	s.byName[p.name] = p
}

// inherit adds the members of a base that s lacks.
func (s *shape) inherit(base *shape) {
	for _, p := range base.properties {
		if s.byName[p.name] == nil {
			s.add(p)
		}
	}
	s.calls, s.constructs = append(s.calls, base.calls...), append(s.constructs, base.constructs...)
	s.indexes, s.rest = append(s.indexes, base.indexes...), max(s.rest, base.rest)
}

// changed copies a property, and changes its type on first use.
func (c *Checker) changed(p *property, change func(*Type) *Type) *property {
	copied := *p
	copied.value = later(func() *Type { return change(c.typeOf(p)) })
	return &copied
}

func (c *Checker) typeOf(p *property) *Type { return c.expand(c.force(p.value)) }

// readType is a property's type, with undefined if it is optional.
func (c *Checker) readType(p *property) *Type {
	if p.optional {
		return c.union(c.typeOf(p), undefinedType)
	}
	return c.typeOf(p)
}

// apparent gives the type whose members a value of type t has.
func (c *Checker) apparent(t *Type) *Type {
	return c.withoutImpossible(c.mapType(c.baseConstraint(t), func(each *Type) *Type {
		switch each.kind {
		case primitiveKind:
			return c.builtinType(each.text)
		case literalKind:
			return c.builtinType(each.base.text)
		case templateKind:
			return c.builtinType(stringType.text)
		case unknownKind, nonPrimitiveKind:
			return emptyType
		}
		return each
	}))
}

var (
	emptyShape   = &shape{}
	unknownShape = &shape{rest: unknownMembers}
)

// shapeOf gives the members of an apparent type.
func (c *Checker) shapeOf(t *Type) *shape {
	switch {
	case t.shape != nil:
		return t.shape
	case t.isAny():
		return unknownShape
	case !t.isObject() && !t.is(unionKind, intersectionKind):
		return emptyShape
	case !c.enter():
		return unknownShape
	}
	defer c.leave()
	t.shape = unknownShape // in case it depends on itself
	t.shape = c.computeShape(t)
	return t.shape
}

func (c *Checker) computeShape(t *Type) *shape {
	switch {
	case t.kind == unionKind:
		return c.unionShape(t)
	case t.kind == intersectionKind:
		return c.intersectionShape(t)
	case t.kind == instanceKind:
		return c.instanceShape(t)
	case t.kind == foreignKind:
		return &shape{rest: foreignMembers}
	case t.kind == mappedKind:
		return c.mappedShape(t)
	case t.kind == tupleKind:
		return c.tupleShape(t)
	case t.origin != nil:
		return c.instantiateShape(c.shapeOf(t.origin), t.arguments())
	}
	return t.members()
}

func (c *Checker) instantiateShape(generic *shape, m mapper) *shape {
	result := &shape{rest: generic.rest}
	instantiate := func(t *Type) *Type { return c.instantiate(t, m) }
	for _, p := range generic.properties {
		result.add(c.changed(p, instantiate))
	}
	for _, index := range generic.indexes {
		result.indexes = append(result.indexes, indexSignature{index.key, later(func() *Type { return instantiate(c.force(index.value)) })})
	}
	instantiateSignature := func(s *signature) *signature { return c.instantiateSignature(s, m) }
	result.calls, result.constructs = mapped(generic.calls, instantiateSignature), mapped(generic.constructs, instantiateSignature)
	return result
}

func (c *Checker) tupleShape(t *Type) *shape {
	result, items := &shape{}, c.itemsOf(t)
	for i := range items.fixed() {
		result.add(&property{name: strconv.Itoa(i), value: known(t.parts[i]), optional: t.items[i] == optional})
	}
	if items.minLength() == len(t.parts) {
		result.add(&property{name: "length", value: known(c.numberLiteral(len(t.parts)))})
	}
	item := c.anyItem(items)
	if t.fresh {
		item = c.iterated(c.widen(t))
	}
	result.inherit(c.shapeOf(c.array(item)))
	return result
}

func (c *Checker) intersectionShape(t *Type) *shape {
	result, all := &shape{}, map[string][]*property{}
	for _, part := range t.parts {
		members := c.shapeOf(c.apparent(part))
		result.inherit(members)
		for _, p := range members.properties {
			all[p.name] = append(all[p.name], p)
		}
	}
	for _, p := range result.properties {
		if parts := all[p.name]; len(parts) > 1 {
			p = joinProperties(parts, later(func() *Type { return c.intersection(mapped(parts, c.readType)...) }))
			p.optional = !slices.ContainsFunc(parts, func(part *property) bool { return !part.optional })
			result.add(p)
		}
	}
	return result
}

// unionShape has the members that all of a union's types have.
func (c *Checker) unionShape(t *Type) *shape {
	result := &shape{}
	for _, p := range c.shapeOf(c.apparent(t.parts[0])).properties {
		if p = c.propertyOf(t, p.name); p != nil && !p.isPartial {
			result.add(p)
		}
	}
	for _, part := range t.parts {
		result.rest = max(result.rest, c.shapeOf(part).rest)
	}
	return result
}

func joinProperties(parts []*property, value *lazyType) *property {
	joined := &property{name: parts[0].name, value: value, joined: parts}
	for _, part := range parts {
		joined.isComputed = joined.isComputed || part.isComputed
		for _, declaration := range part.declarations {
			if !slices.Contains(joined.declarations, declaration) {
				joined.declarations = append(joined.declarations, declaration)
			}
		}
	}
	return joined
}

// propertyOf finds a property of any type, or gives nil.
func (c *Checker) propertyOf(t *Type, name string) *property {
	if t = c.apparent(t); t.kind == unionKind {
		return c.unionProperty(t, name)
	} else if !t.isObject() && t.kind != intersectionKind {
		return nil
	}
	members := c.shapeOf(t)
	if p := members.byName[name]; p != nil {
		return p
	}
	if len(members.calls)+len(members.constructs) > 0 {
		if p := c.shapeOf(c.builtinType("Function")).byName[name]; p != nil {
			return p
		}
	}
	if members.rest == foreignMembers {
		if p := c.addedToGlobal(t, name); p != nil {
			return p
		}
	}
	if t.isVague() {
		return nil
	}
	return c.shapeOf(c.builtinType("Object")).byName[name]
}

func (c *Checker) unionProperty(t *Type, name string) *property {
	var parts []*property
	var others []*Type
	isPartial, isOpen := false, false
	for _, each := range t.parts {
		if p := c.propertyOf(each, name); p != nil {
			parts = append(parts, p)
		} else if value := c.indexValue(each, c.keyType(name)); value != nil {
			others = append(others, value)
		} else if c.shapeOf(each).rest != noMembers {
			others, isOpen = append(others, c.unlistedMember(each)), isOpen || c.shapeOf(each).rest == unknownMembers
		} else if !each.isNullish() && !each.node.Is("object") {
			isPartial = true
		}
	}
	if len(parts) == 0 {
		return nil
	}
	p := joinProperties(parts, later(func() *Type { return c.union(append(mapped(parts, c.typeOf), others...)...) }))
	p.optional = slices.ContainsFunc(parts, func(part *property) bool { return part.optional })
	p.isShared, p.isPartial, p.isOpen = true, isPartial, isOpen
	return p
}

// typeOfMember is the type of t.name.
func (c *Checker) typeOfMember(t *Type, name string) *Type {
	if t = c.apparent(c.nonNullish(t)); t.isAny() || t == neverType {
		return t
	}
	if t.kind == unionKind && t.every(c.isList) && c.shapeOf(c.array(anyType)).byName[name] != nil {
		t = c.array(c.iterated(t)) // The methods of a union of lists cannot be called one by one.
	}
	if p := c.propertyOf(t, name); p != nil {
		return c.readType(p)
	}
	if value := c.lookUpKey(t, c.keyType(name)); value != unknownType {
		return value
	}
	return opaqueType
}
