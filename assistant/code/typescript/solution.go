package typescript

import (
	"cmp"
	"slices"
)

// solution maps each type parameter of an inference to the best of its candidates so far. If asker is
// not nil, the literals around it are no candidates, since their types depend on the answer.
func (c *Checker) solution(in *inference, asker *node) mapper {
	solved := map[*Type]*Type{}
	var solve mapper
	solve = func(parameter *Type) *Type {
		if !slices.Contains(in.parameters, parameter) {
			return parameter
		}
		if fixed := in.fixed[parameter]; fixed != nil {
			return fixed
		}
		if solved[parameter] == nil {
			solved[parameter] = unknownType // A constraint may name its own parameter.
			solved[parameter] = c.solveOne(in, parameter, asker, solved, c.compose(in.outer, solve))
		}
		return solved[parameter]
	}
	return solve
}

func (c *Checker) solveOne(in *inference, parameter *Type, asker *node, solved map[*Type]*Type, others mapper) *Type {
	all := in.candidates[parameter]
	candidates := slices.DeleteFunc(slices.Clone(all), func(each candidate) bool { return c.isLiteralAround(each.Type, asker) })
	chosen := c.chooseCandidate(in, parameter, candidates)
	if fallback := parameter.node.Get("value"); chosen == nil && fallback != nil && !in.exact &&
		(len(all) == 0 || isFunctionLiteral(asker) && parameter.node.Get("constraint") == nil) {
		return c.instantiate(c.typeFrom(fallback), others)
	}
	if chosen != nil {
		solved[parameter] = chosen
	}
	constraint := c.instantiate(c.declaredConstraint(parameter), others)
	isUnfit := func(t *Type) bool { return !c.compare(t, constraint, tentative|permissive) }
	if chosen != nil && isUnfit(chosen) {
		chosen = c.chooseCandidate(in, parameter, slices.DeleteFunc(candidates, func(each candidate) bool { return len(all) == 1 || isUnfit(each.Type) }))
	}
	return cmp.Or(chosen, constraint)
}

// fixParameters settles the type parameters from which a function literal's parameters take their types.
func (c *Checker) fixParameters(in *inference, function *node, wanted *signature) {
	if in.fixed == nil {
		in.fixed = map[*Type]*Type{}
	}
	solve := c.solution(in, function)
	fix := func(parameter *Type) *Type {
		holdsFunction := func(each candidate) bool { return each.node != function && c.isLiteralAround(each.Type, function) }
		if slices.Contains(in.parameters, parameter) && !slices.ContainsFunc(in.candidates[parameter], holdsFunction) {
			in.fixed[parameter] = solve(parameter)
		}
		return parameter
	}
	for i, parameter := range parametersOf(function) {
		if given := c.itemAt(c.parametersIn(wanted), i, 0); given != nil && parameter.Get("type") == nil {
			c.instantiate(given, fix)
		}
	}
}

// isLiteralAround reports whether t is the type of a literal that holds a node, or is a list or a union of such.
func (c *Checker) isLiteralAround(t *Type, inner *node) bool {
	if inner == nil {
		return false
	}
	if t.is(unionKind, tupleKind) || c.isArray(t) {
		return slices.ContainsFunc(t.parts, func(part *Type) bool { return c.isLiteralAround(part, inner) }) || encloses(t.node, inner)
	}
	return t.kind == anonymousKind && encloses(t.node, inner) && (t.node.Is("object") || t.node.Is(tagKinds...) || isFunctionLiteral(t.node))
}

// chooseCandidate gives nil if there is none.
func (c *Checker) chooseCandidate(in *inference, parameter *Type, candidates []candidate) *Type {
	if len(candidates) == 0 {
		return nil
	}
	best := slices.MinFunc(candidates, func(a, b candidate) int { return int(a.strength) - int(b.strength) }).strength
	var lower, upper []*Type // the bounds
	for _, each := range candidates {
		if each.strength == best && each.contravariant {
			upper = append(upper, each.Type)
		} else if each.strength == best {
			lower = append(lower, each.Type)
		}
	}
	switch {
	case in.exact && len(lower) > 0:
		return c.reducedUnion(lower...)
	case in.exact:
		return c.intersection(upper...)
	case len(lower) > 0 && best == fromResult:
		return c.union(lower...)
	case len(lower) > 0:
		chosen := c.commonSupertype(mapped(lower, func(t *Type) *Type { return c.widenCandidate(in, parameter, t) }))
		if len(upper) == 0 || chosen != neverType && chosen != anyType && slices.ContainsFunc(upper, func(t *Type) bool { return c.compare(chosen, t, tentative) }) {
			return chosen
		}
	}
	chosen := upper[0]
	for _, t := range upper[1:] {
		if c.isSubtype(t, chosen) {
			chosen = t
		}
	}
	return chosen
}

// widenCandidate widens a literal, unless its type parameter asks for one or is the function's whole result.
func (c *Checker) widenCandidate(in *inference, parameter, t *Type) *Type {
	if parameter.node.Has("const") {
		return c.constant(t)
	}
	constraint := c.baseConstraint(c.instantiate(c.declaredConstraint(parameter), in.outer))
	return c.mapType(t, func(each *Type) *Type {
		switch {
		case each.kind == literalKind && constraint.some((*Type).isPrimitive):
			return regular(each)
		case each.kind == literalKind && in.keepsTop != nil && in.keepsTop(parameter):
			return each
		case each.kind == tupleKind && each.fresh && constraint.some(func(t *Type) bool { return t.kind == tupleKind }):
			return c.tuple(mapped(each.parts, c.widen), each.items)
		case each.kind == tupleKind && each.node == nil: // the arguments for a rest parameter
			return c.tuple(mapped(each.parts, func(item *Type) *Type { return c.widenFor(item, c.iterated(constraint)) }), each.items)
		}
		return c.widen(each)
	})
}

func (c *Checker) commonSupertype(candidates []*Type) *Type {
	all := c.union(candidates...)
	if all.isAny() || all.every((*Type).isPrimitive) || len(candidates) == 1 {
		return all
	}
	var literals []*Type
	chosen := neverType
	for _, t := range candidates {
		if t = c.nonNullish(t); t.node.Is("object") {
			literals = append(literals, t)
		} else if c.compare(chosen, t, subtyping|tentative) {
			chosen = t
		}
	}
	if literal := c.union(literals...); c.compare(chosen, literal, subtyping|tentative) {
		chosen = literal
	}
	return c.union(chosen, c.filter(all, (*Type).isNullish))
}
