package typescript

import (
	"slices"
	"strings"
)

// This file reads the grammar's nodes, and knows nothing of types.

var (
	functionKinds = []string{
		"arrow_function", "function_expression", "function_declaration", "method_definition", "generator_function", "generator_function_declaration",
	}
	signatureKinds = []string{
		"function_signature", "method_signature", "abstract_method_signature", "call_signature", "construct_signature", "function_type", "constructor_type",
	}
	classKinds = []string{"class_declaration", "abstract_class_declaration", "class"}
	tagKinds   = []string{"jsx_opening_element", "jsx_self_closing_element"}
)

func isFunction(n *node) bool { return n.Is(functionKinds...) }

func isClass(n *node) bool { return n.Is(classKinds...) }

func isNamespace(n *node) bool { return n.Is("internal_module", "module") }

func isParameter(n *node) bool { return n.Is("required_parameter", "optional_parameter") }

func isAccessor(n *node) bool { return n.Has("get") || n.Has("set") }

// isFunctionLiteral reports whether n is a function that takes its types from the code around it.
func isFunctionLiteral(n *node) bool {
	return n.Is("arrow_function", "function_expression", "generator_function") || n.Is("method_definition") && n.Parent.Is("object")
}

// isField reports whether a constructor's parameter declares a property too.
func isField(parameter *node) bool {
	return isParameter(parameter) && isConstructor(parameter.Parent.Parent) &&
		(parameter.Has("readonly") || parameter.Find("accessibility_modifier", "override_modifier") != nil)
}

func isConstructor(n *node) bool {
	return n.Is("method_definition", "method_signature") && n.Parent.Is("class_body") && n.Get("name").Text() == "constructor"
}

// isImportType reports whether n is an import("path") that the grammar was shown as a name.
func isImportType(n *node) bool { return n.Is("identifier") && strings.HasPrefix(n.Text(), "import(") }

// nameOf gives the name in a declaration, or nil. A variable and a shorthand property are their own names.
func nameOf(declaration *node) *node {
	switch {
	case declaration.Is("pair", "pair_pattern"):
		return declaration.Get("key")
	case declaration.Is("jsx_attribute", "infer_type"):
		return declaration.At(0)
	case isParameter(declaration):
		return declaration.Get("pattern")
	case declaration != nil && strings.Contains(declaration.Kind, "identifier"):
		return declaration
	}
	return declaration.Get("name")
}

func unquoted(n *node) string {
	if text := n.Text(); n.Is("string", "template_string") && len(text) >= 2 {
		return text[1 : len(text)-1]
	}
	return n.Text()
}

// unwrapped looks through what changes neither an expression's value nor what it names.
func unwrapped(n *node) *node {
	for n.Is("parenthesized_expression", "non_null_expression") {
		n = n.At(0)
	}
	return n
}

func operator(n *node) string {
	if len(n.Tokens) == 0 {
		return ""
	}
	return n.Tokens[0]
}

// parametersOf lists a function's parameters, without "this".
func parametersOf(function *node) []*node {
	if only := function.Get("parameter"); only != nil {
		return []*node{only}
	}
	parameters := function.Get("parameters").All()
	if thisParameter(function) != nil {
		return parameters[1:]
	}
	return parameters
}

func thisParameter(function *node) *node {
	if first := function.Get("parameters").At(0); first.Get("pattern").Is("this") {
		return first
	}
	return nil
}

// resultAnnotation gives the result type that a function declares, or nil.
func resultAnnotation(function *node) *node {
	result := function.Get("return_type")
	if result == nil {
		result = function.Get("type")
	}
	if result.Is("type_annotation", "type_predicate_annotation", "asserts_annotation") {
		return result.At(0)
	}
	return result
}

// position counts the commas before an item of an array pattern, which may have holes.
func position(item *node) (commas int) {
	text, from := item.Tree.File.Text, item.Parent.Start
	for _, sibling := range item.Parent.Children {
		commas += strings.Count(text[from:sibling.Start], ",")
		if from = sibling.End; sibling == item {
			break
		}
	}
	return commas
}

// boundNames lists the variables in a pattern.
func boundNames(pattern *node) (names []*node) {
	switch {
	case pattern.Is("identifier", "shorthand_property_identifier_pattern"):
		return []*node{pattern}
	case pattern.Is("pair_pattern"):
		return boundNames(pattern.Get("value"))
	case pattern.Is("assignment_pattern", "object_assignment_pattern"):
		return boundNames(pattern.Get("left"))
	case pattern.Is("object_pattern", "array_pattern", "rest_pattern"):
		for _, part := range pattern.Children {
			names = append(names, boundNames(part)...)
		}
	}
	return names
}

// walk calls visit on each node below n, and goes on below those for which it returns true.
func walk(n *node, visit func(*node) bool) {
	for _, child := range n.All() {
		if visit(child) {
			walk(child, visit)
		}
	}
}

// inOwnBody lists the nodes of one kind in a function, apart from those in the functions inside it.
func inOwnBody(function *node, kind string) (found []*node) {
	walk(function.Get("body"), func(n *node) bool {
		if n.Kind == kind {
			found = append(found, n)
		}
		return !isFunction(n) && !isClass(n)
	})
	return found
}

// isContextSensitive reports whether the type of a function literal depends on the type that is expected of it.
func isContextSensitive(n *node) bool {
	switch n = unwrapped(n); {
	case n.Is("object", "array"):
		return slices.ContainsFunc(n.Children, isContextSensitive)
	case n.Is("pair"):
		return isContextSensitive(n.Get("value"))
	case !isFunctionLiteral(n) || n.Get("type_parameters") != nil:
		return false
	}
	return slices.ContainsFunc(parametersOf(n), func(p *node) bool { return p.Get("type") == nil }) ||
		!n.Is("arrow_function") && thisParameter(n) == nil || resultAnnotation(n) == nil && isContextSensitive(n.Get("body"))
}

// encloses reports whether inner is outer or lies inside it.
func encloses(outer, inner *node) bool {
	return outer != nil && inner != nil && outer.Tree == inner.Tree && outer.Contains(inner.Span)
}
