package extractors

import (
	"strings"
)

// predefinedType is a type such as string. Those that say nothing of a value's members have no name.
func predefinedType(r *reader, n *node) *Expr {
	if _, known := r.language.builtinMembers[n.text()]; known {
		return primitive(r, n)
	}
	return literal(r, n)
}

// arrayLiteral is a tuple if it is short, since its items may differ in type, and otherwise a list of its first item.
func arrayLiteral(r *reader, n *node) *Expr {
	const longestTuple = 8
	items := n.children()
	if len(items) > 1 && len(items) <= longestTuple && r.inSpan(n) && n.one("#spread_element") == nil {
		return variadicForm(Tuple, "*")(r, n)
	}
	return variadicForm(Container, "0")(r, n)
}

// subscript is a[b] as a value or as a type. With a string for b, that is a member.
func subscript(object, key string) form {
	return func(r *reader, n *node) *Expr {
		x, inner := r.read(n.one(object)), n.one(key)
		if text := inner.text(); x != nil && strings.IndexAny(text, `"'`) == 0 && isName(inner.unquoted()) {
			return anyOf(memberOf(x, strings.Clone(inner.unquoted())), &Expr{Op: Index, X: x, Args: []*Expr{nil}})
		}
		if x == nil || x.Op == Literal {
			return x
		}
		return &Expr{Op: Index, X: x, Args: []*Expr{r.read(inner)}}
	}
}

// genericType is a type with arguments, among them those that TypeScript computes from a function.
func genericType(r *reader, n *node) *Expr {
	first := n.one("type_arguments.0")
	switch n.one("name").text() {
	case "ReturnType":
		r.read(n.one("name"))
		return apply(Call, r.read(first))
	case "Exclude", "Extract": // some of a union's types
		r.read(n.one("name"))
		return &Expr{Op: Either, Args: []*Expr{r.read(first)}}
	case "ProxyHandler":
		r.read(n.one("name"))
		return proxyHandler(r.read(first))
	}
	return index("name", "type_arguments.*")(r, n)
}

// proxyHandler is the built-in type whose methods each take the target first.
func proxyHandler(target *Expr) *Expr {
	const traps = `apply construct defineProperty deleteProperty get getOwnPropertyDescriptor getPrototypeOf
		has isExtensible ownKeys preventExtensions set setPrototypeOf`
	handler := &Symbol{Kind: Type}
	for trap := range strings.FieldsSeq(traps) {
		handler.Members = append(handler.Members, &Symbol{Name: trap, Kind: Function, Params: []*Expr{target}})
	}
	return &Expr{Op: Shape, Symbol: handler}
}

// ecmascriptCall is a call, among them those of the built-in functions that make a list of what they are given.
func ecmascriptCall(r *reader, n *node) *Expr {
	result := call(valueOf("function"), "arguments.*")(r, n)
	var item *Expr
	switch function := n.one("function").text(); {
	case function == "Array.from" && len(n.all("arguments.*")) == 1:
		item = apply(Each, r.read(n.one("arguments.0")))
	case function == "Object.values":
		item = apply(Entry, r.read(n.one("arguments.0")))
	default:
		return result
	}
	return &Expr{Op: Container, Args: []*Expr{item}}
}

// cast is a value of a type, or the value itself if the type is "const".
func cast(typ, value string) form {
	return func(r *reader, n *node) *Expr {
		if n.one(typ) == nil {
			return valueOf(value)(r, n)
		}
		return apply(Instance, r.read(n.one(typ)))
	}
}

// ComputedName is the name of a member whose key is a constant, as in [STATE].
func ComputedName(constant string) string { return "[" + constant + "]" }
