package typescript

import "strings"

func (c *Checker) typeOfExpression(n *node) *Type {
	return c.cached(c.expressions, n, func(n *node) *Type { return c.expand(c.computeExpression(n)) })
}

func (c *Checker) computeExpression(n *node) *Type {
	switch n.Kind {
	case "identifier", "shorthand_property_identifier":
		return c.typeOfName(n)
	case "this":
		return c.narrowed(n, c.typeOfThis(n))
	case "super":
		return c.typeOfSuper(n)
	case "member_expression", "subscript_expression":
		return c.narrowed(n, c.typeOfAccess(n))
	case "call_expression", "new_expression":
		return c.typeOfCall(n)
	case "instantiation_expression":
		return c.typeOfInstantiation(n)
	case "parenthesized_expression", "sequence_expression", "jsx_expression", "assignment_expression", "expression_statement":
		return c.typeOfExpression(n.At(-1))
	case "satisfies_expression":
		return c.typeOfExpression(n.At(0))
	case "non_null_expression":
		return c.nonNullish(c.typeOfExpression(n.At(0)))
	case "await_expression":
		return c.awaited(c.typeOfExpression(n.At(0)))
	case "as_expression":
		if n.Has("const") {
			return c.constant(c.typeOfExpression(n.At(0)))
		}
		return c.typeFrom(n.At(1))
	case "type_assertion":
		return c.typeFrom(n.At(0).At(0))
	case "ternary_expression":
		return c.reducedUnion(c.typeOfExpression(n.Get("consequence")), c.typeOfExpression(n.Get("alternative")))
	case "binary_expression", "augmented_assignment_expression":
		return c.typeOfBinary(n)
	case "unary_expression", "update_expression":
		return c.typeOfUnary(n)
	case "object":
		return c.typeOfLiteral(n)
	case "array":
		items := c.argumentTuple(n.Children)
		return c.intern(Type{kind: tupleKind, parts: items.parts, items: items.items, node: n, fresh: true})
	case "arrow_function", "function_expression", "generator_function":
		return c.functionType(n)
	case "class":
		return c.staticType(c.symbolOf(n))
	case "yield_expression":
		return anyType
	case "jsx_element", "jsx_self_closing_element":
		return c.foreign("Element", nil)
	}
	return c.typeOfConstant(n)
}

func (c *Checker) typeOfConstant(n *node) *Type {
	switch n.Kind {
	case "template_string":
		if n.Find("template_substitution") != nil {
			return stringType
		}
		fallthrough
	case "string":
		return c.freshLiteral(c.literal(stringType, unquoted(n)))
	case "number":
		if strings.HasSuffix(n.Text(), "n") {
			return bigintType
		}
		return c.freshLiteral(c.literal(numberType, n.Text()))
	case "true", "false":
		return c.freshLiteral(c.literal(booleanBase, n.Kind))
	case "null", "undefined":
		return predefinedTypes[n.Kind]
	case "regex":
		return c.builtinType("RegExp")
	}
	return opaqueType
}

func (c *Checker) typeOfName(n *node) *Type {
	s := c.entity(n, valueSpace)
	if s == nil {
		return c.undeclaredValue(n.Text())
	}
	if declaration := s.in(valueSpace); isVariable(declaration) {
		return c.typeOfVariableAt(declaration, n)
	}
	return c.typeOfSymbol(s)
}

func isVariable(declaration *node) bool {
	return declaration.Is("identifier", "shorthand_property_identifier_pattern")
}

func (c *Checker) typeOfSymbol(s *symbol) *Type {
	switch declaration := s.in(valueSpace); {
	case declaration == nil:
		return opaqueType
	case isVariable(declaration):
		return c.typeOfBinding(declaration)
	case declaration.Is("export_statement"):
		return c.widen(c.typeOfExpression(declaration.At(-1)))
	case declaration.Parent.Is("enum_body"):
		return c.freshLiteral(c.enumMember(declaration))
	case declaration.Is("function_expression", "generator_function"):
		return c.functionType(declaration)
	}
	return c.staticType(c.merged(s))
}

// typeOfAccess is the type of a.b or a[b], before any narrowing.
func (c *Checker) typeOfAccess(n *node) *Type {
	object := c.typeOfExpression(n.Get("object"))
	if n.Is("member_expression") {
		return c.typeOfMember(object, n.Get("property").Text())
	}
	if index := n.Get("index"); index.Get("object").Text() == "Symbol" {
		return c.typeOfMember(object, "@"+index.Get("property").Text())
	}
	key := c.typeOfExpression(n.Get("index"))
	if constant := "@" + n.Get("index").Text(); key.is(opaqueKind, foreignKind) && c.propertyOf(c.nonNullish(object), constant) != nil {
		return c.typeOfMember(object, constant)
	} else if key.is(opaqueKind, foreignKind) {
		key = anyType
	}
	if object = c.nonNullish(object); !c.isGeneric(key) {
		object = c.apparent(object)
	}
	if value := c.indexed(object, key); value != unknownType {
		return value
	}
	return opaqueType
}

func (c *Checker) typeOfInstantiation(n *node) *Type {
	generic, arguments := c.typeOfExpression(n.At(0)), mapped(n.Get("type_arguments").All(), c.typeFrom)
	if generic.isAny() {
		return generic
	}
	return c.anonymous(n, "", func() *shape {
		result := *c.shapeOf(c.apparent(generic))
		apply := func(s *signature) *signature { return c.withTypeArguments(s, arguments) }
		result.calls, result.constructs = mapped(result.calls, apply), mapped(result.constructs, apply)
		return &result
	})
}

func (c *Checker) typeOfBinary(n *node) *Type {
	left := func() *Type { return c.typeOfExpression(n.Get("left")) }
	right := func() *Type { return c.typeOfExpression(n.Get("right")) }
	switch operator(n) {
	case "&&", "&&=":
		return c.union(c.filter(left(), func(t *Type) bool { return t.isPrimitive() && mayBeFalsy(t) }), right())
	case "||", "||=":
		return c.reducedUnion(c.filter(left(), mayBeTruthy), right())
	case "??", "??=":
		return c.reducedUnion(c.nonNullish(left()), right())
	case "==", "===", "!=", "!==", "<", ">", "<=", ">=", "in", "instanceof":
		return c.booleanType
	case "|", "&":
		if n.Get("left").Is("as_expression", "satisfies_expression") { // The grammar has cut a type in two.
			return opaqueType
		}
	case "+", "+=":
		if !c.isAssignable(left(), numberType) || !c.isAssignable(right(), numberType) {
			return stringType
		}
	}
	return numberType
}

func (c *Checker) typeOfUnary(n *node) *Type {
	switch operator(n) {
	case "!", "delete":
		return c.booleanType
	case "typeof":
		return stringType
	case "void":
		return undefinedType
	case "-":
		if n.At(0).Is("number") {
			return c.freshLiteral(c.literal(numberType, n.Text()))
		}
	}
	return numberType
}

// thisHolder finds the function or the member of a class that gives "this" its meaning at n.
func thisHolder(n *node) *node {
	for n = n.Parent; n != nil; n = n.Parent {
		if isFunction(n) && !n.Is("arrow_function") || n.Parent.Is("class_body", "interface_body") {
			break
		}
	}
	return n
}

func (c *Checker) typeOfThis(n *node) *Type {
	holder := thisHolder(n)
	switch {
	case holder == nil:
		return anyType
	case thisParameter(holder) != nil:
		return c.typeFrom(thisParameter(holder).Get("type"))
	case holder.Parent.Is("class_body") && holder.Has("static"):
		return c.staticType(c.symbolOf(holder.Parent.Parent))
	case holder.Parent.Is("class_body", "interface_body"):
		return c.typeParameter(holder.Parent.Parent)
	}
	return c.contextualThis(holder)
}

func (c *Checker) typeOfSuper(n *node) *Type {
	holder := thisHolder(n)
	if holder == nil || extendsClause(holder.Parent.Parent) == nil {
		return opaqueType
	}
	clause := extendsClause(holder.Parent.Parent)
	if holder.Has("static") {
		return c.typeOfExpression(clause.Get("value"))
	}
	return c.cached(c.typeNodes, clause, c.baseClass)
}
