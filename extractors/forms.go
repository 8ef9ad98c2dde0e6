package extractors

import "strings"

// form reads one kind of expression or type. The functions here are the vocabulary in which
// languages describe theirs; each string is a path.
type form func(r *reader, n *node) *Expr

// name is an identifier.
func name(r *reader, n *node) *Expr {
	text := bareName(n)
	if bound, ok := r.lookup(text); ok {
		if bound.imported {
			r.use(bound.expr, n)
		}
		return bound.expr
	}
	switch {
	case r.language.selfNames[text]:
		return &Expr{Op: Self}
	case r.language.superNames[text]:
		return &Expr{Op: Super}
	}
	free := &Expr{Op: Name, Name: text}
	if r.language.hoists && len(r.functions) > 1 {
		r.free[text] = append(r.free[text], capture{free, r.scopeCount})
	}
	return r.use(free, n)
}

func literal(*reader, *node) *Expr { return &Expr{Op: Literal} }

// member is object.property, or a plain name where the object is absent.
func member(object, property string) form {
	return func(r *reader, n *node) *Expr {
		x, label := n.one(object), n.one(property)
		if x == nil || x == label || label == nil {
			return r.read(label)
		}
		for label.one("name|#identifier") != nil { // past type arguments
			label = label.one("name|#identifier")
		}
		label.visited = true
		return r.use(memberOf(r.read(x), bareName(label)), label)
	}
}

// ownField is a field written with no object, like Ruby's @total.
func ownField(r *reader, n *node) *Expr { return r.use(memberOf(&Expr{Op: Self}, bareName(n)), n) }

// valueOf is an expression whose value is that of any node that path selects.
func valueOf(path string) form {
	return func(r *reader, n *node) *Expr {
		choices := n.all(path)
		for _, choice := range choices {
			choice.expected = n.expected
		}
		return anyOf(r.readAll(choices)...)
	}
}

// unary applies an operation to what path selects.
func unary(op Op, path string) form {
	return func(r *reader, n *node) *Expr { return apply(op, r.read(n.one(path))) }
}

// variadicForm gathers what path selects under one operation.
func variadicForm(op Op, path string) form {
	return func(r *reader, n *node) *Expr {
		args := r.readAll(n.all(path))
		if op == Tuple && len(args) == 1 {
			return args[0]
		}
		return &Expr{Op: op, Args: args}
	}
}

// call applies callee to the arguments, and tells each function literal among them its type.
func call(callee form, arguments string) form {
	return func(r *reader, n *node) *Expr {
		function := callee(r, n)
		isTransparent := function != nil && function.Op == Name && r.language.transparent[function.Name]
		if !isTransparent && !r.inSpan(n) {
			return apply(Call, function)
		}
		args := n.all(arguments)
		for i, argument := range args {
			argument.expected = nth(Parameter, function, i)
		}
		if guard := function.LastName(); r.language.guards && strings.HasPrefix(guard, "is") && len(args) == 1 {
			r.read(args[0])
			r.widen(bareName(args[0]), apply(Call, function))
		}
		if isTransparent && len(args) > 0 {
			return apply(Instance, r.read(args[0]))
		}
		return apply(Call, function)
	}
}

// index is base[arguments], for generic types and containers alike.
func index(base, arguments string) form {
	return func(r *reader, n *node) *Expr { return r.instantiate(r.read(n.one(base)), r.readAll(n.all(arguments))) }
}

func (r *reader) instantiate(x *Expr, args []*Expr) *Expr {
	switch last := x.LastName(); {
	case x == nil || len(args) == 0:
		return x
	case x.Op != Instance && r.language.transparent[last]:
		return args[0]
	case last == "Union":
		return anyOf(args...)
	case last == "Tuple" || last == "tuple":
		return &Expr{Op: Tuple, Args: args}
	case last == "Callable":
		return &Expr{Op: Shape, Symbol: &Symbol{Kind: Function, Type: args[len(args)-1]}}
	}
	return &Expr{Op: Index, X: x, Args: args}
}

// requireCall is a call that imports the module at path, like require("x").
func requireCall(path string) form {
	return func(_ *reader, n *node) *Expr { return module(n.one(path).unquoted()) }
}

// includes is an import that brings in everything from the file at path.
func includes(path string) func(n *node) []Import {
	return func(n *node) []Import { return []Import{{As: Everything, Target: module(n.one(path).unquoted())}} }
}
