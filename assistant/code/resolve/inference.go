package resolve

import (
	"slices"

	"aiserve/extractors"
)

// withInferred binds the generics of a function or a type that a call's arguments show, as Box(item) and load(Item.class) do.
func (r *Resolver) withInferred(callee value, site *extractors.CallSite, in *scope) value {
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
	for i, parameter := range function.Params[:min(len(function.Params), len(site.Args))] {
		generic, wrapped := genericOf(parameter)
		if !slices.Contains(generics, generic) || callee.bindings != nil && len(callee.bindings.generics[generic]) > 0 {
			continue
		}
		argument := flatMap(r.operand(site.Args[i], in), instance)
		if wrapped {
			argument = flatMap(argument, r.element)
		}
		// A generic's bounds say more than an argument from outside the workspace does.
		if slices.ContainsFunc(argument, func(v value) bool { return v.is(extractors.Type) }) {
			callee.bindings = callee.bindings.with([]string{generic}, [][]value{argument})
		}
	}
	return callee
}

// genericOf returns T for a parameter of the type T, or of a type such as List<T>, which it reports as wrapped.
func genericOf(parameter *extractors.Expr) (name string, wrapped bool) {
	if parameter != nil && parameter.Op == extractors.Instance {
		parameter = parameter.X
	}
	if parameter != nil && (parameter.Op == extractors.Index || parameter.Op == extractors.Container) && len(parameter.Args) == 1 {
		parameter, wrapped = parameter.Args[0], true
	}
	if parameter == nil || parameter.Op != extractors.Name {
		return "", false
	}
	return parameter.Name, wrapped
}
