package typescript

import (
	"slices"
	"strings"
)

// This file narrows a reference's type by what a condition shows.

// assume gives the type where a condition, which may be nil, holds or does not.
func (f *flow) assume(condition *node, t *Type, holds bool) *Type {
	n := unwrapped(condition)
	if n == nil || t == neverType || !f.enter() {
		return t
	}
	defer f.leave()
	switch {
	case n.Is("expression_statement", "sequence_expression"):
		return f.assume(n.At(-1), t, holds)
	case n.Is("unary_expression") && operator(n) == "!":
		return f.assume(n.At(0), t, !holds)
	case n.Is("binary_expression"):
		return f.assumeBinary(n, t, holds)
	case n.Is("call_expression"):
		return f.assumeGuard(n, t, holds)
	case n.Is("identifier") && n.Text() != f.root:
		return f.assume(f.aliasedBy(n), t, holds)
	case holds:
		return f.test(n, t, func(value *Type) *Type { return f.filter(value, mayBeTruthy) })
	}
	return f.test(n, t, func(value *Type) *Type { return f.filter(value, mayBeFalsy) })
}

// aliasedBy gives the expression that a constant stands for, if it names the reference, or else nil.
func (f *flow) aliasedBy(name *node) *node {
	if declaration := f.lookup(name, name.Text(), valueSpace).in(valueSpace); isVariable(declaration) && declaration.Tree == name.Tree {
		declarator := declaration.Parent
		if value := declarator.Get("value"); declarator.Parent.Has("const") && declarator.Get("type") == nil && strings.Contains(value.Text(), f.root) {
			return value
		}
	}
	return nil
}

func mayBeTruthy(t *Type) bool { return !t.isNullish() && !isFalsyLiteral(t) }

func mayBeFalsy(t *Type) bool {
	return !t.isObject() && !t.is(intersectionKind, nonPrimitiveKind) && (t.kind != literalKind || isFalsyLiteral(t))
}

func isFalsyLiteral(t *Type) bool {
	return t.kind == literalKind && (t.text == "" || t.text == "0" && t.base == numberType || t.text == "false" && t.base == booleanBase)
}

// pathOf is referenceKey, but looks through a constant such as const { kind } = shape.
func (f *flow) pathOf(n *node) string {
	key := referenceKey(n)
	if n = unwrapped(n); !n.Is("identifier") || key == f.root {
		return key
	}
	if declaration := f.lookup(n, key, valueSpace).in(valueSpace); declaration.Is("shorthand_property_identifier_pattern") {
		return referenceKey(declaration.Parent.Parent.Get("value")) + "." + key
	}
	return referenceKey(f.aliasedBy(n))
}

// test narrows t by a test of subject, which may be the reference or a member of it. keep gives the values that pass.
func (f *flow) test(subject *node, t *Type, keep func(*Type) *Type) *Type {
	key := f.pathOf(subject)
	if key == f.key {
		return keep(f.splittable(t))
	}
	member, isInside := strings.CutPrefix(key, f.key+".")
	if !isInside {
		return t
	}
	if t = f.splittable(t); strings.Contains(subject.Text(), "?.") && keep(undefinedType) == neverType {
		t = f.nonNullish(t)
	}
	if strings.Contains(member, ".") || !f.isTag(t, member) && !f.isTag(f.splittable(f.declared), member) {
		return t
	}
	return f.filter(t, func(each *Type) bool {
		if p := f.propertyOf(each, member); p != nil {
			return keep(f.readType(p)) != neverType
		}
		return !each.isNullish() || keep(undefinedType) != neverType
	})
}

// splittable replaces a generic type by its constraint, if that is a union.
func (f *flow) splittable(t *Type) *Type {
	return f.withoutImpossible(f.mapType(t, func(each *Type) *Type {
		if constraint := f.baseConstraint(each); constraint.kind == unionKind {
			return constraint
		}
		return each
	}))
}

// isTag reports whether a member tells the types of a union apart, as kind: "circle" does.
func (f *flow) isTag(union *Type, member string) bool {
	p := f.propertyOf(union, member)
	if p == nil || union.kind != unionKind {
		return false
	}
	values := mapped(p.joined, f.readType)
	return len(slices.Compact(values)) > 1 && slices.ContainsFunc(values, func(t *Type) bool { return t != nil && t.some((*Type).isUnit) })
}

func (f *flow) assumeBinary(n *node, t *Type, holds bool) *Type {
	left, right := n.Get("left"), n.Get("right")
	switch op := operator(n); op {
	case "&&", "||":
		if holds == (op == "&&") {
			return f.assume(right, f.assume(left, t, holds), holds)
		}
		return f.join(t, f.assume(left, t, holds), f.assume(right, f.assume(left, t, !holds), holds))
	case "===", "!==", "==", "!=":
		isEqual, isLoose := holds == (op[0] == '='), len(op) == 2
		return f.assumeEqual(right, left, f.assumeEqual(left, right, t, isEqual, isLoose), isEqual, isLoose)
	case "instanceof":
		return f.test(left, t, func(value *Type) *Type { return f.assumeInstance(value, f.typeOfExpression(right), holds) })
	case "in":
		if referenceKey(right) == f.key {
			return f.assumeKey(f.splittable(t), f.typeOfExpression(left), holds)
		}
	}
	return t
}

// assumeEqual narrows by a comparison of subject with other.
func (f *flow) assumeEqual(subject, other *node, t *Type, isEqual, isLoose bool) *Type {
	if subject = unwrapped(subject); subject.Is("unary_expression") && operator(subject) == "typeof" {
		return f.test(subject.At(0), t, func(value *Type) *Type { return f.assumeTypeof(value, unquoted(other), isEqual) })
	}
	if other.Is("true", "false") && subject.Is("call_expression", "binary_expression") {
		return f.assume(subject, t, isEqual == other.Is("true"))
	}
	return f.test(subject, t, func(value *Type) *Type {
		compared := f.mapType(f.typeOfExpression(other), regular)
		switch {
		case value.isAny() || compared.isAny():
			return value
		case compared.isNullish():
			return f.filter(value, func(each *Type) bool {
				matches := each == compared || each.isNullish() && (isLoose || each == voidType)
				return matches == isEqual || each == unknownType || each.isDeferred()
			})
		case isEqual:
			return f.filter(value, func(each *Type) bool { return f.overlap(each, compared) })
		}
		return f.filter(value, func(each *Type) bool { return !each.isUnit() || !compared.isUnit() || !f.overlap(each, compared) })
	})
}

// assumeCase narrows by a case of a switch. A default, or nil, takes what the others leave.
func (f *flow) assumeCase(statement, taken *node, t *Type) *Type {
	subject := unwrapped(statement.Get("value"))
	assume := func(label *node, matches bool) *Type {
		if subject.Is("true") {
			return f.assume(label, t, matches)
		}
		return f.assumeEqual(subject, label, t, matches, false)
	}
	if taken.Is("switch_case") {
		return assume(taken.Get("value"), true)
	}
	if key := f.pathOf(subject); strings.HasPrefix(key, f.key+".") && !strings.Contains(key[len(f.key)+1:], ".") {
		return f.test(subject, t, func(value *Type) *Type {
			return f.filter(value, func(each *Type) bool {
				return !each.isUnit() || !slices.ContainsFunc(statement.Get("body").All(), func(other *node) bool {
					return other.Is("switch_case") && regular(f.typeOfExpression(other.Get("value"))) == regular(each)
				})
			})
		})
	}
	for _, other := range statement.Get("body").All() {
		if other.Is("switch_case") {
			t = assume(other.Get("value"), false)
		}
	}
	return t
}

func (f *flow) assumeTypeof(t *Type, name string, holds bool) *Type {
	named := predefinedTypes[name]
	switch name {
	case "boolean":
		named = f.booleanType
	case "function":
		named = f.builtinType("Function")
	}
	return f.mapType(t, func(each *Type) *Type {
		own := f.typeofName(f.baseConstraint(each))
		switch {
		case named == nil:
			return each
		case own != "" && (own == name) != holds:
			return neverType
		case own != "" || !holds || each.isAny() && !named.every((*Type).isPrimitive):
			return each
		case each.isDeferred():
			return f.intersection(each, named)
		}
		return named
	})
}

// typeofName gives what typeof says of all values of a type, or "".
func (f *flow) typeofName(t *Type) string {
	if i := slices.IndexFunc(t.factors(), (*Type).isPrimitive); i >= 0 {
		switch t = t.factors()[i]; t.kind {
		case nullKind:
			return "object"
		case undefinedKind, voidKind:
			return "undefined"
		}
		return strings.ToLower(f.apparent(t).symbol.name)
	}
	switch members := f.shapeOf(t); {
	case len(members.calls)+len(members.constructs) > 0 || f.isBuiltin(t, "Function"):
		return "function"
	case t.kind == unionKind || t.kind == foreignKind || len(members.properties)+len(members.indexes) == 0:
		return ""
	}
	return "object"
}

func (f *flow) assumeInstance(t, class *Type, holds bool) *Type {
	instance := class
	if p := f.propertyOf(class, "prototype"); p != nil && !f.typeOf(p).isAny() {
		instance = f.typeOf(p)
	} else if constructs := f.shapeOf(f.apparent(class)).constructs; len(constructs) > 0 {
		instance = f.resultOf(f.erased(constructs[0]))
	} else if class.kind != foreignKind {
		return t
	}
	if instance.kind != instanceKind {
		return f.assumeType(t, instance, holds)
	}
	derived := f.filter(t, func(each *Type) bool {
		return f.derivesFrom(each, instance.symbol) || instance.symbol.name == "Array" && f.isList(each)
	})
	switch {
	case !holds:
		return f.filter(t, func(each *Type) bool { return !slices.Contains(derived.alternatives(), each) })
	case derived != neverType:
		return derived
	}
	// A value of a type that only looks like the class is known by the class's members.
	if t.some((*Type).isDeferred) && !t.some(func(each *Type) bool { return each.kind == instanceKind && f.derivesFrom(instance, each.symbol) }) {
		return f.intersection(f.filter(t, (*Type).isDeferred), instance)
	} else if !t.isAny() && f.isSubtype(instance, t) {
		return instance
	}
	return f.assumeType(t, instance, true)
}

// assumeType narrows by a test that a value is of another type.
func (f *flow) assumeType(t, other *Type, holds bool) *Type {
	switch {
	case other.isAny() || t.isAny() && (!holds || f.isBuiltin(other, "Function") || f.isBuiltin(other, "Object")):
		return t
	case !holds:
		return f.filter(t, func(each *Type) bool { return !f.isWithin(each, other) })
	case t.isAny() || t == unknownType:
		return other
	}
	narrowed := f.mapType(other, func(wanted *Type) *Type {
		return f.mapType(t, func(each *Type) *Type {
			isWider := f.isSubtype(wanted, each) && !f.isSubtype(each, wanted)
			if f.isWithin(each, wanted) && !isWider {
				return each
			} else if !each.isDeferred() && f.isAssignable(wanted, each) {
				return wanted
			}
			return neverType
		})
	})
	if narrowed == neverType {
		return f.intersection(f.filter(t, func(each *Type) bool { return !each.isPrimitive() }), other)
	}
	return narrowed
}

// isWithin reports whether all values of t pass a test for another type.
func (f *flow) isWithin(t, other *Type) bool {
	if t.kind == foreignKind && other.kind == foreignKind {
		return t.text == other.text
	}
	return f.isAssignable(t, other) && (f.isSubtype(t, other) || !f.isAssignable(other, t))
}

// assumeKey narrows by "key" in value.
func (f *flow) assumeKey(t, key *Type, holds bool) *Type {
	if key.kind != literalKind || f.propertyOf(t, key.text) == nil {
		return t
	}
	return f.filter(t, func(each *Type) bool {
		if p := f.propertyOf(each, key.text); p != nil {
			return holds || p.optional
		}
		return !holds || f.shapeOf(f.apparent(each)).rest == unknownMembers || f.indexValue(f.apparent(each), key) != nil
	})
}

// guardOf gives the predicate of a call that is about the reference, and the expression that it is about. The first may be nil.
func (f *flow) guardOf(call *node, asserts bool) (*predicate, *node) {
	arguments, receiver := call.Get("arguments").All(), unwrapped(call.At(0)).Get("object")
	concerns := func(n *node) bool {
		key := referenceKey(n)
		return key == f.key || strings.HasPrefix(key, f.key+".") || asserts && key == "" && !isFunction(n) && strings.Contains(n.Text(), f.root)
	}
	if referenceKey(receiver) != f.key && !slices.ContainsFunc(arguments, concerns) || asserts && referenceKey(call.At(0)) == "" {
		return nil, nil
	}
	callee := f.typeOfExpression(call.At(0))
	if callee == opaqueType {
		f.isUnsure = f.isUnsure || slices.ContainsFunc(arguments, func(n *node) bool { return referenceKey(n) == f.key })
	}
	if !slices.ContainsFunc(f.callSignatures(callee), func(s *signature) bool {
		result := resultAnnotation(s.node)
		return result.Is("asserts") == asserts && (result.Is("asserts", "type_predicate") || result == nil && f.predicateOf(s) != nil)
	}) {
		return nil, nil
	}
	k := f.resolveCall(call)
	if !k.done || k.resolved == nil {
		return nil, nil
	}
	switch p := f.predicateOf(k.resolved); {
	case p == nil || p.parameter >= len(arguments):
		return nil, nil
	case p.parameter < 0:
		return p, receiver
	default:
		return p, arguments[p.parameter]
	}
}

func (f *flow) assumeGuard(call *node, t *Type, holds bool) *Type {
	if p, subject := f.guardOf(call, false); p != nil && p.narrowed != nil {
		return f.test(subject, t, func(value *Type) *Type { return f.assumeType(value, p.narrowed, holds) })
	}
	return t
}

func (f *flow) afterAssertion(call *node, t *Type) *Type {
	switch p, subject := f.guardOf(call, true); {
	case p == nil:
		return t
	case p.narrowed == nil:
		return f.assume(subject, t, true)
	default:
		return f.test(subject, t, func(value *Type) *Type { return f.assumeType(value, p.narrowed, true) })
	}
}
