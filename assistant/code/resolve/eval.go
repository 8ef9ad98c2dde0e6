package resolve

import (
	"cmp"
	"slices"
	"unicode"

	"aiserve/extractors"
)

// These limits bound the work for one question, whatever the code.
const (
	maxDepth        = 48
	maxSteps        = 200_000
	maxStepsPerName = 30_000 // so that one tangled name leaves steps for the others
)

// evalKey identifies an expression in a scope.
type evalKey struct {
	*extractors.Expr
	*scope
}

// enter counts a step of recursion. If it returns true, the caller defers leave.
func (r *Resolver) enter() bool {
	r.steps++
	if r.depth == 0 {
		r.stepLimit = min(maxSteps, r.steps+maxStepsPerName)
	}
	if r.depth >= maxDepth || r.steps > r.stepLimit {
		return false
	}
	r.depth++
	return true
}

func (r *Resolver) leave() { r.depth-- }

// eval returns what e names or computes. A variable is not replaced by its type: evalType does that.
func (r *Resolver) eval(e *extractors.Expr, in *scope) []value {
	if e == nil {
		return nil
	}
	return memoize(r, r.results, evalKey{e, in}, func() []value { return r.compute(e, in) })
}

// memo is a cached result. One that is not done is still being computed.
type memo struct {
	values []value
	done   bool
}

// memoize computes each key once. A key that depends on itself is unknown inside that cycle. An
// empty result is not cached if a cycle or a limit may have caused it.
func memoize[K comparable](r *Resolver, memos map[K]memo, key K, compute func() []value) []value {
	known, begun := memos[key]
	if known.done {
		return known.values
	}
	if begun || !r.enter() {
		r.cutoffs++
		return nil
	}
	defer r.leave()
	cutoffs := r.cutoffs
	memos[key] = memo{}
	values := compute()
	if len(values) == 0 && r.cutoffs > cutoffs {
		delete(memos, key)
	} else {
		memos[key] = memo{values, true}
	}
	return values
}

// evalType evaluates e, and replaces each variable by its type.
func (r *Resolver) evalType(e *extractors.Expr, in *scope) []value {
	return flatMap(r.eval(e, in), r.typeOf)
}

func (r *Resolver) compute(e *extractors.Expr, in *scope) []value {
	switch e.Op {
	case extractors.Name:
		found := flatMap(r.operand(e.X, in), func(receiver value) []value { return r.members(receiver, e.Name) })
		if len(found) == 0 {
			found = r.lookupName(e.Name, in)
		}
		return r.chooseOverloads(found, e, in)
	case extractors.Member:
		if found := r.narrowedMember(e, in); len(found) > 0 {
			return found
		}
		return flatMap(r.receivers(e, in), func(v value) []value { return r.chooseOverloads(r.member(v, e.Name, in), e, in) })
	case extractors.Narrowed:
		return approximately(flatMap(slices.Concat(r.eval(e.Args[0], in), r.eval(e.X, in)), single))
	case extractors.Literal:
		return single(value{category: external, typeName: e.Name, primitive: e.Name != ""})
	case extractors.Label:
		return r.literalKey(e, in)
	case extractors.Module:
		return r.module(in.Source, e.Name)
	case extractors.Self:
		return r.self(in)
	case extractors.Super:
		return flatMap(flatMap(r.enclosingType(in), r.bases), instance)
	case extractors.Local:
		return r.evalType(e.X, in)
	case extractors.Instance:
		return flatMap(r.evalType(e.X, in), instance)
	case extractors.Call:
		callees := r.callees(e.X, in)
		return ofOneChoice(callees, flatMap(callees, func(v value) []value {
			site := cmp.Or(e.Site, e.X.Site)
			if v.category == builtinCall && v.method == extractors.Mapped {
				return r.mapped(v, site, in)
			}
			return r.call(r.withInferred(v, site, noArgument, in))
		}))
	case extractors.Entry:
		return flatMap(r.evalType(e.X, in), r.element)
	case extractors.Index:
		return flatMap(r.operand(e.X, in), func(v value) []value { return r.index(v, e.Args, in) })
	case extractors.Pointer:
		own := slices.DeleteFunc(slices.Clone(r.eval(e.X, in)), func(v value) bool { return v.Symbol == nil || v.Type != nil })
		if len(own) == 0 {
			return r.eval(e.Args[0], in)
		}
		return flatMap(own, func(v value) []value { return r.index(v, e.Args, in) })
	case extractors.Variant:
		return flatMap(r.instances(e.X, in), func(variant value) []value {
			if whole := r.evalType(e.Args[0], in); len(whole) > 0 {
				variant.bindings = whole[0].bindings
			}
			return single(variant)
		})
	case extractors.Either:
		return approximately(flatMap(slices.Concat(r.evalEach(e.Args, in, r.eval)...), single))
	case extractors.Union:
		return flatMap(slices.Concat(r.evalEach(e.Args, in, r.eval)...), single)
	case extractors.Tagged:
		return flatMap(r.evalType(e.X, in), func(t value) []value { return r.tagged(t, e) })
	case extractors.Tuple:
		return single(value{category: tuple, items: r.evalEach(e.Args, in, r.instances)})
	case extractors.Container:
		return single(value{category: container, items: r.evalEach(e.Args, in, r.instances)})
	case extractors.Pick:
		return flatMap(r.operand(e.X, in), func(v value) []value { return r.unpack(v, e.N, in) })
	case extractors.Each, extractors.EachKey, extractors.EachPair:
		return flatMap(r.operand(e.X, in), func(v value) []value { return r.iterate(v, e.Op) })
	case extractors.Parameter:
		callees := r.callees(e.X, in)
		return ofOneChoice(callees, flatMap(callees, func(v value) []value {
			return r.labelledParameter(r.withInferred(v, e.Site, e.N, in), e.N, e.Name)
		}))
	case extractors.Shape:
		return single(value{Declaration: Declaration{in.Source, e.Symbol}, bindings: in.bindings, localScope: in, local: true})
	default:
		return single(value{category: external})
	}
}

func (r *Resolver) evalEach(exprs []*extractors.Expr, in *scope, evaluate func(*extractors.Expr, *scope) []value) [][]value {
	results := make([][]value, len(exprs))
	for i, e := range exprs {
		results[i] = evaluate(e, in)
	}
	return results
}

func (r *Resolver) instances(e *extractors.Expr, in *scope) []value {
	return flatMap(r.evalType(e, in), instance)
}

// operand is like evalType, except that a method stands for its result, since it may be a getter.
func (r *Resolver) operand(e *extractors.Expr, in *scope) []value {
	return flatMap(r.evalType(e, in), func(v value) []value {
		if v.category == builtinCall || v.is(extractors.Function) && !v.local && e.Op == extractors.Member && !in.Source.Language.Traits.NoGetters {
			return r.call(v)
		}
		return single(v)
	})
}

// instance turns a type into a value of that type.
func instance(v value) []value {
	v.isType = false
	return single(v)
}

// typeOf replaces a variable by its type. It leaves any other value as it is.
func (r *Resolver) typeOf(v value) []value {
	if !v.is(extractors.Variable) {
		return single(v)
	}
	if !r.enter() {
		return nil
	}
	defer r.leave()
	types := r.evalType(v.Type, r.declarationScope(v))
	if len(v.Members) > 0 && !slices.ContainsFunc(types, func(t value) bool { return t.category == declared }) || v.Type == nil && v.TopLevel() && v.HasBody() {
		return single(v) // an object literal is its own type
	}
	return types
}

// call gives a function's result, or an instance of a type.
func (r *Resolver) call(v value) []value {
	switch {
	case v.category == builtinCall:
		return v.items[0]
	case v.category == imported:
		return flatMap(flatMap(r.member(v, extractors.Default, nil), r.typeOf), r.callDeclared)
	case v.category == external && v.typeName != "" && !unicode.IsUpper(rune(v.typeName[0])): // a function, not a constructor
		return single(value{category: external})
	case v.isType || v.category != declared:
		return instance(v)
	}
	if functions := r.callable(v); len(functions) > 0 {
		return ofOneChoice(functions, flatMap(functions, r.result))
	}
	return single(v)
}

// callImplicit gives the result of a method that the language calls implicitly. Its name is "" in a
// language that has no such method.
func (r *Resolver) callImplicit(t value, name string) []value {
	if name == "" {
		return nil
	}
	return flatMap(r.ownMembers(t, name), func(method value) []value {
		if method.is(extractors.Variable) && method.traits().Overloads != 0 { // a field of that name
			return nil
		}
		return r.call(method)
	})
}

// callDeclared is call for anything but a module, so that modules which export each other do not loop.
func (r *Resolver) callDeclared(v value) []value {
	if v.category == imported {
		return nil
	}
	return r.call(v)
}

// result is a function's declared result, or else whatever its body returns.
func (r *Resolver) result(function value) []value {
	in := r.declarationScope(function)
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
		return single(function) // a constructor, whose prototype has the members
	}
	return approximately(flatMap(slices.Concat(r.evalEach(returns, in, r.evalType)...), single))
}

// callable finds the function that v is, stands for or extends.
func (r *Resolver) callable(v value) []value {
	return r.searchHierarchy(v, func(t value) []value {
		if t.is(extractors.Function) {
			return single(t)
		}
		return nil
	})
}

// parameter gives the type of the nth parameter of v, which is anything that can be called.
func (r *Resolver) parameter(v value, n int) []value { return r.labelledParameter(v, n, "") }

// labelledParameter is parameter, for an argument whose label, if it has one, overrides its position.
func (r *Resolver) labelledParameter(v value, n int, label string) []value {
	if v.category == builtinCall || v.category == callback {
		return builtinParameter(v, n)
	}
	functions := r.callable(v)
	if constructor := v.traits().ConstructorMethod; constructor != "" && v.isType && len(functions) == 0 {
		functions = r.members(v, constructor)
	}
	return flatMap(functions, func(function value) []value {
		if n == extractors.Receiver {
			return r.instances(function.This, r.declarationScope(function))
		}
		position := n
		if label != "" {
			position = slices.Index(function.Labels, label)
		}
		if last := len(function.Params) - 1; function.Variadic && function.traits().RestParameters && position >= last && last >= 0 {
			in := r.declarationScope(function)
			return flatMap(r.instances(function.Params[last], in), func(rest value) []value { return r.unpack(rest, position-last, in) })
		}
		if position < 0 || position >= len(function.Params) {
			return nil
		}
		return r.instances(function.Params[position], r.declarationScope(function))
	})
}

// index instantiates a generic type, or takes an element of a container.
func (r *Resolver) index(v value, arguments []*extractors.Expr, in *scope) []value {
	switch {
	case v.isType && v.category == external:
		return single(value{category: container, generic: true, typeName: v.typeName, items: r.evalEach(arguments[:min(len(arguments), 2)], in, r.instances)})
	case v.Symbol != nil && (v.isType || v.Kind == extractors.Function):
		v.bindings = v.bindings.with(v.Generics, r.evalEach(arguments, in, r.instances))
		return single(v)
	}
	if v.category == external && in.Source.Language.Traits.ComputedKeys {
		return single(value{category: external})
	}
	if len(arguments) == 1 && arguments[0] != nil && arguments[0].Op == extractors.Name && v.traits().ComputedKeys {
		if found := r.members(v, extractors.ComputedName(arguments[0].Name)); len(found) > 0 {
			return flatMap(found, r.typeOf)
		}
	}
	return r.element(v)
}

// element gives the type of v[i].
func (r *Resolver) element(v value) []value {
	return r.searchHierarchy(v, func(t value) []value {
		switch {
		case t.category == tuple:
			return approximately(flatMap(slices.Concat(t.items...), single))
		case t.category == container && len(t.items) > 0:
			return t.items[len(t.items)-1]
		case t.category == declared:
			return r.callImplicit(t, t.traits().IndexMethod)
		}
		return nil
	})
}

// unpack gives what the nth name takes when v is assigned to several names.
func (r *Resolver) unpack(v value, n int, in *scope) []value {
	switch {
	case v.category == tuple && n < len(v.items):
		return v.items[n]
	case v.category == external || n == 0 && in.Source.Language.Traits.CommaOK:
		return single(v)
	case v.category == tuple || in.Source.Language.Traits.CommaOK:
		return nil
	}
	return r.searchHierarchy(v, func(t value) []value {
		if t.category == tuple && n < len(t.items) {
			return t.items[n]
		} else if t.category == container {
			return r.element(t)
		} else if t.is(extractors.Type) && n < len(t.Params) {
			return r.instances(t.Params[n], r.declarationScope(t))
		}
		return nil
	})
}

// iterate gives what a loop over v binds.
func (r *Resolver) iterate(v value, how extractors.Op) []value {
	return r.searchHierarchy(v, func(t value) []value {
		switch {
		case t.category == external:
			return single(t)
		case t.is(extractors.Function): // an iterator function yields to its first parameter
			return flatMap(r.parameter(t, 0), func(yield value) []value {
				return single(value{category: tuple, items: [][]value{r.parameter(yield, 0), r.parameter(yield, 1)}})
			})
		case t.category == declared:
			if items := r.callImplicit(t, t.traits().NextMethod); len(items) > 0 {
				return items
			}
			return flatMap(r.callImplicit(t, t.traits().IteratorMethod), r.element)
		case t.category == container && len(t.items) == 2 && how == extractors.EachKey:
			return t.items[0]
		case t.category == container && len(t.items) == 2, t.generic && how == extractors.EachPair:
			return single(value{category: tuple, items: t.items})
		case how == extractors.EachPair:
			return single(value{category: tuple, items: [][]value{{{category: external}}, r.element(t)}})
		}
		return r.element(t)
	})
}

// literalKey resolves a key in a literal: a field of a struct, or a constant that keys a map.
func (r *Resolver) literalKey(e *extractors.Expr, in *scope) []value {
	return flatMap(r.evalType(e.X, in), func(literal value) []value {
		return r.searchHierarchy(literal, func(t value) []value {
			if t.category == container {
				return r.lookupName(e.Name, in)
			} else if t.Symbol != nil {
				return r.declaredIn(t, t.Members, e.Name)
			}
			return single(t)
		})
	})
}
