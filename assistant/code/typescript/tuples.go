package typescript

import "slices"

// itemKind says how many values an item of a tuple stands for. A function's parameters are a tuple too.
type itemKind uint8

const (
	required itemKind = iota
	optional
	repeated // any number, each of the item's type
	spread   // the item's type is a list, which is not known yet
)

// tupleBuilder collects items, and flattens the lists that are spread among them.
type tupleBuilder struct {
	parts []*Type
	items []itemKind
}

func (c *Checker) addItem(b *tupleBuilder, t *Type, item itemKind) {
	if item == spread && t.kind == tupleKind {
		b.parts, b.items = append(b.parts, t.parts...), append(b.items, t.items...)
		return
	}
	if item == spread && !c.isGeneric(t) {
		t, item = c.iterated(t), repeated
	}
	b.parts, b.items = append(b.parts, t), append(b.items, item)
}

// tuple makes a tuple, or one for each member of a union that is spread.
func (c *Checker) tuple(parts []*Type, items []itemKind) *Type {
	const maxLength = 200
	var b tupleBuilder
	for i, part := range parts {
		if items[i] == spread && part.kind == unionKind && part.every(c.isList) && len(parts) < maxLength {
			return c.mapType(part, func(each *Type) *Type { return c.tuple(slices.Concat(parts[:i], []*Type{each}, parts[i+1:]), items) })
		}
		c.addItem(&b, part, items[i])
	}
	if len(b.parts) > maxLength {
		return opaqueType
	}
	return c.intern(Type{kind: tupleKind, parts: b.parts, items: b.items})
}

// itemsOf views a list as a tuple.
func (c *Checker) itemsOf(list *Type) tupleBuilder {
	var b tupleBuilder
	c.addItem(&b, list, spread)
	return b
}

// fixed counts the items before the first that stands for several.
func (b tupleBuilder) fixed() int {
	if i := slices.IndexFunc(b.items, func(item itemKind) bool { return item >= repeated }); i >= 0 {
		return i
	}
	return len(b.items)
}

func (b tupleBuilder) isOpen() bool { return b.fixed() < len(b.items) }

func (b tupleBuilder) minLength() (count int) {
	for _, item := range b.items {
		if item == required {
			count++
		}
	}
	return count
}

// trailing counts the items after the last that stands for several.
func (b tupleBuilder) trailing() int {
	for i, item := range slices.Backward(b.items) {
		if item >= repeated {
			return len(b.items) - 1 - i
		}
	}
	return 0
}

// itemAt gives the type at a position, or nil past the end. The length of the list of values is 0 if it is not known.
func (c *Checker) itemAt(b tupleBuilder, i, length int) *Type {
	fixed := b.fixed()
	switch fromEnd := length - i; {
	case i < fixed:
		return b.parts[i]
	case fixed == len(b.items):
		return nil
	case length > 0 && fromEnd > 0 && fromEnd <= b.trailing():
		return b.parts[len(b.parts)-fromEnd]
	case b.items[fixed] == spread && (length > 0 || fixed == len(b.items)-1):
		return c.indexed(b.parts[fixed], c.numberLiteral(i-fixed))
	case length > 0:
		return b.parts[fixed]
	}
	return c.anyItem(tupleBuilder{b.parts[fixed:], b.items[fixed:]})
}

// anyItem is the union of a tuple's items.
func (c *Checker) anyItem(b tupleBuilder) *Type {
	parts := slices.Clone(b.parts)
	for i, item := range b.items {
		if item == spread {
			parts[i] = c.indexed(parts[i], numberType)
		}
	}
	return c.union(parts...)
}

// slice is a tuple without some items at its start and at its end.
func (c *Checker) slice(b tupleBuilder, start, skippedAtEnd int) *Type {
	start = min(start, b.fixed())
	end := max(start, len(b.parts)-skippedAtEnd)
	if end-start == 1 && b.items[start] == spread {
		return b.parts[start]
	} else if end-start == 1 && b.items[start] == repeated {
		return c.array(b.parts[start])
	}
	return c.tuple(b.parts[start:end], b.items[start:end])
}

// iterated gives what a loop over t binds.
func (c *Checker) iterated(t *Type) *Type {
	return c.mapType(c.nonNullish(c.expand(t)), func(each *Type) *Type {
		if each.isDeferred() {
			if constraint := c.baseConstraint(each); constraint.every(c.isList) {
				return c.iterated(constraint)
			}
		}
		switch {
		case each.isAny():
			return each
		case each.kind == tupleKind:
			return c.anyItem(c.itemsOf(each))
		case c.isArray(each):
			return c.expand(each.parts[0])
		}
		for _, method := range []string{"@iterator", "@asyncIterator"} {
			if p := c.propertyOf(each, method); p != nil {
				return c.yielded(c.resultOfAny(c.typeOf(p)))
			}
		}
		return c.unlistedMember(each)
	})
}

// yielded gives the values of an iterator.
func (c *Checker) yielded(iterator *Type) *Type {
	if iterator.kind == instanceKind && len(iterator.parts) > 0 && iterator.symbol.declarations[0].Tree == builtins() {
		return iterator.parts[0]
	}
	step := c.awaited(c.resultOfAny(c.typeOfMember(iterator, "next")))
	return c.typeOfMember(c.filter(step, func(each *Type) bool { return regular(c.typeOfMember(each, "done")) != c.trueType }), "value")
}

// awaited gives what a promise resolves to.
func (c *Checker) awaited(t *Type) *Type {
	if !c.enter() {
		return opaqueType
	}
	defer c.leave()
	return c.mapType(c.expand(t), func(each *Type) *Type {
		if c.isBuiltin(each, "Promise") || c.isBuiltin(each, "PromiseLike") {
			return c.awaited(each.parts[0])
		}
		if then := c.propertyOf(each, "then"); then != nil && !each.isPrimitive() {
			if value := c.firstParameter(c.firstParameter(c.typeOf(then))); value != each {
				return c.awaited(value)
			}
		}
		return each
	})
}
