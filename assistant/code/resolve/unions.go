package resolve

import (
	"slices"

	"aiserve/extractors"
)

// approximately marks values as possibilities, of which the language may allow fewer.
func approximately(values []value) []value {
	values = slices.Clone(values)
	for i := range values {
		values[i].approximate = true
	}
	return values
}

// ofOneChoice passes on the results of using one of several choices. They are approximate if there was a choice to make.
func ofOneChoice(choices, results []value) []value {
	if len(choices) > 1 {
		return approximately(results)
	}
	return results
}

// tagged keeps the types of the union t that a Tagged expression does not rule out.
func (r *Resolver) tagged(t value, test *extractors.Expr) []value {
	if !t.is(extractors.Type) || !r.enter() {
		return single(t)
	}
	defer r.leave()
	if t.Type != nil && t.Type.Op == extractors.Union && len(t.Members) == 0 {
		parts := r.instances(t.Type, r.declarationScope(t))
		if len(parts) >= maxChoices { // the type that fits may have been cut off
			return single(t)
		}
		return flatMap(parts, func(part value) []value { return r.tagged(part, test) })
	}
	members := r.members(t, test.Name)
	mayFit := func(member value) bool {
		return member.Symbol == nil || member.Tags == nil ||
			slices.ContainsFunc(test.Args, func(tag *extractors.Expr) bool { return slices.Contains(member.Tags, tag.Name) })
	}
	if len(members) > 0 && !slices.ContainsFunc(members, mayFit) {
		return nil
	}
	return single(t)
}

// sharedByUnion gives the members that a mention reads from every type of a union, and that must therefore keep one name.
func (s *Survey) sharedByUnion(at site) []value {
	isUnsure := func(v value) bool { return v.approximate || v.guess || !s.isNamesake(v) }
	if at.Unnarrowed == nil || len(at.refers) < 2 || len(at.refers) >= maxChoices || slices.ContainsFunc(at.refers, isUnsure) {
		return nil
	}
	r := s.resolver
	r.steps, r.origin = 0, at.source
	for _, name := range at.Unnarrowed.Earlier {
		if r.mayDiscriminate(at.receiver, name) {
			return nil
		}
	}
	return at.refers
}

// mayDiscriminate reports whether a test of a member could tell the types of a union apart, as one of kind: "circle" does.
func (r *Resolver) mayDiscriminate(union []value, name string) bool {
	members := flatMap(union, func(t value) []value { return r.members(t, name) })
	return len(members) > 1 && slices.ContainsFunc(members, func(m value) bool {
		// A type such as true, null or an enum's case evaluates to nothing.
		return m.is(extractors.Variable) && (m.Tags != nil || len(r.typeOf(m)) == 0)
	})
}
