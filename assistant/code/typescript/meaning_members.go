package typescript

import "slices"

// This file explains the names of members, where they are read, declared and set.

// meaningOfRead explains a member that is read from a value of type t.
func (c *Checker) meaningOfRead(name *node, t *Type) Meaning {
	t = c.apparent(c.nonNullish(t))
	p := c.propertyOf(t, name.Text())
	if p == nil {
		return c.meaningOfMissing(t, name.Text())
	}
	places := placesOf(name, p.declarations)
	switch {
	case p.isComputed && len(places) == 0:
		return Meaning{Certainty: Untyped}
	case p.isOpen:
		return Meaning{Certainty: Known, Possible: places}
	case !p.isShared || !slices.ContainsFunc(p.joined, func(part *property) bool { return !slices.Equal(part.declarations, p.joined[0].declarations) }):
		return Meaning{Certainty: Known, Declarations: places}
	case p.isPartial || c.mayBeNarrowed(name):
		return Meaning{Certainty: Known, Possible: places}
	case mustShare(name, p):
		return Meaning{Certainty: Known, Declarations: places, Tied: places}
	}
	return Meaning{Certainty: Known, Declarations: places}
}

// mustShare reports whether all the declarations of a member that is read from a union must keep one name. That is not
// known where an intersection has two, of which one is enough.
func mustShare(name *node, p *property) bool {
	return slices.ContainsFunc(p.declarations, func(d *node) bool { return d.Tree != builtins() }) &&
		!slices.ContainsFunc(p.joined, func(part *property) bool { return len(part.joined) > 1 }) &&
		!isTestedByString(name)
}

// mayBeNarrowed reports whether the holder of a member may have fewer types than it seems to.
func (c *Checker) mayBeNarrowed(member *node) bool {
	if pattern := member.Above("object_pattern"); pattern != nil && !member.Parent.Is("member_expression") {
		return pattern.Parent.Is("assignment_expression") || c.flows.unreadGuards[unwrapped(pattern.Parent.Get("value"))]
	}
	return c.flows.unreadGuards[unwrapped(member.Parent.Get("object"))]
}

// isTestedByString reports whether the function around a member has a test such as "size" in shape. Which types
// that selects depends on which of them a rename changes, so a person must choose.
func isTestedByString(member *node) (found bool) {
	walk(member.Above(functionKinds...), func(n *node) bool {
		found = found || n.Is("binary_expression") && n.Has("in") && n.At(0).Is("string") && unquoted(n.At(0)) == member.Text()
		return !found && n.Start < member.Start
	})
	return found
}

// meaningOfMissing explains a member that t is not known to have.
func (c *Checker) meaningOfMissing(t *Type, name string) Meaning {
	isElsewhere := func(each *Type) bool {
		return c.shapeOf(each).rest == foreignMembers && !each.isVague()
	}
	switch {
	case t == anyType:
		return Meaning{Certainty: Untyped}
	case t != neverType && t.every(isElsewhere):
		return nothing
	case t.some(func(each *Type) bool { return c.indexValue(each, c.keyType(name)) != nil }):
		return Meaning{Certainty: Untyped}
	}
	return Meaning{}
}

// meaningOfDeclaredMember explains a member in the body of a type.
func (c *Checker) meaningOfDeclaredMember(member, body *node) Meaning {
	name := nameOf(member)
	meaning := Meaning{Certainty: Known, Declarations: placesOf(name, []*node{member})}
	siblings := body.All()
	if body.Is("class_body", "interface_body") {
		siblings = ownMembers(c.symbolOf(body.Parent), member.Has("static"))
	}
	meaning.Tied = slices.Concat(meaning.Declarations, placesOf(name, siblings))
	if clause := extendsClause(body.Parent); member.Has("static") && clause != nil {
		// Code in the base may reach either through "this".
		if p := c.propertyOf(c.typeOfExpression(clause.Get("value")), name.Text()); p != nil {
			meaning.Possible = placesOf(name, p.declarations)
		}
	} else if !member.Has("static") && body.Is("class_body", "interface_body") && name.Text()[0] != '#' {
		for _, p := range c.inheritedBy(body.Parent, name.Text()) {
			meaning.Tied = append(meaning.Tied, placesOf(name, p.declarations)...)
		}
	}
	return meaning
}

// meaningOfKey explains a key of an object literal or an attribute of a tag. It declares a property, and sets that of the expected type.
func (c *Checker) meaningOfKey(member *node) Meaning {
	name, literal := nameOf(member), member.Parent
	if literal.Is(tagKinds...) && isIntrinsicTag(literal) {
		return nothing
	}
	own := placesOf(name, literal.Children)
	meaning := Meaning{Certainty: Known, Declarations: own, Tied: own}
	set, _ := c.setBy(member, nil)
	if len(set) == 0 {
		// The literal gives a type parameter its value, but must still suit its constraint, or the use of the result.
		if demanded, isRequired := c.setBy(member, member); isRequired && len(demanded) == 1 {
			set = demanded
		} else {
			meaning.Possible = append(demanded, c.setInAnyForm(member)...)
		}
	}
	if meaning.Declarations = slices.Concat(own, set); len(set) == 1 {
		meaning.Tied = meaning.Declarations
	} else if len(set) > 1 {
		meaning.Choices = c.choicesOf(member)
	}
	return meaning
}

// choicesOf lists what a key sets in each expected type for which its literal has all the required keys.
// If the literal suits none, as a half-written one may not, each is a choice.
func (c *Checker) choicesOf(member *node) [][]Place {
	name, given := nameOf(member), c.typeOfLiteral(member.Parent)
	expected := c.expectedOfLiteral(member.Parent, nil)
	if expected == nil {
		return nil
	}
	var all, suited [][]Place
	for _, each := range expected.alternatives() {
		p := c.propertyOf(each, name.Text())
		if p == nil {
			continue
		}
		if places := placesOf(name, declaredApartFrom(member, p)); len(places) > 0 {
			all = append(all, places)
			wanted := c.shapeOf(c.apparent(each))
			if given.some(func(form *Type) bool { return covers(c.shapeOf(c.apparent(form)), wanted) }) {
				suited = append(suited, places)
			}
		}
	}
	if len(suited) == 0 {
		return all
	}
	return suited
}

// declaredApartFrom gives the declarations of a property that are not in a key's own literal.
func declaredApartFrom(member *node, p *property) []*node {
	return slices.DeleteFunc(slices.Clone(p.declarations), func(d *node) bool { return d.Parent == member.Parent })
}

// setBy lists the properties of the expected type that a key sets, apart from itself.
func (c *Checker) setBy(member, asker *node) (places []Place, isRequired bool) {
	expected := c.expectedOfLiteral(member.Parent, asker)
	if expected == nil {
		return nil, false
	}
	for _, each := range expected.alternatives() {
		if p := c.propertyOf(each, nameOf(member).Text()); p != nil {
			isRequired = !p.optional
			for _, place := range placesOf(nameOf(member), declaredApartFrom(member, p)) {
				if !slices.Contains(places, place) {
					places = append(places, place)
				}
			}
		}
	}
	return places, isRequired
}

// setInAnyForm lists the properties of a key's name in all the types of an expected union, even those that its tags rule out.
func (c *Checker) setInAnyForm(member *node) []Place {
	if expected := c.contextualType(member.Parent, nil); expected != nil && member.Parent.Is("object") {
		if p := c.propertyOf(c.nonNullish(expected), nameOf(member).Text()); p != nil {
			return placesOf(nameOf(member), p.declarations)
		}
	}
	return nil
}
