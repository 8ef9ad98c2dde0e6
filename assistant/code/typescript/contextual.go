package typescript

import "slices"

// This file gives the type that the code around an expression expects of it.

// contextualType gives nil if nothing is expected. In the argument of a generic call, the answer depends on who asks.
// With a nil asker it has all the inferred type arguments. Otherwise it lacks those that were inferred from the
// literals around the asker, and has their constraints.
func (c *Checker) contextualType(n, asker *node) *Type {
	if n.Parent == nil || !c.enter() {
		return nil
	}
	defer c.leave()
	switch parent := n.Parent; parent.Kind {
	case "arguments":
		return c.expectedArgument(parent.Parent, n, asker)
	case "object":
		return c.expectedMember(n, asker)
	case "pair", "jsx_attribute":
		return c.expectedMember(parent, asker)
	case "array":
		return c.expectedItem(n, asker)
	case "return_statement":
		return c.expectedResult(n.Above(functionKinds...), asker)
	case "arrow_function":
		return c.expectedResult(parent, asker)
	case "yield_expression":
		if result := c.expectedResult(n.Above(functionKinds...), asker); result != nil && !parent.Has("*") {
			return c.yielded(result)
		}
	case "spread_element":
		if parent.Parent.Is("object") {
			return c.contextualType(parent.Parent, asker)
		} else if parent.Parent.Is("jsx_expression") {
			return c.expectedOfLiteral(parent.Parent.Parent, asker)
		}
	case "jsx_expression":
		if !parent.Parent.Is("jsx_element") {
			return c.contextualType(parent, asker)
		} else if props := c.expectedOfLiteral(parent.Parent.At(0), asker); props != nil {
			return c.expectedProperty(props, "children")
		}
	case "await_expression":
		if t := c.contextualType(parent, asker); t != nil {
			return c.orPromised(t)
		}
	case "parenthesized_expression", "non_null_expression":
		return c.contextualType(parent, asker)
	case "as_expression", "satisfies_expression":
		if parent.Has("const") {
			return c.contextualType(parent, asker)
		}
		return c.typeFrom(parent.At(1))
	case "type_assertion":
		return c.typeFrom(parent.At(0).At(0))
	case "ternary_expression", "sequence_expression":
		if n != parent.At(0) {
			return c.contextualType(parent, asker)
		}
	case "binary_expression":
		return c.expectedOperand(n, asker)
	default:
		return c.expectedValue(n)
	}
	return nil
}

// expectedValue gives the type of what n is assigned to.
func (c *Checker) expectedValue(n *node) *Type {
	switch parent := n.Parent; {
	case n.Field == "value" && parent.Get("type") != nil:
		return c.typeFrom(parent.Get("type"))
	case n.Field == "value" && isParameter(parent) && len(c.contextualSignatures(parent.Parent.Parent, n)) > 0:
		return c.typeOfBinding(parent)
	case n.Field != "right":
	case parent.Is("assignment_pattern", "object_assignment_pattern"):
		return c.typeOfBinding(parent)
	case parent.Is("assignment_expression", "augmented_assignment_expression"):
		if target := unwrapped(parent.Get("left")); target.Is("identifier") {
			return c.typeOfSymbol(c.lookup(target, target.Text(), valueSpace))
		} else if c.declaresExpando(target) {
			return opaqueType // The value gives the property its type.
		} else if target.Is("member_expression", "subscript_expression") {
			return c.typeOfAccess(target)
		}
	}
	return nil
}

func (c *Checker) expectedOperand(n, asker *node) *Type {
	switch op := operator(n.Parent); {
	case op == "||" || op == "??":
		t := c.contextualType(n.Parent, asker)
		if t == nil && n.Field == "right" {
			return c.typeOfExpression(n.Parent.Get("left"))
		}
		return t
	case op == "&&" && n.Field == "right":
		return c.contextualType(n.Parent, asker)
	}
	return nil
}

func (c *Checker) orPromised(t *Type) *Type {
	t = c.awaited(t)
	return c.union(t, c.builtinType("PromiseLike", t))
}

func (c *Checker) expectedResult(function, asker *node) *Type {
	var results []*Type
	if annotation := resultAnnotation(function); annotation != nil {
		results = append(results, c.typeFrom(annotation))
	} else if isFunctionLiteral(function) && function.Has("get") {
		return c.expectedMember(function, asker)
	} else {
		results = mapped(c.contextualSignatures(function, asker), c.resultOf)
	}
	switch {
	case len(results) > 0 && function.Has("async") && !function.Has("*"):
		return c.orPromised(c.union(results...))
	case len(results) > 0:
		return c.union(results...)
	}
	if call := immediateCall(function); call != nil {
		return c.contextualType(call, asker)
	}
	return nil
}

// immediateCall finds the call in (() => {})(), or gives nil.
func immediateCall(function *node) *node {
	if function != nil && function.Parent.Is("parenthesized_expression") && function.Parent.Field == "function" {
		return function.Parent.Parent
	}
	return nil
}

func (c *Checker) expectedItem(item, asker *node) *Type {
	list := c.contextualType(item.Parent, asker)
	if list == nil {
		return nil
	}
	return c.expectedOfEach(list, func(each *Type) *Type {
		if each.kind == tupleKind {
			return c.itemAt(c.itemsOf(each), slices.Index(item.Parent.Children, item), len(item.Parent.Children))
		} else if c.propertyOf(each, "@iterator") != nil && !c.isBuiltin(each, "String") {
			return c.iterated(each)
		}
		return c.indexValue(each, numberType)
	})
}

// expectedOfEach unites what find gives for the members of a union. Both give nil for nothing.
func (c *Checker) expectedOfEach(t *Type, find func(*Type) *Type) *Type {
	if t = c.apparent(t); t.isAny() {
		return t
	}
	found := slices.DeleteFunc(mapped(t.alternatives(), find), func(each *Type) bool { return each == nil })
	if len(found) == 0 {
		return nil
	}
	// One member's any must not hide what the others expect.
	if precise := slices.DeleteFunc(slices.Clone(found), func(each *Type) bool { return each == anyType || each == unknownType }); len(precise) > 0 {
		found = precise
	}
	return c.union(found...)
}

// expectedOfLiteral gives the types that an object literal or a tag may be meant as, or nil.
func (c *Checker) expectedOfLiteral(literal, asker *node) *Type {
	var t *Type
	if literal.Is(tagKinds...) {
		t = c.expectedArgument(literal, literal, asker)
	} else {
		t = c.contextualType(literal, asker)
	}
	if t == nil {
		return nil
	}
	if t = c.baseConstraint(c.nonNullish(t)); t.kind != unionKind {
		return t
	}
	if fitting := c.filter(t, func(each *Type) bool { return !c.tagsRuleOut(literal, each) }); fitting != neverType {
		return fitting
	}
	return t
}

// tagsRuleOut reports whether a literal sets a key such as kind to a value that t does not allow.
func (c *Checker) tagsRuleOut(literal *node, t *Type) bool {
	return slices.ContainsFunc(membersOfLiteral(literal), func(member *node) bool {
		if !member.Is("pair", "shorthand_property_identifier", "jsx_attribute") {
			return false
		}
		value := valueOf(member)
		for value.Is("jsx_expression", "as_expression") {
			value = value.At(0)
		}
		if value.Is("object", "array", "call_expression", "new_expression") || isFunction(value) {
			return false
		}
		p := c.propertyOf(t, unquoted(nameOf(member)))
		return p != nil && c.readType(p).every((*Type).isUnit) && !c.overlap(c.typeOfLiteralMember(member), c.readType(p))
	})
}

func (c *Checker) expectedMember(member, asker *node) *Type {
	holder := c.expectedOfLiteral(member.Parent, asker)
	if holder == nil {
		return nil
	}
	name, _ := c.propertyName(nameOf(member))
	return c.expectedProperty(holder, name)
}

func (c *Checker) expectedProperty(holder *Type, name string) *Type {
	return c.expectedOfEach(holder, func(each *Type) *Type {
		var found []*Type
		for _, part := range each.factors() {
			if p := c.shapeOf(c.apparent(part)).byName[name]; p != nil {
				found = append(found, c.typeOf(p))
			} else if part.kind == mappedKind && c.isGeneric(part) {
				found = append(found, c.mappedValue(part, c.keyType(name)))
			}
		}
		if len(found) == 0 {
			return c.indexValue(each, c.keyType(name))
		} else if len(found) > 1 {
			found = slices.DeleteFunc(found, (*Type).isAny)
		}
		return c.intersection(found...)
	})
}

// contextualSignatures gives the signature that a function literal is expected to have, or one for each member of a union.
func (c *Checker) contextualSignatures(function, asker *node) (found []*signature) {
	if !isFunctionLiteral(function) || isAccessor(function) {
		return nil
	}
	expected := c.contextualType(function, asker)
	if expected == nil {
		return nil
	}
	needed := 0
	for _, parameter := range parametersOf(function) {
		if !parameter.Is("optional_parameter") && parameter.Get("value") == nil && !parameter.Get("pattern").Is("rest_pattern") {
			needed++
		}
	}
	for _, each := range c.apparent(expected).alternatives() {
		for _, s := range c.shapeOf(each).calls {
			if own := c.ownTypeParameters(function); len(own) > 0 {
				s = c.withTypeArguments(s, own)
			}
			if given := c.parametersIn(s); given.isOpen() || len(given.parts) >= needed {
				found = append(found, s)
			}
		}
	}
	return found
}

// contextualThis gives the type of "this" in a function that does not declare it.
func (c *Checker) contextualThis(function *node) *Type {
	for _, s := range c.contextualSignatures(function, nil) {
		if this := c.thisIn(s); this != nil {
			return this
		}
	}
	literal := function.Parent
	if literal.Is("pair") {
		literal = literal.Parent
	} else if literal.Is("assignment_expression") && literal.Get("left").Get("object") != nil {
		return c.typeOfExpression(literal.Get("left").Get("object"))
	}
	if !literal.Is("object") {
		return opaqueType
	}
	for outer := literal; outer.Is("object"); outer = outer.Parent.Parent {
		if this := c.markedThis(c.contextualType(outer, nil)); this != nil {
			return this
		} else if !outer.Parent.Is("pair") {
			break
		}
	}
	if expected := c.expectedOfLiteral(literal, nil); expected != nil {
		return expected
	}
	return c.widen(c.typeOfExpression(literal))
}

// markedThis finds T in a type such as Methods & ThisType<T>. Both may be nil.
func (c *Checker) markedThis(expected *Type) *Type {
	if expected == nil {
		return nil
	}
	for _, each := range expected.alternatives() {
		for _, part := range each.factors() {
			if c.isBuiltin(part, "ThisType") {
				return part.parts[0]
			}
		}
	}
	return nil
}
