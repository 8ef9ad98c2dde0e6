package extractors

import (
	"cmp"
	"slices"
	"strings"
)

// This file follows type guards, which narrow a variable in the code that they protect.

// guarded reads an if statement, a ternary or a && b, with the narrowed types in each branch.
func guarded(condition, whenTrue, whenFalse string) form {
	return func(r *reader, n *node) *Expr {
		test := n.one(condition)
		if r.inSpan(n) {
			r.asLocal(func() { r.read(test) })
		}
		branch := func(code *node, holds bool) (value *Expr) {
			if code == nil {
				return nil
			}
			defer r.openScope()()
			r.narrow(test, holds)
			code.expected = n.expected
			r.asLocal(func() { value = r.read(code) })
			return value
		}
		value := anyOf(branch(n.one(whenTrue), true), branch(n.one(whenFalse), false))
		if leaves(n.one(whenTrue)) {
			r.narrow(test, false)
		}
		return value
	}
}

// switchCase reads a case with what its tag, and those of the cases that fall into it, show.
func switchCase(r *reader, n *node) *Expr {
	if !r.inSpan(n) || len(r.scopes) == 0 {
		return nil
	}
	tags := []*node{n.one("value")}
	for _, above := range slices.Backward(n.parent.children()[:n.index]) {
		if leaves(above.one("$")) {
			break
		}
		tags = append(tags, above.one("value"))
	}
	outer := r.scopes[len(r.scopes)-1]
	defer r.openScope()()
	r.narrowByTag(withoutWrappers(n.one("^.^.value")), tags...)
	r.readRest(n)
	for name, bound := range r.scopes[len(r.scopes)-1] {
		if !bound.copied { // The later cases see what this one declares.
			outer[name] = bound
		}
	}
	return nil
}

// narrowByTag narrows the variable in a test such as shape.kind === "circle".
func (r *reader) narrowByTag(member *node, tags ...*node) {
	if member == nil || member.kind != "member_expression" {
		return
	}
	name := withoutWrappers(member.one("object")).text()
	if bound, ok := r.lookup(name); ok {
		if selected := tagged(bound.expr, member.one("property").text(), tags...); selected != bound.expr {
			r.narrowName(name, selected)
		}
	}
}

func (n *node) isBlock() bool { return n != nil && n.kind == "statement_block" }

// leaves reports whether the code after a statement is not reached from it.
func leaves(statement *node) bool {
	if statement.isBlock() {
		statement = statement.one("$")
	}
	return statement != nil && strings.Contains(" return_statement throw_statement continue_statement break_statement ", " "+statement.kind+" ")
}

// narrow binds in the innermost scope what is known if a condition, which has been read, holds or does not.
func (r *reader) narrow(condition *node, holds bool) {
	if condition == nil || !condition.visited || r.depth >= maxDepth {
		return
	}
	r.depth++
	defer func() { r.depth-- }()
	switch {
	case condition.kind == "parenthesized_expression":
		r.narrow(condition.one("0"), holds)
	case condition.kind == "unary_expression" && strings.HasPrefix(condition.text(), "!"):
		r.narrow(condition.one("argument"), !holds)
	case condition.kind == "conjunction" && holds, condition.kind == "binary_expression" && !holds && condition.operator() == "||":
		r.narrow(condition.one("left"), holds)
		r.narrow(condition.one("right"), holds)
	case condition.kind == "binary_expression" && slices.Contains([]string{"===", "==", "!==", "!="}, condition.operator()):
		if holds == (condition.operator()[0] == '=') {
			r.narrowByTag(condition.one("left"), condition.one("right"))
		}
	case condition.kind == "instanceof" && holds:
		r.narrowName(condition.one("left").text(), condition.expr)
	case condition.kind == "call_expression" && holds && condition.expr != nil && isGuard(condition.expr.X, condition.all("arguments.*")):
		r.narrowName(condition.one("arguments.0").text(), condition.expr)
	}
}

// isGuard reports whether a call is likely to be of a type guard, whose result type narrows its argument.
func isGuard(function *Expr, arguments []*node) bool {
	return strings.HasPrefix(function.LastName(), "is") && len(arguments) == 1
}

func (r *reader) narrowName(name string, typ *Expr) {
	bound, ok := r.lookup(name)
	if !ok || typ == nil || bound.imported {
		return
	}
	innermost := r.scopes[len(r.scopes)-1]
	own, isOwn := innermost[name]
	bound.copied = !isOwn || own.copied
	bound.unguarded = cmp.Or(bound.unguarded, bound.expr)
	bound.expr = &Expr{Op: Narrowed, X: bound.expr, Args: []*Expr{typ, bound.unguarded}}
	innermost[name] = bound
}
