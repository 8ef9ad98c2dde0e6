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
	return r.freeName(n)
}

// unshadowedName is an identifier that no variable can hide, like a method in Java or a module in Rust.
func unshadowedName(r *reader, n *node) *Expr {
	if bound, ok := r.lookup(n.text()); ok && !bound.imported && (bound.expr == nil || bound.expr.Op != Shape) {
		return r.freeName(n)
	}
	return name(r, n)
}

// freeName reads a name that no local variable explains.
func (r *reader) freeName(n *node) *Expr {
	n.visited = true
	text := bareName(n)
	receiver, _ := r.lookup(implicitReceiver)
	free := &Expr{Op: Name, Name: text, X: receiver.expr}
	if r.language.hoists && len(r.functions) > 1 {
		r.free[text] = append(r.free[text], capture{free, r.scopeCount})
	}
	return r.use(free, n)
}

func literal(*reader, *node) *Expr { return &Expr{Op: Literal} }

// literalOf is a value of the built-in type of this name.
func literalOf(typ string) form {
	return func(*reader, *node) *Expr { return &Expr{Op: Literal, Name: typ} }
}

// primitive is the name of a built-in type.
func primitive(_ *reader, n *node) *Expr { return &Expr{Op: Literal, Name: bareName(n)} }

// after reads what path selects first, for the names that it binds, and then applies next.
func after(path string, next form) form {
	return func(r *reader, n *node) *Expr {
		r.readAll(n.all(path))
		return next(r, n)
	}
}

// functionReference is a function that is named but not called, like Java's Cart::total.
func functionReference(function form) form {
	return func(r *reader, n *node) *Expr {
		e := function(r, n)
		r.markCalled(e, &CallSite{AnyArgs: true})
		return e
	}
}

// markCalled notes how a name is called, for choosing among its overloads.
func (r *reader) markCalled(function *Expr, site *CallSite) {
	if function != nil && function.Op == Index {
		function = function.X // past type arguments
	}
	if r.language.Traits.Overloads != 0 && function != nil && (function.Op == Name || function.Op == Member) && function.Site == nil {
		function.Site = site
	}
}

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

// flatPath is a type such as a.B<T>.C, whose names and type arguments are side by side.
func flatPath(r *reader, n *node) (path *Expr) {
	for _, part := range n.children() {
		switch {
		case part.kind == "type_arguments":
			path = r.instantiate(path, r.readAll(part.children()))
		case part.index == 0:
			path = r.read(part)
		default:
			qualifier := strings.TrimSuffix(n.text()[:part.Start-n.Start], ".")
			part.visited = true
			if inside := inPackage(r, qualifier, part); inside != nil {
				path = inside
			} else {
				path = r.use(memberOf(path, bareName(part)), part)
			}
		}
	}
	return path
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

const maxOutlinedCall = 80 // bytes

// call applies callee to the arguments, and tells each function literal among them its type.
func call(callee form, arguments string) form {
	return func(r *reader, n *node) *Expr {
		function := callee(r, n)
		isTransparent := r.passesOn(function)
		// An outline reads the arguments of a short call, which may show a generic's type.
		if !isTransparent && !r.inSpan(n) && (r.language.Traits.Overloads == 0 || n.End-n.Start > maxOutlinedCall) {
			r.markCalled(function, &CallSite{AnyArgs: true})
			return apply(Call, function)
		}
		args, site := n.all(arguments), &CallSite{}
		for i, argument := range args {
			argument.expected = nth(Parameter, function, i)
			if r.language.contextual && function != nil {
				argument.expected.Site = site
			}
			if label := argument.one(r.language.argumentLabel); label != nil && function != nil {
				argument.expected.Name = bareName(label)
				site.Labels = append(site.Labels, argument.expected.Name)
			}
		}
		if r.language.guards && isGuard(function, args) {
			r.read(args[0])
			r.widen(bareName(args[0]), apply(Call, function), true)
		}
		if isTransparent && len(args) > 0 {
			return apply(Instance, r.read(args[0]))
		}
		if r.language.Traits.Overloads != 0 {
			r.asLocal(func() { site.Args = r.readAll(args) })
			r.markCalled(function, site)
		}
		if r.language.contextual && function != nil {
			site.Expected = r.expectedType(n)
			r.asLocal(func() { site.TypeArgs, site.Args = r.readAll(n.all("type_arguments.*")), r.readAll(args) })
			return &Expr{Op: Call, X: function, Site: site}
		}
		return apply(Call, function)
	}
}

// passesOn reports whether a function gives its first argument back, perhaps wrapped, as Some and Box::new do.
func (r *reader) passesOn(function *Expr) bool {
	switch {
	case function == nil:
		return false
	case function.Op == Member && function.X != nil && function.X.Op == Name:
		return r.language.transparent[function.X.Name+"."+function.Name]
	}
	return function.Op == Name && r.language.transparent[function.Name]
}

// index is base[arguments], for generic types and containers alike.
func index(base, arguments string) form {
	return func(r *reader, n *node) *Expr { return r.instantiate(r.read(n.one(base)), r.readAll(n.all(arguments))) }
}

func (r *reader) instantiate(x *Expr, args []*Expr) *Expr {
	switch last := x.LastName(); {
	case x == nil || len(args) == 0 || x.Op == Literal:
		return x
	case x.Op != Instance && r.language.transparent[last]:
		return args[0]
	case x.Op != Instance && r.language.smartPointers[last]:
		return &Expr{Op: Pointer, X: x, Args: args}
	case r.language.plainGenerics:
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
