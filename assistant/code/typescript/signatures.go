package typescript

import "slices"

// signature is one way to call a function.
type signature struct {
	node       *node   // nil for the constructor of a class that declares none
	generics   []*Type // the type parameters that a call has yet to give
	arguments  mapper  // for the type parameters that have been given
	constructs *Type   // the result, if it is a class's constructor

	parameters *tupleBuilder
}

func (c *Checker) signatureOf(function *node) *signature {
	return &signature{node: function, generics: c.ownTypeParameters(function)}
}

// overloads gives the signatures of a function. Where some have no body, they hide the one that has.
func (c *Checker) overloads(declarations []*node) []*signature {
	if slices.ContainsFunc(declarations, func(d *node) bool { return d.Get("body") == nil }) {
		declarations = slices.DeleteFunc(slices.Clone(declarations), func(d *node) bool { return d.Get("body") != nil })
	}
	return mapped(declarations, c.signatureOf)
}

func (c *Checker) functionType(declarations ...*node) *Type {
	return c.anonymous(declarations[0], "", func() *shape {
		if declarations[0].Is("constructor_type") {
			return &shape{constructs: c.overloads(declarations)}
		}
		members := &shape{calls: c.overloads(declarations)}
		c.addExpandos(members, declarations[0])
		return members
	})
}

// instantiateSignature replaces the type parameters around a signature, and leaves its own.
func (c *Checker) instantiateSignature(s *signature, m mapper) *signature {
	for _, own := range s.generics {
		m = m.with(own, own)
	}
	result := &signature{node: s.node, generics: s.generics, arguments: c.compose(s.arguments, m)}
	if s.constructs != nil {
		result.constructs = c.instantiate(s.constructs, m)
	}
	return result
}

// applied gives a signature's own type parameters their values.
func (c *Checker) applied(s *signature, m mapper) *signature {
	if len(s.generics) == 0 {
		return s
	}
	return c.instantiateSignature(&signature{node: s.node, arguments: s.arguments, constructs: s.constructs}, m)
}

func (c *Checker) withTypeArguments(s *signature, arguments []*Type) *signature {
	return c.applied(s, substitute(s.generics, c.withDefaults(s.generics, arguments, s.arguments)))
}

// erased replaces a signature's own type parameters by any.
func (c *Checker) erased(s *signature) *signature {
	return c.applied(s, substitute(s.generics, mapped(s.generics, func(*Type) *Type { return anyType })))
}

// constrained replaces a signature's own type parameters by their constraints.
func (c *Checker) constrained(s *signature) *signature {
	return c.applied(s, c.solution(&inference{parameters: s.generics, outer: s.arguments, exact: true}, nil))
}

func (c *Checker) parametersIn(s *signature) tupleBuilder {
	if s.parameters != nil {
		return *s.parameters
	}
	var b tupleBuilder
	cutoffs := c.cutoffs
	for _, parameter := range parametersOf(s.node) {
		item := required
		if parameter.Get("pattern").Is("rest_pattern") {
			item = spread
		} else if parameter.Is("optional_parameter") || parameter.Get("value") != nil {
			item = optional
		}
		c.addItem(&b, c.expand(c.instantiate(c.typeOfBinding(parameter), s.arguments)), item)
	}
	// A last parameter that takes void may be left out.
	for i := len(b.parts) - 1; i >= 0 && (b.items[i] != required || b.parts[i].some(func(t *Type) bool { return t == voidType })); i-- {
		b.items[i] = max(b.items[i], optional)
	}
	if c.cutoffs == cutoffs {
		s.parameters = &b
	}
	return b
}

// thisIn gives the type that a signature demands of "this", or nil.
func (c *Checker) thisIn(s *signature) *Type {
	if this := thisParameter(s.node); this != nil {
		return c.instantiate(c.typeFrom(this.Get("type")), s.arguments)
	}
	return nil
}

func (c *Checker) resultOf(s *signature) *Type {
	if s.constructs != nil {
		return s.constructs
	}
	if annotation := resultAnnotation(s.node); annotation != nil {
		return c.expand(c.instantiate(c.typeFrom(annotation), s.arguments))
	}
	if c.results[s.node] == nil {
		c.results[s.node] = later(func() *Type { return c.inferResult(s.node) })
	}
	return c.instantiate(c.force(c.results[s.node]), s.arguments)
}

// inferResult gives the type of what a function's body returns.
func (c *Checker) inferResult(function *node) *Type {
	body := function.Get("body")
	if body == nil {
		return anyType
	}
	returned := []*node{body}
	if function.Has("*") {
		returned = mapped(inOwnBody(function, "yield_expression"), func(n *node) *node { return n.At(0) })
	} else if body.Is("statement_block") {
		returned = mapped(inOwnBody(function, "return_statement"), func(n *node) *node { return n.At(0) })
	}
	var results []*Type
	for _, value := range returned {
		switch {
		case value == nil:
			results = append(results, undefinedType)
		case c.callsItself(function, value):
		case value.Parent.Is("yield_expression") && value.Parent.Has("*"):
			results = append(results, c.iterated(c.typeOfExpression(value)))
		case function.Has("async"):
			results = append(results, c.awaited(c.typeOfStored(value)))
		default:
			results = append(results, c.typeOfStored(value))
		}
	}
	result := c.reducedUnion(results...)
	if len(returned) == 0 && !body.At(-1).Is("throw_statement") || result == undefinedType {
		result = voidType
	}
	switch {
	case function.Has("*") && function.Has("async"):
		return c.builtinType("AsyncGenerator", result, anyType, anyType)
	case function.Has("*"):
		return c.builtinType("Generator", result, anyType, anyType)
	case function.Has("async"):
		return c.builtinType("Promise", result)
	}
	return result
}

func (c *Checker) callsItself(function, value *node) bool {
	callee := value.Get("function")
	return callee.Is("identifier") && c.lookup(callee, callee.Text(), valueSpace).in(valueSpace) == function
}

// callSignatures lists the ways to call a value of type t. For a union they are those of its first function.
func (c *Checker) callSignatures(t *Type) []*signature {
	for _, each := range c.apparent(t).alternatives() {
		if calls := c.shapeOf(each).calls; len(calls) > 0 {
			return calls
		}
	}
	return nil
}

// resultOfAny gives the result of a function, whatever its arguments.
func (c *Checker) resultOfAny(function *Type) *Type {
	if calls := c.callSignatures(function); len(calls) > 0 {
		return c.resultOf(c.constrained(calls[len(calls)-1]))
	}
	return opaqueType
}

func (c *Checker) firstParameter(function *Type) *Type {
	if calls := c.callSignatures(function); len(calls) > 0 {
		if t := c.itemAt(c.parametersIn(calls[0]), 0, 0); t != nil {
			return t
		}
	}
	return opaqueType
}

// predicate is a result such as "x is Cart" or "asserts x".
type predicate struct {
	parameter int   // -1 for "this"
	narrowed  *Type // nil if the argument is only asserted to be true
	asserts   bool
}

// predicateOf gives what a call of s shows about an argument, or nil.
func (c *Checker) predicateOf(s *signature) *predicate {
	n, p := resultAnnotation(s.node), &predicate{}
	if n == nil {
		return c.inferPredicate(s)
	}
	if p.asserts = n.Is("asserts"); p.asserts {
		n = n.At(0)
	}
	if n.Is("type_predicate") {
		p.narrowed, n = c.instantiate(c.typeFrom(n.Get("type")), s.arguments), n.At(0)
	} else if !p.asserts {
		return nil
	}
	p.parameter = slices.IndexFunc(parametersOf(s.node), func(parameter *node) bool { return nameOf(parameter).Text() == n.Text() })
	return p
}

// inferPredicate treats a function such as x => x.kind === "cart" as the type guard that it is.
func (c *Checker) inferPredicate(s *signature) *predicate {
	test, parameters := s.node.Get("body"), parametersOf(s.node)
	if test.Is("statement_block") && len(test.Children) == 1 && test.At(0).Is("return_statement") {
		test = test.At(0).At(0)
	}
	if len(parameters) == 0 || !nameOf(parameters[0]).Is("identifier") || !unwrapped(test).Is("binary_expression", "call_expression", "unary_expression") {
		return nil
	}
	declared := c.typeOfBinding(parameters[0])
	f := c.flowOf(nameOf(parameters[0]), declared)
	narrowed := f.assume(test, declared, true)
	if narrowed == declared || f.assume(test, narrowed, false) != neverType {
		return nil
	}
	return &predicate{narrowed: c.instantiate(narrowed, s.arguments)}
}
