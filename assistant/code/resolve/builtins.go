package resolve

import (
	"aiserve/extractors"
)

// builtinMethod describes a method of a built-in type. op says how its result derives from v.
func (r *Resolver) builtinMethod(v value, op extractors.Op) value {
	var result []value
	switch {
	case op == extractors.First && len(v.items) == 2:
		result = v.items[0]
	case op == extractors.Second && len(v.items) == 2:
		result = v.items[1]
	case op == extractors.Same || op == extractors.Mapped || op == extractors.Second:
		result = approximately(instance(v)) // a filter may have narrowed the items
	case op == extractors.Literal || op == extractors.Stores || op == extractors.Folds || op == extractors.First || v.category == external:
		result = single(value{category: external})
	case op == extractors.Index:
		result = approximately(r.element(v))
	case op == extractors.Each:
		result = single(value{category: container, items: [][]value{r.element(v)}})
	default:
		result = single(value{category: container, items: [][]value{r.iterate(v, op)}})
	}
	return value{category: builtinCall, method: op, keyed: v.category == container && len(v.items) == 2, items: [][]value{result, r.callbackArgument(v)}}
}

// builtinParameter gives the nth parameter of a built-in method, or of its callback.
func builtinParameter(v value, n int) []value {
	switch {
	case v.category == callback && n == btoi(v.method == extractors.Folds):
		return v.items[0]
	case v.category == callback, v.method == extractors.Stores && v.keyed && n == 0:
		return nil
	case v.method == extractors.Stores:
		return v.items[1]
	}
	return single(value{category: callback, method: v.method, items: v.items[1:]})
}

// callbackArgument is what a built-in method of v hands to its callback.
func (r *Resolver) callbackArgument(v value) []value {
	if v.category != declared {
		return r.element(v)
	}
	if items := r.iterate(v, extractors.Each); len(items) > 0 {
		return items
	}
	return instance(v) // it stands for a wrapper such as Option<T>
}

// mapped gives the result of a built-in method such as map, whose last argument makes the new items.
func (r *Resolver) mapped(method value, site *extractors.CallSite, in *scope) []value {
	if site == nil || len(site.Args) == 0 {
		return nil
	}
	items := flatMap(r.evalType(site.Args[len(site.Args)-1], in), r.call)
	if receiver := method.items[0]; len(receiver) > 0 && receiver[0].category == container {
		return single(value{category: container, items: [][]value{items}})
	}
	return items
}
