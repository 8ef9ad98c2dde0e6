package typescript

// This file finds expando properties: those that a function gets by assignment, as in toast.dismiss = () => {}.

// addExpandos adds the properties that the statements beside a function's declaration assign to it.
func (c *Checker) addExpandos(members *shape, function *node) {
	declaration := function
	if parent := function.Parent; parent.Is("variable_declarator") && parent.Parent.Has("const") && parent.Get("type") == nil {
		declaration = parent
	} else if !function.Is("function_declaration", "generator_function_declaration") {
		return
	}
	name := declaration.Get("name").Text()
	for _, statement := range declaration.Above("program", "statement_block").All() {
		assignment := statement.At(0)
		target := assignment.Get("left")
		if !statement.Is("expression_statement") || !assignment.Is("assignment_expression") || !target.Is("member_expression") || target.Get("object").Text() != name {
			continue
		}
		key := target.Get("property")
		if members.byName[key.Text()] == nil && c.shapeOf(c.builtinType("Function")).byName[key.Text()] == nil {
			value := later(func() *Type { return c.widen(c.typeOfExpression(assignment.Get("right"))) })
			members.add(&property{name: key.Text(), declarations: []*node{key}, value: value})
		}
	}
}

// declaresExpando reports whether the target of an assignment is the declaration of its property.
func (c *Checker) declaresExpando(target *node) bool {
	if !target.Is("member_expression") || !target.Get("object").Is("identifier") {
		return false
	}
	key := target.Get("property")
	p := c.propertyOf(c.typeOfExpression(target.Get("object")), key.Text())
	return p != nil && len(p.declarations) == 1 && p.declarations[0] == key
}
