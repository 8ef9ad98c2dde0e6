package typescript

// This file evaluates T extends U ? X : Y.

// conditional picks a branch of t, or gives t itself if type parameters leave the choice open.
func (c *Checker) conditional(t *Type) *Type {
	if result := c.conditionals[t]; result != nil {
		return result
	}
	if !c.enter() {
		return opaqueType
	}
	defer c.leave()
	c.conditionals[t] = opaqueType // in case it depends on itself
	cutoffs := c.cutoffs
	var result *Type
	if parameter := c.typeFrom(t.node.Get("left")); parameter.kind == parameterKind {
		checked := c.withoutImpossible(c.expand(c.instantiate(parameter, t.arguments())))
		result = c.mapType(checked, func(each *Type) *Type { return c.chooseBranch(c.withArgument(t, parameter, each)) })
	} else {
		result = c.chooseBranch(t)
	}
	if c.conditionals[t] = result; result == opaqueType && c.cutoffs > cutoffs {
		delete(c.conditionals, t)
	}
	return result
}

func (c *Checker) chooseBranch(t *Type) *Type {
	checked, pattern := c.partOf(t, t.node.Get("left")), c.partOf(t, t.node.Get("right"))
	if checked == opaqueType || pattern == opaqueType {
		return opaqueType
	}
	if c.defersChoice(checked) {
		return t
	} else if checked.kind == foreignKind && checked.text == "" {
		return checked
	}
	arguments := t.arguments()
	if inferred := c.ownTypeParameters(t.node); len(inferred) > 0 {
		in := &inference{parameters: inferred, outer: arguments, exact: true}
		c.infer(in, checked, pattern)
		values := mapped(inferred, c.solution(in, nil))
		pattern = c.instantiate(pattern, substitute(inferred, values))
		for i, parameter := range inferred {
			arguments = arguments.with(parameter, values[i])
		}
	}
	branch := func(field string) *Type { return c.instantiate(c.typeFrom(t.node.Get(field)), arguments) }
	switch {
	case c.defersChoice(pattern):
		return t
	case pattern == anyType || pattern == unknownType:
		return branch("consequence")
	case checked == anyType:
		return c.union(branch("consequence"), branch("alternative"))
	case c.isAssignable(checked, pattern):
		return branch("consequence")
	case (checked.generic || pattern.generic) && c.mayBeAssignable(checked, pattern):
		return t
	}
	return branch("alternative")
}

// defersChoice reports whether t is generic, or is a generic type in brackets, as in [T] extends [never].
func (c *Checker) defersChoice(t *Type) bool {
	if t.kind == tupleKind && len(t.parts) == 1 {
		return c.isGeneric(t.parts[0]) || c.isGeneric(t)
	}
	return c.isGeneric(t)
}

// branches gives both results of a conditional type that is still open.
func (c *Checker) branches(t *Type) []*Type {
	return []*Type{c.partOf(t, t.node.Get("consequence")), c.partOf(t, t.node.Get("alternative"))}
}

func (c *Checker) constraintOfConditional(t *Type) *Type {
	if parameter := c.typeFrom(t.node.Get("left")); parameter.kind == parameterKind {
		checked := c.instantiate(parameter, t.arguments())
		if constraint := c.baseConstraint(checked); constraint != checked && constraint != unknownType {
			if result := c.conditional(c.withArgument(t, parameter, constraint)); result != neverType {
				return c.baseConstraint(result)
			}
		}
	}
	branches := c.branches(t)
	if c.typeFrom(t.node.Get("left")) == c.typeFrom(t.node.Get("consequence")) { // as in Extract<T, U>
		branches[0] = c.intersection(branches[0], c.partOf(t, t.node.Get("right")))
	}
	for i, branch := range branches {
		if branch == anyType {
			return c.baseConstraint(branches[1-i])
		}
	}
	return c.baseConstraint(c.union(branches...))
}
