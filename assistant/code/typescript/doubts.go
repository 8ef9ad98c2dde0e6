package typescript

import (
	"cmp"
	"slices"
	"strings"

	"aiserve/extractors"
)

// This file rules out the places that hold a member's name but cannot depend on it.

// MayMirror reports whether the type that holds a member may be passed for the one that holds another, or the reverse.
// Types fit by their structure, so nothing need name both. Two classes, or two named types, are taken to be apart.
func (c *Checker) MayMirror(member, other Place) bool {
	c.steps = 0
	first, second := c.holderOf(member), c.holderOf(other)
	own, others := c.membersOfHolder(first), c.membersOfHolder(second)
	switch {
	case first.Is("assignment_expression") || second.Is("assignment_expression"):
		return true // A function with expando properties may stand for any type that has them.
	case own == nil || others == nil:
		return false
	case isNamedType(first) && second.Is("class_body"):
		return covers(others, own)
	case first.Is("class_body"):
		return isNamedType(second) && covers(own, others)
	case isNamedType(first) && isNamedType(second):
		return false
	}
	return covers(own, others) || covers(others, own) || isSpread(first)
}

// covers reports whether one shape may have all the members that another requires.
func covers(has, wants *shape) bool {
	return has.rest == unknownMembers || !slices.ContainsFunc(wants.properties, func(p *property) bool { return !p.optional && has.byName[p.name] == nil })
}

// HasSibling reports whether the type or the literal that holds a member has another of some name.
func (c *Checker) HasSibling(member Place, name string) bool {
	c.steps = 0
	members := c.membersOfHolder(c.holderOf(member))
	return members != nil && members.byName[name] != nil
}

func isNamedType(body *node) bool {
	return body.Is("interface_body") || body.Parent.Is("type_alias_declaration")
}

// isSpread reports whether a literal is the value of a variable that becomes a part of another literal.
func isSpread(literal *node) bool {
	return literal.Parent.Is("variable_declarator") && strings.Contains(literal.Tree.File.Text, "..."+literal.Parent.Get("name").Text())
}

// holderOf gives the body, the literal or the tag in which a member is declared.
func (c *Checker) holderOf(place Place) *node {
	member := c.rootOf(place.File).Descend(place.Span)
	if !member.Is("shorthand_property_identifier") {
		member = member.Parent
	}
	if isField(member) {
		return member.Above("class_body")
	}
	return member.Parent
}

func (c *Checker) membersOfHolder(holder *node) *shape {
	switch {
	case holder.Is("object") || holder.Is(tagKinds...):
		return c.shapeOf(c.apparent(c.typeOfLiteral(holder)))
	case holder.Is("object_type"):
		return c.shapeOf(c.typeFrom(holder))
	case holder.Is("class_body", "interface_body"):
		return c.shapeOf(c.apparent(c.typeParameter(holder.Parent)))
	}
	return nil
}

// meaningOfString explains a string that is the name and no more. Unless its place rules that out, it may be a key.
func (c *Checker) meaningOfString(n *node) Meaning {
	switch parent := n.Parent; {
	case n.Field == "source" || isNamespace(parent) || parent.Is("enum_assignment"):
		return nothing
	case parent.Is("subscript_expression") && n.Field == "index":
		return onlyPossible(c.meaningOfRead(n.At(0), c.typeOfExpression(parent.Get("object"))))
	case parent.Is("literal_type") && parent.Parent.Is("lookup_type"):
		return onlyPossible(c.meaningOfRead(n.At(0), c.typeFrom(parent.Parent.At(0))))
	case parent.Is("literal_type"):
		for parent.Is("literal_type", "union_type", "type_annotation") {
			parent = parent.Parent
		}
		if parent.Is("property_signature", "public_field_definition") {
			return nothing
		}
	default:
		if p := c.takerOf(n); p != nil && len(p.declarations) > 0 && !slices.ContainsFunc(p.declarations, func(d *node) bool { return !c.listsStrings(d.Get("type")) }) {
			return nothing
		}
	}
	return Meaning{}
}

func onlyPossible(m Meaning) Meaning {
	if m.Certainty != Known {
		return Meaning{}
	}
	return Meaning{Certainty: Known, Possible: append(m.Declarations, m.Possible...)}
}

// takerOf finds the property that a value is stored in or compared with, or nil.
func (c *Checker) takerOf(value *node) *property {
	var other *node
	switch parent := value.Parent; {
	case parent.Is("pair", "jsx_attribute") && value == valueOf(parent):
		if holder := c.expectedOfLiteral(parent.Parent, nil); holder != nil {
			return c.propertyOf(holder, unquoted(nameOf(parent)))
		}
	case parent.Is("binary_expression", "assignment_expression"):
		other = unwrapped(parent.Get("left"))
	case parent.Is("switch_case"):
		other = unwrapped(parent.Parent.Parent.Get("value"))
	}
	if other.Is("member_expression") {
		return c.propertyOf(c.nonNullish(c.typeOfExpression(other.Get("object"))), other.Get("property").Text())
	}
	return nil
}

// listsStrings reports whether a type spells out its values, as "a" | "b" does and keyof T does not.
func (c *Checker) listsStrings(n *node) bool {
	if !c.enter() {
		return false
	}
	defer c.leave()
	if n.Is("type_identifier") {
		alias := c.lookup(n, n.Text(), typeSpace).in(typeSpace)
		return alias.Is("type_alias_declaration") && c.listsStrings(alias.Get("value"))
	}
	return n.Is("literal_type") || n.Is("type_annotation", "union_type") && !slices.ContainsFunc(n.Children, func(part *node) bool { return !c.listsStrings(part) })
}

// TakesWholeModule reports whether a file may hold a module as a value: through import * as, import(), require() or a test's requireActual().
func TakesWholeModule(file *extractors.File) bool {
	type answer struct{ takes bool }
	return extractors.Derived(file, func(*extractors.File) *answer {
		tree := file.Syntax()
		if tree == nil {
			return &answer{true}
		}
		found := false
		walk(tree.Root, func(n *node) bool {
			callee := n.Get("function")
			name := cmp.Or(callee.Get("property"), callee.Find("identifier"), callee).Text()
			found = found || n.Is("namespace_import", "import_require_clause") || strings.HasPrefix(name, "import") || strings.HasPrefix(name, "require")
			return !found
		})
		return &answer{found}
	}).takes
}
