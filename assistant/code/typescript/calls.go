package typescript

import "slices"

// call is a call, a "new" or a JSX tag, with the signature that it uses.
type call struct {
	node      *node
	arguments []*node // a tag is its own only argument
	callee    *Type

	generic   *signature // the overload that is being tried or was chosen, or nil
	inference *inference // nil unless type arguments are inferred
	resolved  *signature // with its type arguments
	done      bool
}

// resolveCall chooses a call's overload and infers its type arguments. The code in its arguments
// may ask about the call meanwhile, and then sees how far it has got.
func (c *Checker) resolveCall(n *node) *call {
	if c.calls[n] != nil {
		return c.calls[n]
	}
	// The call around this one must start first. It may well resolve this one.
	expected := c.contextualType(n, n)
	if c.calls[n] != nil {
		return c.calls[n]
	}
	k := &call{node: n, arguments: n.Get("arguments").All(), callee: opaqueType}
	if n.Is(tagKinds...) {
		k.arguments = []*node{n}
	} else if n.Get("arguments").Is("template_string") {
		k.arguments = nil
	}
	c.calls[n] = k
	cutoffs := c.cutoffs
	c.chooseOverload(k, c.candidatesOf(k), expected)
	if k.done = true; k.callee == opaqueType && c.cutoffs > cutoffs {
		delete(c.calls, n)
	}
	return k
}

func (c *Checker) candidatesOf(k *call) []*signature {
	callee := k.node.At(0)
	if callee.Is("super") {
		if clause := extendsClause(k.node.Above(classKinds...)); clause != nil {
			return c.inheritedConstructors(clause)
		}
		return nil
	}
	if k.node.Is(tagKinds...) && isIntrinsicTag(k.node) {
		return nil
	}
	k.callee = c.apparent(c.nonNullish(c.typeOfExpression(callee)))
	if calls := c.callSignatures(k.callee); !k.node.Is("new_expression") && (len(calls) > 0 || k.node.Is("call_expression")) {
		return calls
	}
	for _, each := range k.callee.alternatives() {
		if constructs := c.shapeOf(each).constructs; len(constructs) > 0 {
			return constructs
		}
	}
	return nil
}

func (c *Checker) chooseOverload(k *call, candidates []*signature, expected *Type) {
	if len(candidates) > 1 {
		if fitting := slices.DeleteFunc(slices.Clone(candidates), func(s *signature) bool { return !c.takesCount(k, s) }); len(fitting) > 0 {
			candidates = fitting
		}
	}
	if len(candidates) == 0 {
		return
	}
	// An argument of type any suits the overload that takes any better than the first.
	hasAny := len(candidates) > 1 && slices.ContainsFunc(k.arguments, func(a *node) bool {
		return a.Is("identifier", "member_expression", "as_expression") && c.typeOfExpression(a).isAny()
	})
	chosen := slices.IndexFunc(candidates, func(s *signature) bool { return hasAny && c.suits(k, s, expected, subtyping) })
	if chosen < 0 && len(candidates) > 1 {
		chosen = slices.IndexFunc(candidates, func(s *signature) bool { return c.suits(k, s, expected, 0) })
	}
	if chosen < 0 {
		c.try(k, candidates[len(candidates)-1], expected)
	}
	if in := k.inference; in != nil {
		for i := 0; i < len(in.waiting); i++ {
			in.waiting[i]()
		}
		in.patient = false
		k.resolved = c.applied(k.generic, c.solution(in, nil))
	}
}

func (c *Checker) takesCount(k *call, s *signature) bool {
	if given := k.node.Get("type_arguments").All(); len(given) > len(s.generics) ||
		len(given) > 0 && len(given) < len(s.generics) && s.generics[len(given)].node.Get("value") == nil {
		return false
	}
	parameters := c.parametersIn(s)
	if i := slices.IndexFunc(k.arguments, func(a *node) bool { return a.Is("spread_element") }); i >= 0 {
		return parameters.isOpen() && i >= parameters.minLength() || c.typeOfExpression(k.arguments[i].At(0)).kind == tupleKind
	}
	return k.node.Is(tagKinds...) || len(k.arguments) >= parameters.minLength() && (parameters.isOpen() || len(k.arguments) <= len(parameters.parts))
}

// try makes s the call's signature, and infers what the arguments other than function literals show.
func (c *Checker) try(k *call, s *signature, expected *Type) {
	k.generic, k.resolved, k.inference = s, s, nil
	if given := k.node.Get("type_arguments"); given != nil || len(s.generics) == 0 {
		k.resolved = c.withTypeArguments(s, mapped(given.All(), c.typeFrom))
		return
	}
	in := &inference{parameters: s.generics, outer: s.arguments, patient: true}
	in.keepsTop = func(parameter *Type) bool { return slices.Contains(c.resultOf(s).alternatives(), parameter) }
	k.inference = in
	if expected != nil {
		in.weakened(fromResult, func() { c.infer(in, expected, c.resultOf(s)) })
		in.visited, in.waiting = nil, nil
	}
	if this, receiver := c.thisIn(s), unwrapped(k.node.At(0)).Get("object"); this != nil && receiver != nil {
		c.infer(in, c.nonNullish(c.typeOfExpression(receiver)), this)
	}
	parameters := c.parametersFor(k, s)
	for i, argument := range k.arguments {
		if fixed := parameters.fixed(); argument.Is("spread_element") || i == fixed && parameters.isOpen() && parameters.items[i] == spread {
			c.inferItems(in, c.argumentTuple(k.arguments[i:]), c.itemsOf(c.slice(parameters, i, 0)))
			return
		}
		if wanted := c.itemAt(parameters, i, len(k.arguments)); wanted != nil && wanted.generic {
			c.infer(in, c.typeOfArgument(k, argument), c.orUndefined(wanted, parameters, i))
		}
	}
	if last := len(parameters.parts) - 1; last == len(k.arguments) && parameters.items[last] == spread {
		c.infer(in, c.tuple(nil, nil), parameters.parts[last])
	}
}

// parametersFor gives what a call's arguments are matched with. The tag of a class takes its instance's props.
func (c *Checker) parametersFor(k *call, s *signature) tupleBuilder {
	if k.node.Is(tagKinds...) && s.constructs != nil {
		return tupleBuilder{[]*Type{c.typeOfMember(s.constructs, "props")}, []itemKind{required}}
	}
	return c.parametersIn(s)
}

func (c *Checker) typeOfArgument(k *call, argument *node) *Type {
	if argument == k.node {
		return c.typeOfLiteral(argument)
	}
	return c.typeOfExpression(argument)
}

func (c *Checker) argumentTuple(arguments []*node) (b tupleBuilder) {
	for _, argument := range arguments {
		if argument.Is("spread_element") {
			c.addItem(&b, c.typeOfExpression(argument.At(0)), spread)
		} else {
			c.addItem(&b, c.typeOfExpression(argument), required)
		}
	}
	return b
}

// suits tries an overload, and reports whether it takes the arguments.
func (c *Checker) suits(k *call, s *signature, expected *Type, how rules) bool {
	c.try(k, s, expected)
	tried := k.resolved
	if k.inference != nil {
		tried = c.applied(s, c.solution(k.inference, nil))
	}
	parameters, arguments := c.parametersFor(k, tried), c.argumentTuple(k.arguments)
	if k.node.Is(tagKinds...) {
		arguments.parts[0] = c.typeOfLiteral(k.node)
	}
	for i, argument := range arguments.parts[:arguments.fixed()] {
		wanted := c.itemAt(parameters, i, len(arguments.parts))
		if wanted != nil && (!c.compare(argument, c.orUndefined(wanted, parameters, i), how|tentative) || c.hasUnknownKey(argument, wanted)) {
			return false
		}
	}
	return !c.wantsMissingGuard(k, parameters)
}

// hasUnknownKey reports whether an object literal sets a property that the wanted type lacks.
func (c *Checker) hasUnknownKey(argument, wanted *Type) bool {
	if !argument.fresh || !argument.node.Is("object") || argument.node.Find("spread_element") != nil {
		return false
	}
	return slices.ContainsFunc(c.shapeOf(argument).properties, func(p *property) bool {
		return !c.apparent(c.nonNullish(wanted)).some(func(each *Type) bool {
			members := c.shapeOf(each)
			return members.byName[p.name] != nil || len(members.indexes) > 0 || members.rest == unknownMembers || each.kind == foreignKind ||
				len(members.properties) == 0 && len(members.calls) == 0
		})
	})
}

// wantsMissingGuard reports whether an overload takes a type guard where the call has a function literal that is none.
func (c *Checker) wantsMissingGuard(k *call, parameters tupleBuilder) bool {
	for i, argument := range k.arguments[:min(len(k.arguments), parameters.fixed())] {
		if wanted := c.callSignatures(parameters.parts[i]); isFunctionLiteral(argument) && len(wanted) == 1 &&
			resultAnnotation(wanted[0].node).Is("type_predicate") && c.predicateOf(c.signatureOf(argument)) == nil {
			return true
		}
	}
	return false
}

// expectedArgument gives the type of the parameter that takes an argument, or nil. See contextualType for asker.
func (c *Checker) expectedArgument(n, argument, asker *node) *Type {
	k := c.resolveCall(n)
	if k.generic == nil {
		return nil
	}
	i := slices.Index(k.arguments, argument)
	if k.inference == nil || k.done && asker == nil {
		var wanted []*Type // The argument must suit each function of a union.
		for _, s := range append([]*signature{k.resolved}, c.otherCallees(k)...) {
			if t := c.itemAt(c.parametersFor(k, s), i, len(k.arguments)); t != nil {
				wanted = append(wanted, t)
			}
		}
		if len(wanted) == 0 {
			return nil
		}
		return c.intersection(wanted...)
	}
	if wanted := c.itemAt(c.parametersFor(k, k.generic), i, len(k.arguments)); wanted != nil {
		return c.instantiate(wanted, c.solution(k.inference, asker))
	}
	return nil
}

func (c *Checker) typeOfCall(n *node) *Type {
	switch callee := n.At(0); {
	case callee.Is("import"):
		return c.builtinType("Promise", c.typeOfSymbol(c.whole(c.module(n.Get("arguments").At(0)))))
	case n.Parent.Is("variable_declarator") && (callee.Text() == "Symbol" || callee.Text() == "Symbol.for"):
		return c.uniqueSymbol(n.Parent)
	}
	k := c.resolveCall(n)
	switch {
	case !k.done:
		c.cutoffs++
		return opaqueType
	case k.callee.kind == foreignKind && n.Is("new_expression"):
		return c.foreign(k.callee.text, mapped(n.Get("type_arguments").All(), c.typeFrom))
	case k.callee.kind == foreignKind && n.Get("type_arguments") == nil:
		return c.unlistedMember(k.callee)
	case k.resolved == nil && (k.callee == anyType || c.isBuiltin(k.callee, "Function")):
		return anyType
	case k.resolved == nil:
		return opaqueType
	}
	return c.union(append(mapped(c.otherCallees(k), c.resultOf), c.resultOf(k.resolved))...)
}

// otherCallees lists the signatures, beside the chosen one, of a callee that is a union of plain functions.
func (c *Checker) otherCallees(k *call) (others []*signature) {
	for _, other := range k.callee.alternatives() {
		if calls := c.shapeOf(other).calls; k.callee.kind == unionKind && len(calls) == 1 && calls[0] != k.generic && len(calls[0].generics) == 0 {
			others = append(others, calls[0])
		}
	}
	return others
}

// isIntrinsicTag reports whether a tag is an element such as <div>, and no component.
func isIntrinsicTag(tag *node) bool {
	name := tag.Get("name")
	return name == nil || !name.Is("member_expression") && name.Text()[0] >= 'a' && name.Text()[0] <= 'z'
}
