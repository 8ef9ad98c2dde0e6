package typescript

import (
	"slices"

	"aiserve/extractors"
)

// Place is the name in a declaration.
type Place struct {
	File *extractors.File
	extractors.Span
}

// Meaning says what a name refers to. It lists only declarations of the same name.
type Meaning struct {
	Certainty
	Declarations []Place // it is a use of each
	Tied         []Place // these must keep one name, or the code here breaks
	Possible     []Place // it may have to keep the name of each
	// Choices has what a key sets in each type of a union that its literal may be meant as. The key can follow
	// a rename only if every choice does.
	Choices [][]Place
}

// Certainty says whether a meaning is complete.
type Certainty uint8

// The certainties.
const (
	Unknown Certainty = iota // the checker could not follow the code
	Untyped                  // the code does not say, as where a value is of type any
	Known
)

// Explanation has the two meanings that a word may have. A shorthand such as { total } has both.
type Explanation struct {
	Member, Variable Meaning
}

// nothing is the meaning of a word that names no declaration of the program.
var nothing = Meaning{Certainty: Known}

// Explain says what the word at a span means.
func (c *Checker) Explain(file *extractors.File, at extractors.Span) Explanation {
	root := c.rootOf(file)
	if root == nil {
		return Explanation{}
	}
	n := root.Descend(at)
	switch {
	case n.Is("ERROR") || n.Above("ERROR") != nil:
		return Explanation{}
	case n.Has(file.Text[at.Start:at.End]): // a keyword
		return Explanation{nothing, nothing}
	case n.Span != at:
		return Explanation{}
	}
	c.steps = 0
	c.resolveCallsAround(n)
	explanation := c.explain(n)
	if c.steps > maxSteps {
		return Explanation{}
	}
	return explanation
}

// IsInTypeLiteral reports whether a place declares a member of a type such as { title: string }.
func (c *Checker) IsInTypeLiteral(place Place) bool {
	return c.rootOf(place.File).Descend(place.Span).Parent.Parent.Is("object_type")
}

// resolveCallsAround resolves the calls whose callbacks hold a member, from the outside in, as the compiler does.
// From the inside out, a callback's result could seem to depend on itself.
func (c *Checker) resolveCallsAround(n *node) {
	if n.Is("identifier", "type_identifier") {
		return
	}
	var functions []*node
	for function := n.Above(functionKinds...); function != nil; function = function.Above(functionKinds...) {
		functions = append(functions, function)
	}
	for _, function := range slices.Backward(functions) {
		if isFunctionLiteral(function) {
			c.contextualType(function, function)
		}
	}
}

func (c *Checker) explain(n *node) Explanation {
	switch parent := n.Parent; {
	case n.Is("shorthand_property_identifier"):
		return Explanation{c.meaningOfKey(n), c.meaningOfSymbol(n, c.lookup(n, n.Text(), valueSpace))}
	case n.Is("shorthand_property_identifier_pattern"):
		return Explanation{c.meaningOfRead(n, c.typeOfBinding(n.Above("object_pattern"))), c.meaningOfSymbol(n, c.lookup(n, n.Text(), valueSpace))}
	case n.Is("property_identifier", "private_property_identifier"):
		return Explanation{c.meaningOfMember(n), nothing}
	case n.Is("identifier") && n.Field == "pattern" && isField(parent):
		return Explanation{nothing, c.meaningOfDeclaredMember(parent, parent.Above("class_body"))}
	case n.Is("identifier", "type_identifier"):
		return Explanation{nothing, c.meaningOfName(n)}
	case n.Is("string_fragment"):
		return Explanation{c.meaningOfString(parent), nothing}
	case n.Is("statement_identifier", "predefined_type", "jsx_text", "regex_pattern"):
		return Explanation{nothing, nothing}
	}
	return Explanation{}
}

func (c *Checker) meaningOfName(n *node) Meaning {
	switch parent := n.Parent; {
	case parent.Is("import_specifier", "export_specifier"):
		return c.meaningOfSymbol(n, c.resolve(c.aliasTarget(parent), anySpace))
	case parent.Is("nested_type_identifier") && n.Field == "name":
		return c.meaningOfSymbol(n, c.entity(parent, typeSpace|namespaceSpace))
	case parent.Is("nested_type_identifier", "nested_identifier"):
		return c.meaningOfSymbol(n, c.lookup(n, n.Text(), namespaceSpace))
	case parent.Is("namespace_export", "jsx_namespace_name"), n.Field == "name" && (isParameter(parent) || parent.Is("index_signature")):
		return nothing
	case n.Field == "name" && (parent.Is(tagKinds...) || parent.Is("jsx_closing_element")):
		if isIntrinsicTag(parent) {
			return nothing
		}
	case n.Field == "name" && !parent.Is("generic_type", "variable_declarator", "type_predicate"):
		return c.meaningOfSymbol(n, c.symbolOf(parent))
	case parent.Is("export_statement", "import_clause", "namespace_import", "import_require_clause", "import_alias"):
		return c.meaningOfSymbol(n, c.lookup(n, n.Text(), anySpace))
	case n.Is("type_identifier") && predefinedTypes[n.Text()] != nil:
		return nothing
	case n.Is("type_identifier"):
		return c.meaningOfSymbol(n, c.lookup(n, n.Text(), typeSpace))
	}
	return c.meaningOfSymbol(n, c.lookup(n, n.Text(), valueSpace))
}

func (c *Checker) meaningOfSymbol(name *node, s *symbol) Meaning {
	if s == unresolved || s == nil {
		return Meaning{}
	}
	places := placesOf(name, s.declarations)
	return Meaning{Certainty: Known, Declarations: places, Tied: places}
}

// placesOf gives the declarations that have a name.
func placesOf(name *node, declarations []*node) (places []Place) {
	for _, declaration := range declarations {
		if own := nameOf(declaration); own != nil && !isAlias(declaration) && unquoted(own) == unquoted(name) {
			places = append(places, Place{own.Tree.File, own.Span})
		}
	}
	return places
}

func (c *Checker) meaningOfMember(n *node) Meaning {
	switch parent := n.Parent; {
	case parent.Is("member_expression", "nested_identifier"):
		if s := c.qualified(parent); s != nil {
			return c.meaningOfSymbol(n, s)
		}
		return c.meaningOfRead(n, c.typeOfExpression(parent.At(0)))
	case parent.Is("pair_pattern"):
		return c.meaningOfRead(n, c.typeOfBinding(parent.Parent))
	case parent.Is("jsx_attribute") || parent.Parent.Is("object"):
		return c.meaningOfKey(parent)
	case parent.Is("enum_body"):
		return c.meaningOfSymbol(n, c.symbolOf(n))
	case parent.Is("enum_assignment"):
		return c.meaningOfSymbol(n, c.symbolOf(parent))
	case n.Field == "name":
		return c.meaningOfDeclaredMember(parent, parent.Parent)
	}
	return Meaning{}
}

// qualified resolves a.b where a is a namespace or a module, and otherwise gives nil.
func (c *Checker) qualified(n *node) *symbol {
	first := n
	for first.Is("member_expression", "nested_identifier") {
		first = first.At(0)
	}
	if first.Is("identifier") && !n.Is("nested_identifier") && isVariable(c.lookup(first, first.Text(), valueSpace).in(valueSpace)) ||
		!first.Is("identifier") && !first.At(0).Is("import") {
		return nil
	}
	return c.entity(n, anySpace)
}
