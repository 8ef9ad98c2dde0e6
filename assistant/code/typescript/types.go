package typescript

import (
	"encoding/binary"
	"slices"
)

// Type is a TypeScript type. Equal types have one address, so they are compared with ==.
type Type struct {
	kind  kind
	id    int
	text  string  // a literal's value, or the name of a foreign type
	parts []*Type // a union's members, type arguments, a tuple's items, or operands
	items []itemKind

	symbol  *symbol // of an instance, an enum's member, or an alias
	node    *node   // that declares it, or the expression that it is the type of
	origin  *Type   // the generic type of which it is an instantiation, or the type that it is a fresh form of
	base    *Type   // a literal's primitive type
	fresh   bool    // it is of a literal expression, and is widened when a variable takes it
	generic bool    // type parameters occur in it

	scope      []*Type // the type parameters that are in reach of its node, for which parts has arguments
	members    func() *shape
	shape      *shape
	constraint *lazyType
	widened    *Type
}

type kind uint8

const (
	anyKind    kind = iota
	opaqueKind      // it could not be evaluated
	unknownKind
	neverKind
	voidKind
	undefinedKind
	nullKind
	primitiveKind
	literalKind      // also an enum's member and a unique symbol
	templateKind     // `a${B}`, whose parts are literals and the types between them
	nonPrimitiveKind // object
	unionKind
	intersectionKind
	instanceKind  // of a class or an interface
	anonymousKind // an object type or a function, as written or as inferred
	mappedKind
	tupleKind
	foreignKind // a global that no file declares, such as HTMLElement
	parameterKind
	keyofKind
	indexedKind
	conditionalKind
	caseKind  // Uppercase<T> and its like
	aliasKind // a reference to an alias from inside its own declaration
)

// These types are shared by all checkers, and so are never changed.
var (
	anyType       = &Type{kind: anyKind, id: 1}
	opaqueType    = &Type{kind: opaqueKind, id: 2}
	unknownType   = &Type{kind: unknownKind, id: 3}
	neverType     = &Type{kind: neverKind, id: 4}
	voidType      = &Type{kind: voidKind, id: 5}
	undefinedType = &Type{kind: undefinedKind, id: 6}
	nullType      = &Type{kind: nullKind, id: 7}
	stringType    = &Type{kind: primitiveKind, id: 8, text: "String"}
	numberType    = &Type{kind: primitiveKind, id: 9, text: "Number"}
	bigintType    = &Type{kind: primitiveKind, id: 10, text: "BigInt"}
	symbolType    = &Type{kind: primitiveKind, id: 11, text: "Symbol"}
	booleanBase   = &Type{kind: primitiveKind, id: 12, text: "Boolean"} // boolean itself is a union
	objectType    = &Type{kind: nonPrimitiveKind, id: 13}
	emptyType     = &Type{kind: anonymousKind, id: 14, shape: &shape{}}
)

const firstOwnID = 15

// typeTable makes each type once.
type typeTable struct {
	interned                         map[typeKey]*Type
	lastID                           int
	trueType, falseType, booleanType *Type
	aliases                          map[*node]*lazyType
	conditionals                     map[*Type]*Type
}

type typeKey struct {
	kind         kind
	text, parts  string
	symbol       *symbol
	node         *node
	origin, base *Type
}

func newTypeTable() typeTable {
	table := typeTable{interned: map[typeKey]*Type{}, lastID: firstOwnID, aliases: map[*node]*lazyType{}, conditionals: map[*Type]*Type{}}
	table.trueType, table.falseType = table.literal(booleanBase, "true"), table.literal(booleanBase, "false")
	table.booleanType = table.intern(Type{kind: unionKind, parts: []*Type{table.trueType, table.falseType}})
	return table
}

// intern gives the one type that is equal to t.
func (table *typeTable) intern(t Type) *Type {
	var buffer [64]byte
	ids := buffer[:0]
	for i, part := range t.parts {
		ids = binary.AppendUvarint(ids, uint64(part.id))
		if t.items != nil {
			ids = append(ids, byte(t.items[i]))
		}
		t.generic = t.generic || part.generic
	}
	key := typeKey{t.kind, t.text, string(ids), t.symbol, t.node, t.origin, t.base}
	if table.interned[key] == nil {
		table.interned[key] = table.distinct(t)
	}
	return table.interned[key]
}

// distinct makes a type that is equal to no other.
func (table *typeTable) distinct(t Type) *Type {
	table.lastID++
	t.id = table.lastID
	return &t
}

func (table *typeTable) literal(base *Type, value string) *Type {
	return table.intern(Type{kind: literalKind, base: base, text: value})
}

func (table *typeTable) freshLiteral(t *Type) *Type {
	return table.intern(Type{kind: literalKind, base: t.base, text: t.text, symbol: t.symbol, node: t.node, origin: t, fresh: true})
}

// regular drops the freshness of a literal.
func regular(t *Type) *Type {
	if t.kind == literalKind && t.fresh {
		return t.origin
	}
	return t
}

func (t *Type) is(kinds ...kind) bool { return slices.Contains(kinds, t.kind) }

// isAny reports whether t allows everything, because the code says so or because it is not known.
func (t *Type) isAny() bool { return t.kind <= opaqueKind }

func (t *Type) isNullish() bool { return t.is(undefinedKind, nullKind, voidKind) }

func (t *Type) isPrimitive() bool { return t.kind >= voidKind && t.kind <= templateKind }

func (t *Type) isObject() bool { return t.kind >= instanceKind && t.kind <= foreignKind }

// isUnit reports whether t has one value.
func (t *Type) isUnit() bool { return t.is(literalKind, undefinedKind, nullKind) }

// isDeferred reports whether t cannot be evaluated further until its type parameters are known.
func (t *Type) isDeferred() bool { return t.kind >= parameterKind && t.kind <= caseKind }

// alternatives lists the members of a union, or else t alone. Never has none.
func (t *Type) alternatives() []*Type {
	switch t.kind {
	case unionKind:
		return t.parts
	case neverKind:
		return nil
	}
	return []*Type{t}
}

func (t *Type) some(test func(*Type) bool) bool { return slices.ContainsFunc(t.alternatives(), test) }

func (t *Type) every(test func(*Type) bool) bool {
	return !t.some(func(each *Type) bool { return !test(each) })
}

// anonymous makes the type that a node declares or an expression has. The label tells apart several types of one node.
func (c *Checker) anonymous(n *node, label string, members func() *shape) *Type {
	key := typeKey{kind: anonymousKind, node: n, text: label}
	if c.interned[key] == nil {
		scope := c.typeParametersAround(n)
		c.interned[key] = c.distinct(Type{kind: anonymousKind, node: n, text: label, scope: scope, parts: scope, generic: len(scope) > 0, members: members})
	}
	return c.interned[key]
}

// derived makes an object type from other types, in the place of a node.
func (c *Checker) derived(n *node, members func() *shape) *Type {
	scope := c.typeParametersAround(n)
	return c.distinct(Type{kind: anonymousKind, node: n, scope: scope, parts: scope, generic: len(scope) > 0, members: members})
}

func (c *Checker) instance(s *symbol, arguments ...*Type) *Type {
	return c.intern(Type{kind: instanceKind, symbol: s, parts: arguments})
}

// builtinType is an instance of an interface of the standard library.
func (c *Checker) builtinType(name string, arguments ...*Type) *Type {
	return c.instance(c.builtin(name), arguments...)
}

func (c *Checker) isBuiltin(t *Type, name string) bool {
	return t.kind == instanceKind && t.symbol.name == name && t.symbol == c.builtin(name)
}

func (c *Checker) array(item *Type) *Type { return c.builtinType("Array", item) }

func (c *Checker) isArray(t *Type) bool {
	return c.isBuiltin(t, "Array") || c.isBuiltin(t, "ReadonlyArray")
}

func (c *Checker) isList(t *Type) bool { return t.kind == tupleKind || c.isArray(t) }
