package extractors

// This file finds the type that the code around a literal or a callback demands of it, as TypeScript does.

import "strings"

// keyOf gives the member that an entry of an object literal sets, or nil if the literal's context names no type.
func (r *reader) keyOf(entry *node, name string) *Expr {
	if entry.parent == nil || entry.parent.kind != "object" {
		return nil
	}
	literal := entry.parent
	expected := r.expectedType(literal)
	if expected == nil {
		return nil
	}
	const maxTagged = 4 // a tag is usually among the first entries, and each test deepens the expression
	for _, pair := range literal.children()[:min(len(literal.children()), maxTagged)] {
		if pair.kind == "pair" {
			expected = tagged(expected, pair.one("key").text(), pair.one("value"))
		}
	}
	return memberOf(expected, strings.Clone(name))
}

// expectedType is the type that the code around a value demands of it.
func (r *reader) expectedType(value *node) *Expr {
	if value.expected != nil || value.parent == nil {
		return apply(Instance, value.expected)
	}
	switch around := value.parent; around.kind {
	case "pair":
		return r.keyOf(around, around.one("key").text())
	case "object":
		return r.keyOf(value, value.one("name").text())
	case "spread_element":
		if around.parent.kind == "object" {
			return r.expectedType(around.parent)
		}
	case "array":
		return apply(Each, r.expectedType(around))
	case "as_expression", "satisfies_expression":
		return apply(Instance, r.read(around.one("1")))
	case "parenthesized_expression", "ternary_expression", "binary_expression", "conjunction":
		return r.expectedType(around)
	}
	return nil
}

// assignedType is the type that the target of an assignment has been declared with.
func (r *reader) assignedType(target *node) *Expr {
	if target == nil || r.language.patterns[target.kind].inner != "" {
		return nil
	}
	if bound, ok := r.lookup(target.text()); bound.fixed {
		return bound.unguarded
	} else if ok {
		return nil
	}
	return anyOf(r.read(target), r.entryType(target))
}

// entryType is the type of the target handlers.click, if handlers has an index signature.
func (r *reader) entryType(target *node) *Expr {
	if holder := target.one("object"); target.kind == "member_expression" && holder.kind == "identifier" {
		return apply(Entry, r.read(holder))
	}
	return nil
}
