package resolve

import (
	"slices"

	"aiserve/extractors"
)

// noArgument is the position of none.
const noArgument = -2

// withInferred binds the generics of a function or a type that a call shows, as Box(item) and load(Item.class) do.
// If the type of one argument is sought, that argument shows nothing.
func (r *Resolver) withInferred(callee value, site *extractors.CallSite, sought int, in *scope) value {
	if site == nil || callee.Symbol == nil || callee.local {
		return callee
	}
	generics, function := callee.Generics, callee
	if constructor := callee.traits().ConstructorMethod; callee.isType && constructor != "" && len(generics) > 0 {
		if found := r.declaredIn(callee, callee.Members, constructor); len(found) > 0 {
			function = found[0]
		}
	} else if callee.Parent != nil && callee.Parent.Kind == extractors.Extension { // as for Wrapper::new(item)
		generics = slices.Concat(generics, callee.Parent.Generics)
	}
	if len(site.TypeArgs) > 0 && callee.is(extractors.Function) {
		callee.bindings = callee.bindings.with(generics, r.evalEach(site.TypeArgs, in, r.instances))
	}
	for i, parameter := range function.Params[:min(len(function.Params), len(site.Args))] {
		generic, unwrap := r.genericOf(parameter)
		if i == sought || !slices.Contains(generics, generic) || callee.bindings.has(generic) {
			continue
		}
		argument := flatMap(r.givenFor(parameter, site.Args[i], in), unwrap)
		// A generic's bounds say more than an argument from outside the workspace does.
		if slices.ContainsFunc(argument, holdsDeclaredType) {
			callee.bindings = callee.bindings.with([]string{generic}, [][]value{approximately(argument)})
		}
	}
	if sought != noArgument && callee.is(extractors.Function) {
		callee.bindings = r.withExpectedResult(callee, site.Expected, in)
	}
	return callee
}

// withExpectedResult binds a generic in a function's result from the type that the code around the call demands.
func (r *Resolver) withExpectedResult(function value, expected *extractors.Expr, in *scope) *bindings {
	generic, unwrap := r.genericOf(function.Type)
	if !slices.Contains(function.Generics, generic) || function.Bounds[generic] != nil || function.bindings.has(generic) {
		return function.bindings
	}
	if result := flatMap(r.instances(expected, in), unwrap); slices.ContainsFunc(result, holdsDeclaredType) {
		return function.bindings.with([]string{generic}, [][]value{approximately(result)})
	}
	return function.bindings
}

// givenFor evaluates an argument. A method stands for its result unless a function is wanted.
func (r *Resolver) givenFor(declared, given *extractors.Expr, in *scope) []value {
	if given == nil || functionType(declared) != nil {
		return r.instances(given, in)
	}
	return flatMap(r.operand(given, in), instance)
}

func holdsDeclaredType(v value) bool {
	return v.is(extractors.Type) || v.category != builtinCall && slices.ContainsFunc(slices.Concat(v.items...), holdsDeclaredType)
}

func withoutInstance(e *extractors.Expr) *extractors.Expr {
	if e != nil && e.Op == extractors.Instance {
		return e.X
	}
	return e
}

// functionType returns the function that a type such as () => T describes, or nil.
func functionType(e *extractors.Expr) *extractors.Symbol {
	if e = withoutInstance(e); e != nil && e.Op == extractors.Shape && e.Symbol.Kind == extractors.Function {
		return e.Symbol
	}
	return nil
}

// genericOf returns T for the types T, List<T> and () => T, and the step from a value of that type to a T.
func (r *Resolver) genericOf(declared *extractors.Expr) (name string, unwrap func(value) []value) {
	declared, unwrap = withoutInstance(declared), single
	if function := functionType(declared); function != nil {
		declared, unwrap = function.Type, func(v value) []value { return flatMap(r.callable(v), r.result) }
	} else if declared != nil && (declared.Op == extractors.Index || declared.Op == extractors.Container) && len(declared.Args) == 1 {
		declared, unwrap = declared.Args[0], r.element
	}
	if declared == nil || declared.Op != extractors.Name {
		return "", nil
	}
	return declared.Name, unwrap
}
