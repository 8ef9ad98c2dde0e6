package typescript

// This file infers type arguments from the functions that a call is given.

// inferSignatures pairs overloads from the last to the first.
func (c *Checker) inferSignatures(in *inference, source *Type, has, wants []*signature) {
	if len(has) == 0 {
		return
	}
	for i, wanted := range wants {
		own := has[max(0, len(has)-len(wants)+i)]
		if !in.patient || !isContextSensitive(source.node) {
			c.inferSignature(in, own, wanted)
			continue
		}
		strength := in.strength
		in.waiting = append(in.waiting, func() {
			c.fixParameters(in, source.node, wanted)
			in.weakened(strength, func() { c.inferSignature(in, own, wanted) })
		})
	}
}

func (c *Checker) inferSignature(in *inference, source, target *signature) {
	target = c.erased(target)
	given := c.parametersIn(target)
	if len(source.generics) > 0 && !in.exact {
		source = c.fittedTo(source, given, c.solution(in, nil))
	}
	source = c.constrained(source)
	takes := c.parametersIn(source)
	in.contravariant = !in.contravariant
	if isContextSensitive(source.node) && !in.exact && !given.isOpen() { // Only its annotations are news.
		for i, parameter := range parametersOf(source.node) {
			if i < min(takes.fixed(), given.fixed()) && parameter.Get("type") != nil {
				c.infer(in, takes.parts[i], given.parts[i])
			}
		}
	} else {
		c.inferItems(in, takes, given)
	}
	if own, wanted := c.thisIn(source), c.thisIn(target); own != nil && wanted != nil {
		c.infer(in, own, wanted)
	}
	in.contravariant = !in.contravariant

	if resultAnnotation(target.node).Is("type_predicate") {
		if own := c.predicateOf(source); own != nil && own.narrowed != nil {
			c.infer(in, own.narrowed, c.predicateOf(target).narrowed)
		}
	} else if result := c.resultOf(target); result.generic {
		c.infer(in, c.resultOf(source), result)
	}
}

// fittedTo instantiates a generic function that is passed as a callback, for the arguments that it will be given.
func (c *Checker) fittedTo(generic *signature, given tupleBuilder, soFar mapper) *signature {
	in := &inference{parameters: generic.generics, outer: generic.arguments}
	given.parts = mapped(given.parts, func(t *Type) *Type { return c.instantiate(t, soFar) })
	c.inferItems(in, given, c.parametersIn(generic))
	return c.applied(generic, c.solution(in, nil))
}
