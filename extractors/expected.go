package extractors

// This file finds the type that the code around a literal or a callback demands of it, as TypeScript does.

import "strings"

// keyOf gives the member that an entry of an object literal sets, or nil if the literal's context names no type.
func (r *reader) keyOf(entry *node, name string) *Expr {
	if entry.parent == nil || entry.parent.kind != "object" {
		return nil
	}
	if expected := r.expectedType(entry.parent); expected != nil {
		return memberOf(expected, strings.Clone(name))
	}
	return nil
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
	return r.read(target)
}
