package resolve

import (
	"slices"

	"aiserve/extractors"
)

// The limits that end cycles and keep a question quick, whatever the code.
const (
	maxDepth = 48
	maxSteps = 200_000
)

type evaluation struct {
	*extractors.Expr
	*scope
}

// enter counts a step of recursion. If it returns true, the caller defers leave.
func (r *Resolver) enter() bool {
	if r.steps++; r.depth >= maxDepth || r.steps > maxSteps {
		return false
	}
	r.depth++
	return true
}

func (r *Resolver) leave() { r.depth-- }

// eval returns what e names or computes. A variable stays a variable: see typed.
func (r *Resolver) eval(e *extractors.Expr, in *scope) []value {
	if e == nil {
		return nil
	}
	return remember(r, r.results, evaluation{e, in}, func() []value { return r.compute(e, in) })
}

// memo is a result, or the mark of one that is being computed.
type memo struct {
	values []value
	done   bool
}

// remember computes each key once. A key that depends on itself is unknown for the moment,
// and a failure that comes of that is not kept.
func remember[K comparable](r *Resolver, memos map[K]memo, key K, compute func() []value) []value {
	known, begun := memos[key]
	if known.done {
		return known.values
	}
	if begun || !r.enter() {
		r.cuts++
		return nil
	}
	defer r.leave()
	cuts := r.cuts
	memos[key] = memo{}
	values := compute()
	if memos[key] = (memo{values, true}); len(values) == 0 && r.cuts > cuts {
		delete(memos, key)
	}
	return values
}

// typed evaluates e, and replaces each variable by its type.
func (r *Resolver) typed(e *extractors.Expr, in *scope) []value { return each(r.eval(e, in), r.typeOf) }

func (r *Resolver) compute(e *extractors.Expr, in *scope) []value {
	switch e.Op {
	case extractors.Name:
		return r.name(e.Name, in)
	case extractors.Member:
		return each(r.operand(e.X, in), func(v value) []value { return r.member(v, e.Name, in) })
	case extractors.Label:
		return r.label(e, in)
	case extractors.Module:
		return r.module(in.Source, e.Name)
	case extractors.Self:
		return r.self(in)
	case extractors.Super:
		return each(each(r.enclosingType(in), r.bases), instance)
	case extractors.Local:
		return r.typed(e.X, in)
	case extractors.Instance:
		return each(r.typed(e.X, in), instance)
	case extractors.Call:
		return each(r.typed(e.X, in), r.call)
	case extractors.Index:
		return each(r.operand(e.X, in), func(v value) []value { return r.index(v, e.Args, in) })
	case extractors.Either:
		return each(slices.Concat(r.all(e.Args, in, r.eval)...), only)
	case extractors.Tuple:
		return only(value{form: tuple, items: r.all(e.Args, in, r.instances)})
	case extractors.Container:
		return only(value{form: container, items: r.all(e.Args, in, r.instances)})
	case extractors.Pick:
		return each(r.operand(e.X, in), func(v value) []value { return r.pick(v, e.N, in) })
	case extractors.Each, extractors.EachKey, extractors.EachPair:
		return each(r.operand(e.X, in), func(v value) []value { return r.iterate(v, e.Op) })
	case extractors.Parameter:
		return each(r.typed(e.X, in), func(v value) []value { return r.parameter(v, e.N) })
	case extractors.Shape:
		return only(value{Declaration: Declaration{in.Source, e.Symbol}, bindings: in.bindings, home: in, local: true})
	default:
		return only(value{form: foreign})
	}
}

func (r *Resolver) all(exprs []*extractors.Expr, in *scope, evaluate func(*extractors.Expr, *scope) []value) [][]value {
	results := make([][]value, len(exprs))
	for i, e := range exprs {
		results[i] = evaluate(e, in)
	}
	return results
}

func (r *Resolver) instances(e *extractors.Expr, in *scope) []value {
	return each(r.typed(e, in), instance)
}

// operand is typed, except that a function stands for its result, as a getter or a property does.
func (r *Resolver) operand(e *extractors.Expr, in *scope) []value {
	return each(r.typed(e, in), func(v value) []value {
		if v.form == method || v.is(extractors.Function) && !v.local && e.Op == extractors.Member && !in.Source.Language.Traits.NoGetters {
			return r.call(v)
		}
		return only(v)
	})
}

func instance(v value) []value {
	v.named = false
	return only(v)
}

func (r *Resolver) typeOf(v value) []value {
	if !v.is(extractors.Variable) {
		return only(v)
	}
	if !r.enter() {
		return nil
	}
	defer r.leave()
	types := r.typed(v.Type, r.inside(v))
	if len(v.Members) > 0 && !slices.ContainsFunc(types, func(t value) bool { return t.form == declared }) || v.Type == nil && v.TopLevel() && v.HasBody() {
		return only(v) // an object literal is its own type
	}
	return types
}

// call gives a function's result, or an instance of a type.
func (r *Resolver) call(v value) []value {
	switch {
	case v.form == method:
		return v.items[0]
	case v.form == imported:
		return each(each(r.member(v, extractors.Default, nil), r.typeOf), r.callDeclared)
	case v.named || v.form != declared:
		return instance(v)
	}
	if functions := r.callable(v); len(functions) > 0 {
		return each(functions, r.result)
	}
	return only(v)
}

// callImplicit gives the result of a method that the language calls implicitly. Its name is "" in a
// language that has no such method.
func (r *Resolver) callImplicit(t value, name string) []value {
	if name == "" {
		return nil
	}
	return each(r.ownMembers(t, name), r.call)
}

func (r *Resolver) callDeclared(v value) []value {
	if v.form == imported {
		return nil
	}
	return r.call(v)
}

// result is a function's declared result, or else whatever its body returns.
func (r *Resolver) result(function value) []value {
	in := r.inside(function)
	if function.Type != nil || function.local {
		return r.instances(function.Type, in)
	}
	if function.Holder() == function.Name {
		return r.self(in) // a constructor
	}
	traits := function.Source.Language.Traits
	if !function.HasBody() || traits.DeclaredResultsOnly {
		return nil
	}
	returns := function.Source.Analyze(function.Span).Returns
	if len(returns) == 0 && traits.ConstructorFunctions && function.TopLevel() {
		return only(function) // a constructor, whose prototype has the members
	}
	return each(slices.Concat(r.all(returns, in, r.typed)...), only)
}

// callable finds the function that v is, stands for or extends.
func (r *Resolver) callable(v value) []value {
	return r.search(v, func(t value) []value {
		if t.is(extractors.Function) {
			return only(t)
		}
		return nil
	})
}

func (r *Resolver) parameter(v value, n int) []value {
	switch {
	case v.form == method:
		return only(value{form: callback, items: v.items[1:]})
	case v.form == callback && n == 0:
		return v.items[0]
	case v.form == foreign || v.form == callback:
		return nil
	}
	functions := r.callable(v)
	if constructor := v.traits().ConstructorMethod; constructor != "" && v.named && len(functions) == 0 {
		functions = r.members(v, constructor)
	}
	return each(functions, func(function value) []value {
		if n == extractors.Receiver {
			return r.instances(function.This, r.inside(function))
		} else if n >= len(function.Params) {
			return nil
		}
		return r.instances(function.Params[n], r.inside(function))
	})
}

// index instantiates a generic type, or takes an element of a container.
func (r *Resolver) index(v value, arguments []*extractors.Expr, in *scope) []value {
	switch {
	case v.named && v.form == foreign:
		return only(value{form: container, generic: true, items: r.all(arguments[:min(len(arguments), 2)], in, r.instances)})
	case v.Symbol != nil && (v.named || v.Kind == extractors.Function):
		v.bindings = v.bindings.with(v.Generics, r.all(arguments, in, r.instances))
		return only(v)
	}
	return r.element(v)
}

func (r *Resolver) element(v value) []value {
	return r.search(v, func(t value) []value {
		switch {
		case t.form == tuple:
			return each(slices.Concat(t.items...), only)
		case t.form == container && len(t.items) > 0:
			return t.items[len(t.items)-1]
		case t.form == declared:
			return r.callImplicit(t, t.traits().IndexMethod)
		}
		return nil
	})
}

func (r *Resolver) pick(v value, n int, in *scope) []value {
	switch {
	case v.form == tuple && n < len(v.items):
		return v.items[n]
	case v.form == foreign || n == 0 && in.Source.Language.Traits.CommaOK:
		return only(v)
	case v.form == tuple || in.Source.Language.Traits.CommaOK:
		return nil
	}
	return r.search(v, func(t value) []value {
		if t.form == tuple && n < len(t.items) {
			return t.items[n]
		} else if t.form == container {
			return r.element(t)
		}
		return nil
	})
}

// iterate gives what a loop over v binds.
func (r *Resolver) iterate(v value, how extractors.Op) []value {
	return r.search(v, func(t value) []value {
		switch {
		case t.form == foreign:
			return only(t)
		case t.is(extractors.Function): // an iterator function yields to its first parameter
			return each(r.parameter(t, 0), func(yield value) []value {
				return only(value{form: tuple, items: [][]value{r.parameter(yield, 0), r.parameter(yield, 1)}})
			})
		case t.form == declared:
			return each(r.callImplicit(t, t.traits().IteratorMethod), r.element)
		case t.form == container && len(t.items) == 2 && how == extractors.EachKey:
			return t.items[0]
		case t.form == container && len(t.items) == 2, t.generic && how == extractors.EachPair:
			return only(value{form: tuple, items: t.items})
		case how == extractors.EachPair:
			return only(value{form: tuple, items: [][]value{{{form: foreign}}, r.element(t)}})
		}
		return r.element(t)
	})
}

// label resolves a key in a literal: a field of a struct, or a constant that keys a map.
func (r *Resolver) label(e *extractors.Expr, in *scope) []value {
	return each(r.typed(e.X, in), func(literal value) []value {
		return r.search(literal, func(t value) []value {
			if t.form == container {
				return r.name(e.Name, in)
			} else if t.Symbol != nil {
				return r.declaredIn(t, t.Members, e.Name)
			}
			return only(t)
		})
	})
}
