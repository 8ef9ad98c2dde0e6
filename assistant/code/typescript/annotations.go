package typescript

import (
	"slices"
	"strconv"
	"strings"
)

// This file evaluates the types that the code spells out.

func (c *Checker) typeFrom(n *node) *Type { return c.cached(c.typeNodes, n, c.computeTypeFrom) }

func (c *Checker) computeTypeFrom(n *node) *Type {
	switch n.Kind {
	case "type_annotation", "opting_type_annotation", "omitting_type_annotation", "adding_type_annotation",
		"parenthesized_type", "constraint", "default_type", "template_type":
		return c.typeFrom(n.At(0))
	case "readonly_type":
		return c.mapType(c.typeFrom(n.At(0)), func(t *Type) *Type {
			if c.isArray(t) {
				return c.builtinType("ReadonlyArray", t.parts...)
			}
			return t
		})
	case "predefined_type":
		return c.predefined(n)
	case "literal_type":
		return regular(c.typeOfExpression(n.At(0)))
	case "type_identifier", "nested_type_identifier", "identifier", "member_expression":
		return c.reference(n, nil)
	case "generic_type":
		return c.reference(n.Get("name"), mapped(n.Get("type_arguments").All(), c.typeFrom))
	case "union_type":
		return c.union(mapped(n.Children, c.typeFrom)...)
	case "intersection_type":
		return c.intersection(mapped(n.Children, c.typeFrom)...)
	case "array_type":
		return c.array(c.typeFrom(n.At(0)))
	case "tuple_type":
		return c.tupleFrom(n)
	case "object_type":
		return c.objectTypeFrom(n)
	case "function_type", "constructor_type":
		return c.functionType(n)
	case "type_query":
		return c.mapType(c.typeOfExpression(n.At(0)), regular)
	case "index_type_query":
		return c.keyof(c.typeFrom(n.At(0)))
	case "lookup_type":
		return c.indexed(c.typeFrom(n.At(0)), c.typeFrom(n.At(1)))
	case "conditional_type":
		return c.conditional(c.inScope(conditionalKind, n))
	case "infer_type":
		return c.typeParameter(n)
	case "template_literal_type":
		return c.templateFrom(n, c.typeFrom)
	case "this_type", "this":
		return c.thisTypeAt(n)
	case "type_predicate":
		return c.booleanType
	case "asserts":
		return voidType
	}
	return opaqueType
}

var predefinedTypes = map[string]*Type{
	"any": anyType, "unknown": unknownType, "never": neverType, "void": voidType, "undefined": undefinedType, "null": nullType,
	"string": stringType, "number": numberType, "bigint": bigintType, "symbol": symbolType, "object": objectType,
}

func (c *Checker) predefined(n *node) *Type {
	if t := predefinedTypes[n.Text()]; t != nil {
		return t
	} else if n.Text() == "boolean" {
		return c.booleanType
	}
	return c.uniqueSymbol(n.Parent.Parent)
}

// uniqueSymbol is the type of a symbol that a constant or a property declares. As a key, it is written "@name".
func (c *Checker) uniqueSymbol(declaration *node) *Type {
	return c.literal(symbolType, "@"+nameOf(declaration).Text())
}

func (c *Checker) numberLiteral(value int) *Type { return c.literal(numberType, strconv.Itoa(value)) }

// reference evaluates a type's name with its arguments.
func (c *Checker) reference(name *node, arguments []*Type) *Type {
	if t := predefinedTypes[name.Text()]; t != nil {
		return t
	}
	s := c.entity(name, typeSpace)
	if s == nil && name.Is("type_identifier", "identifier") {
		return c.foreign(name.Text(), arguments)
	}
	return c.declaredType(s, arguments)
}

// declaredType gives the type that a symbol names.
func (c *Checker) declaredType(s *symbol, arguments []*Type) *Type {
	switch declaration := s.in(typeSpace); {
	case declaration == nil:
		return opaqueType
	case declaration.Is("type_parameter", "mapped_type_clause", "infer_type"):
		return c.typeParameter(declaration)
	case declaration.Is("type_alias_declaration"):
		if missing := declaration.Get("type_parameters").At(len(arguments)); missing != nil && missing.Get("value") == nil {
			return opaqueType
		}
		return c.aliased(s, c.withDefaults(c.ownTypeParameters(declaration), arguments, nil))
	case declaration.Is("enum_declaration"):
		return c.enumType(s)
	case declaration.Parent.Is("enum_body"):
		return c.enumMember(declaration)
	default:
		return c.instance(s, c.withDefaults(c.ownTypeParameters(declaration), arguments, nil)...)
	}
}

// withDefaults gives an argument for each type parameter.
func (c *Checker) withDefaults(parameters, arguments []*Type, outer mapper) []*Type {
	filled := slices.Clone(arguments[:min(len(arguments), len(parameters))])
	for _, parameter := range parameters[len(filled):] {
		argument := anyType
		if value := parameter.node.Get("value"); value != nil {
			argument = c.instantiate(c.instantiate(c.typeFrom(value), outer), substitute(parameters[:len(filled)], filled))
		}
		filled = append(filled, argument)
	}
	return filled
}

func (c *Checker) aliased(s *symbol, arguments []*Type) *Type {
	declaration := s.in(typeSpace)
	if declaration.Tree == builtins() && declaration.Get("value").Text() == "intrinsic" {
		return c.intrinsic(s.name, arguments[0])
	}
	if c.aliases[declaration] == nil {
		c.aliases[declaration] = later(func() *Type { return c.typeFrom(declaration.Get("value")) })
	}
	if c.aliases[declaration].running {
		return c.intern(Type{kind: aliasKind, symbol: s, parts: arguments})
	}
	return c.instantiate(c.force(c.aliases[declaration]), substitute(c.ownTypeParameters(declaration), arguments))
}

// expand replaces an alias's reference to itself by one more level of the alias.
func (c *Checker) expand(t *Type) *Type {
	if t.kind != aliasKind && (t.kind != unionKind || !t.some(func(each *Type) bool { return each.kind == aliasKind })) {
		return t
	}
	return c.mapType(t, func(each *Type) *Type {
		if each.kind != aliasKind {
			return each
		}
		if expanded := c.aliased(each.symbol, each.parts); !expanded.some(func(part *Type) bool { return part.kind == aliasKind }) {
			return expanded
		}
		return opaqueType
	})
}

func (c *Checker) enumType(s *symbol) *Type {
	var members []*Type
	for _, body := range bodiesOf(s) {
		if body.Is("enum_body") {
			members = append(members, mapped(body.Children, c.enumMember)...)
		}
	}
	return c.union(members...)
}

func (c *Checker) enumMember(member *node) *Type {
	t := Type{kind: literalKind, base: numberType, text: nameOf(member).Text(), node: member, symbol: c.symbolOf(member.Parent.Parent)}
	if value := member.Get("value"); value.Is("string", "template_string") {
		t.base, t.text = stringType, unquoted(value)
	} else if value.Is("number") {
		t.text = value.Text()
	}
	return c.intern(t)
}

func (c *Checker) tupleFrom(n *node) *Type {
	parts, items := make([]*Type, len(n.Children)), make([]itemKind, len(n.Children))
	for i, item := range n.Children {
		switch {
		case item.Is("rest_type") || item.Get("name").Is("rest_pattern"):
			items[i] = spread
		case item.Is("optional_type", "optional_parameter"):
			items[i] = optional
		}
		if isParameter(item) || item.Is("rest_type", "optional_type") {
			item = item.At(-1)
		}
		parts[i] = c.typeFrom(item)
	}
	return c.tuple(parts, items)
}

func (c *Checker) objectTypeFrom(n *node) *Type {
	switch {
	case len(n.Children) == 0:
		return emptyType
	case n.At(0).Find("mapped_type_clause") != nil:
		return c.inScope(mappedKind, n)
	}
	return c.anonymous(n, "", func() *shape { return c.declaredShape(n.Children) })
}

// inScope makes the type of a node that is evaluated anew for each value of the type parameters around it.
func (c *Checker) inScope(k kind, n *node) *Type {
	scope := c.typeParametersAround(n)
	return c.intern(Type{kind: k, node: n, scope: scope, parts: scope})
}

// typeParameter gives the type that a node declares. That of a class or an interface is "this".
func (c *Checker) typeParameter(declaration *node) *Type {
	if declaration.Is("infer_type") { // One name may be inferred in several places.
		if first := c.lookup(declaration, nameOf(declaration).Text(), typeSpace).in(typeSpace); first.Is("infer_type") {
			declaration = first
		}
	}
	return c.intern(Type{kind: parameterKind, node: declaration, generic: true})
}

func (c *Checker) ownTypeParameters(n *node) []*Type {
	return mapped(typeParametersOf(n), c.typeParameter)
}

func (c *Checker) thisTypeAt(n *node) *Type {
	if holder := n.Above("class_body", "interface_body"); holder != nil {
		return c.typeParameter(holder.Parent)
	}
	return opaqueType
}

// typeParametersAround lists the type parameters that the type of a node may depend on.
func (c *Checker) typeParametersAround(n *node) (found []*Type) {
	// A type that is written out depends only on those that it names.
	text := n.Text()
	isWritten := n.Is("object_type", "function_type", "constructor_type", "conditional_type") && !strings.Contains(text, "typeof")
	for inner, outer := n, n.Parent; outer != nil; inner, outer = outer, outer.Parent {
		if outer.Is("class_body", "interface_body") && (!isWritten || strings.Contains(text, "this")) {
			found = append(found, c.typeParameter(outer.Parent))
		}
		if !opensScope(outer) || outer.Is("program", "statement_block") || !sees(inner, outer) {
			continue
		}
		for _, declaration := range typeParametersOf(outer) {
			if !isWritten || mentions(n, nameOf(declaration).Text()) {
				found = append(found, c.typeParameter(declaration))
			}
		}
	}
	return found
}

// mentions reports whether a type's name occurs in n.
func mentions(n *node, name string) bool {
	if len(n.Children) == 0 {
		return n.Text() == name
	}
	return strings.Contains(n.Text(), name) && slices.ContainsFunc(n.Children, func(child *node) bool { return mentions(child, name) })
}
