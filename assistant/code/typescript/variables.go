package typescript

import "slices"

// This file gives variables, parameters, fields and the parts of patterns their types.

// typeOfBinding gives the declared type of a name, a pattern, or the declaration that holds one.
func (c *Checker) typeOfBinding(n *node) *Type {
	if n == nil {
		return opaqueType
	}
	if c.variables[n] == nil {
		// The call around a callback gives its parameters their types, and may ask for them as it does.
		if function := n.Above(functionKinds...); isFunctionLiteral(function) && !encloses(function.Get("body"), n) && n.Get("type") == nil {
			c.contextualType(function, function)
		}
	}
	if c.variables[n] == nil {
		c.variables[n] = later(func() *Type { return c.expand(c.computeBinding(n)) })
	}
	return c.force(c.variables[n])
}

func (c *Checker) computeBinding(n *node) *Type {
	parent := n.Parent
	switch {
	case n.Get("type") != nil:
		return c.typeFrom(n.Get("type"))
	case isParameter(n) || n.Field == "parameter" && parent.Is("arrow_function"):
		return c.typeOfParameter(n)
	case n.Is("variable_declarator", "public_field_definition", "property_signature"):
		return c.typeOfInitialized(n)
	case parent.Is("optional_parameter"):
		return c.union(c.typeOfBinding(parent), undefinedType)
	case parent.Is("variable_declarator") || isParameter(parent) || parent.Is("pair_pattern") || parent.Is("rest_pattern"):
		return c.typeOfBinding(parent)
	case parent.Is("assignment_pattern", "object_assignment_pattern"):
		if t := c.typeOfBinding(parent); t != undefinedType && t != unknownType {
			return c.defined(t)
		}
		return c.widen(c.typeOfExpression(parent.Get("right")))
	case parent.Is("object_pattern"):
		return c.typeOfPart(n, c.typeOfBinding(parent))
	case parent.Is("array_pattern"):
		return c.typeOfItem(n, c.typeOfBinding(parent))
	case parent.Is("for_in_statement") && parent.Has("in"):
		return stringType
	case parent.Is("for_in_statement") && parent.Has("await"):
		return c.awaited(c.iterated(c.typeOfExpression(parent.Get("right"))))
	case parent.Is("for_in_statement"):
		return c.iterated(c.widen(c.typeOfExpression(parent.Get("right"))))
	case parent.Is("assignment_expression"):
		return c.typeOfExpression(parent.Get("right"))
	case parent.Is("catch_clause") && parent.Get("type") != nil:
		return c.typeFrom(parent.Get("type"))
	case parent.Is("catch_clause"):
		return unknownType
	}
	return opaqueType
}

func (c *Checker) typeOfInitialized(declaration *node) *Type {
	value := declaration.Get("value")
	switch {
	case value == nil && declaration.Is("public_field_definition"):
		return c.assignedInConstructor(declaration)
	case value == nil || isEvolving(declaration):
		return anyType
	}
	t := c.typeOfExpression(value)
	if declaration.Parent.Has("const") || declaration.Has("readonly") {
		return c.mapType(t, func(each *Type) *Type {
			if each.kind == literalKind {
				return each
			}
			return c.widen(each)
		})
	}
	return c.widen(t)
}

// isEvolving reports whether a variable takes its type from what is assigned to it, as "let x" does.
func isEvolving(declarator *node) bool {
	value := declarator.Get("value")
	return declarator.Is("variable_declarator") && declarator.Get("type") == nil && !declarator.Parent.Has("const") &&
		(value == nil || value.Is("null", "undefined"))
}

func (c *Checker) assignedInConstructor(field *node) *Type {
	var assigned []*Type
	for _, target := range c.assignmentsTo(field, "this."+nameOf(field).Text()) {
		if holder := thisHolder(target); isConstructor(holder) && holder.Parent == field.Parent {
			assigned = append(assigned, c.widen(c.typeOfExpression(target.Parent.Get("right"))))
		}
	}
	if len(assigned) == 0 {
		return anyType
	}
	return c.reducedUnion(assigned...)
}

// typeOfVariableAt gives the type of a variable where it is used.
func (c *Checker) typeOfVariableAt(declaration, use *node) *Type {
	declared := c.typeOfBinding(declaration)
	if value := declaration.Parent.Get("value"); value.Is("array") && len(value.Children) == 0 && declaration.Parent.Get("type") == nil {
		return c.typeOfGrowingList(declaration, use)
	}
	if declaration.Tree != use.Tree {
		return declared
	}
	return c.narrowed(use, c.narrowedBySiblings(declaration, use, declared))
}

// typeOfGrowingList gives the type of a variable that starts as [], from what is pushed before a use.
func (c *Checker) typeOfGrowingList(declaration, use *node) *Type {
	var items []*Type
	walk(declaration.Above("statement_block", "program"), func(n *node) bool {
		callee := n.Get("function")
		if n.End < use.Start && callee.Get("object").Text() == declaration.Text() && slices.Contains([]string{"push", "unshift"}, callee.Get("property").Text()) {
			items = append(items, c.widen(c.anyItem(c.argumentTuple(n.Get("arguments").All()))))
		}
		return n.Start < use.Start && !isFunction(n)
	})
	if len(items) == 0 || declaration.Above(functionKinds...) != use.Above(functionKinds...) {
		return c.array(anyType)
	}
	return c.array(c.reducedUnion(items...))
}

func (c *Checker) typeOfParameter(parameter *node) *Type {
	function := parameter.Parent
	if function.Is("formal_parameters") {
		function = function.Parent
	}
	value, i := parameter.Get("value"), slices.Index(parametersOf(function), parameter)
	var given []*Type
	for _, s := range c.contextualSignatures(function, function) {
		if parameter.Get("pattern").Is("rest_pattern") {
			given = append(given, c.slice(c.parametersIn(s), i, 0))
		} else if t := c.itemAt(c.parametersIn(s), max(i, 0), 0); t != nil && value != nil {
			given = append(given, c.defined(t))
		} else if t != nil {
			given = append(given, c.orUndefined(t, c.parametersIn(s), max(i, 0)))
		}
	}
	switch {
	case len(given) > 0:
		return c.union(given...)
	case value != nil:
		return c.widen(c.typeOfExpression(value))
	case function.Has("set"):
		for _, other := range function.Parent.Children {
			if other.Has("get") && other.Get("name").Text() == function.Get("name").Text() {
				return c.resultOf(c.signatureOf(other))
			}
		}
	}
	return opaqueType
}

// keyOfPart gives the name that a part of an object pattern reads.
func keyOfPart(part *node) *node {
	if part.Is("object_assignment_pattern") {
		return part.Get("left")
	}
	return nameOf(part)
}

// typeOfPart gives what a part of an object pattern takes from a value.
func (c *Checker) typeOfPart(part *node, whole *Type) *Type {
	if part.Is("rest_pattern") {
		return c.typeOfRest(part, whole)
	}
	name, ok := c.propertyName(keyOfPart(part))
	if !ok {
		return c.indexed(whole, c.typeOfExpression(keyOfPart(part).At(0)))
	}
	t := c.typeOfMember(whole, name)
	if holder := part.Parent.Parent; holder.Is("variable_declarator") && referenceKey(holder.Get("value")) != "" {
		f := c.flowOf(holder.Get("value"), t)
		f.key += "." + name
		return f.at(holder)
	}
	return t
}

func (c *Checker) typeOfRest(rest *node, whole *Type) *Type {
	var taken []string
	for _, part := range rest.Parent.Children {
		if name, ok := c.propertyName(keyOfPart(part)); ok {
			taken = append(taken, name)
		}
	}
	return c.mapType(c.nonNullish(whole), func(each *Type) *Type {
		if each.isAny() {
			return each
		} else if c.isGeneric(each) {
			return c.aliased(c.builtin("Omit"), []*Type{each, c.union(mapped(taken, c.keyType)...)})
		}
		return c.derived(rest, func() *shape {
			all := c.shapeOf(c.apparent(each))
			result := &shape{indexes: all.indexes, rest: all.rest}
			for _, p := range all.properties {
				if !slices.Contains(taken, p.name) {
					result.add(p)
				}
			}
			return result
		})
	})
}

// typeOfItem gives what a part of an array pattern takes from a value.
func (c *Checker) typeOfItem(part *node, whole *Type) *Type {
	return c.mapType(c.apparent(c.nonNullish(whole)), func(each *Type) *Type {
		if part.Is("rest_pattern") {
			return c.slice(c.itemsOf(each), position(part), 0)
		} else if p := c.propertyOf(each, c.numberLiteral(position(part)).text); p != nil {
			return c.readType(p)
		} else if t := c.itemAt(c.itemsOf(each), position(part), 0); t != nil {
			return t
		}
		return undefinedType
	})
}

// narrowedBySiblings narrows a name in const { kind, value } = union by the tests of the other names.
func (c *Checker) narrowedBySiblings(declaration, use *node, declared *Type) *Type {
	pattern := declaration.Parent
	if !pattern.Is("object_pattern") {
		return declared
	}
	whole := c.baseConstraint(c.typeOfBinding(pattern))
	if whole.kind != unionKind {
		return declared
	}
	narrowed := whole
	for _, sibling := range pattern.Children {
		if isVariable(sibling) && sibling != declaration {
			if tag := c.flowOf(sibling, c.typeOfBinding(sibling)).at(use); tag != c.typeOfBinding(sibling) {
				narrowed = c.filter(narrowed, func(each *Type) bool { return c.overlap(c.typeOfMember(each, sibling.Text()), tag) })
			}
		}
	}
	if narrowed == whole || narrowed == neverType {
		return declared
	}
	return c.typeOfMember(narrowed, declaration.Text())
}
