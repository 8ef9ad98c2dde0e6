package extractors

import (
	"slices"
	"strings"
)

// This file tells which types of a union a value may have: those that a tag such as kind: "circle" selects,
// or all of them, if nothing has narrowed it.

// Unnarrowed describes the read of a member from a value that no code before it has tested, passed on or assigned.
type Unnarrowed struct {
	Earlier []string // the members that were read from the value before, one of which may yet tell its types apart
}

// union is a type such as A | B.
func union(r *reader, n *node) *Expr {
	choices := anyOf(r.readAll(n.children())...)
	if choices == nil || choices.Op != Either {
		return choices
	}
	return &Expr{Op: Union, Args: choices.Args}
}

// tagsOf lists the strings of a type such as "a" | "b". It gives nil if the type allows any other value but undefined.
func tagsOf(typ *node) (tags []string) {
	switch {
	case typ == nil:
	case typ.kind == "literal_type" && isTag(typ.one("0")):
		return []string{strings.Clone(typ.unquoted())}
	case typ.text() == "never" || typ.text() == "undefined":
		return []string{}
	case typ.kind == "union_type":
		for _, part := range typ.children() {
			some := tagsOf(part)
			if some == nil {
				return nil
			}
			tags = append(tags, some...)
		}
	}
	return tags
}

// isTag reports whether n is a string with only one spelling.
func isTag(n *node) bool { return n != nil && n.kind == "string" && !strings.Contains(n.text(), `\`) }

// tagged selects the types of a union whose member may hold one of the tags.
func tagged(union *Expr, member string, tags ...*node) *Expr {
	if union == nil || slices.ContainsFunc(tags, func(tag *node) bool { return !isTag(tag) }) {
		return union
	}
	selected := &Expr{Op: Tagged, X: union, Name: strings.Clone(member)}
	for _, tag := range tags {
		selected.Args = append(selected.Args, &Expr{Op: Literal, Name: strings.Clone(tag.unquoted())})
	}
	return selected
}

// unnarrowed looks at the code before the name of a member. It gives nil if that may have narrowed the member's holder.
func (r *reader) unnarrowed(member *node) *Unnarrowed {
	if !r.language.guards {
		return nil
	}
	holder := member.one("^.object")
	if pattern := member.one("^"); pattern != nil && pattern.kind == "object_pattern" {
		holder = pattern.one("^.value")
	}
	holder = withoutWrappers(holder)
	var function *node
	for around := member; around != nil; around = around.parent {
		if r.language.rules[around.kind].kind == Function {
			function = around
		}
	}
	if holder == nil || function == nil {
		return nil
	}
	// A test of a may also narrow a.b.
	root := holder
	for root.kind == "member_expression" {
		root = withoutWrappers(root.one("object"))
	}
	if holder.kind == "as_expression" {
		return &Unnarrowed{}
	}
	if root.kind != "identifier" && root.kind != "this" {
		return nil
	}
	found := &Unnarrowed{}
	for _, earlier := range namesakesBefore(function, root) {
		earlier = withWrappers(earlier)
		switch around := earlier.parent; {
		case isPlainBinding(earlier), isTestedForNull(earlier):
		case root == holder && around.kind == "member_expression" && around.field != "function":
			found.Earlier = append(found.Earlier, strings.Clone(around.one("property").text()))
		default:
			return nil
		}
	}
	return found
}

// namesakesBefore lists the nodes under n that spell the name which later does, and precede it.
func namesakesBefore(n, later *node) (found []*node) {
	if n.Start >= later.Start || !strings.Contains(n.text(), later.text()) {
		return nil
	}
	if n.text() == later.text() && n.kind != "property_identifier" && len(n.children()) == 0 {
		return []*node{n}
	}
	for _, kid := range n.children() {
		found = append(found, namesakesBefore(kid, later)...)
	}
	return found
}

func isWrapper(n *node) bool {
	return n != nil && (n.kind == "non_null_expression" || n.kind == "parenthesized_expression")
}

func withoutWrappers(n *node) *node {
	for isWrapper(n) && n.one("0") != nil {
		n = n.one("0")
	}
	return n
}

func withWrappers(n *node) *node {
	for isWrapper(n.parent) {
		n = n.parent
	}
	return n
}

// isPlainBinding reports whether a name declares a variable that starts with all of its type. An initial
// value narrows a declared type, and a copy of another variable is as narrow as that was.
func isPlainBinding(name *node) bool {
	if declarator := name.parent; declarator.kind == "variable_declarator" && name.field == "name" {
		return declarator.one("type") == nil && declarator.one("#call_expression|#as_expression") != nil
	}
	return name.field == "parameter" || name.field == "pattern" || name.field == "left" && name.parent.kind == "for_in_statement"
}

func isTestedForNull(value *node) bool {
	return value.field == "condition" || value.parent.kind == "conjunction" || value.parent.kind == "unary_expression" && strings.HasPrefix(value.parent.text(), "!")
}
