package resolve

import (
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

func isInterfaceMethod(d Declaration) bool {
	return d.Kind == extractors.Function && d.Owner == "" && d.Parent != nil
}

// implements reports whether method stands for an interface's method in some type that has all of
// the interface's methods. That type is the method's own, or one that embeds it.
func (r *Resolver) implements(method, required Declaration) bool {
	if !method.Source.Language.Related(required.Source.Language) || !method.IsMember() || !r.sameSignature(method, required) {
		return false
	}
	wanted := r.interfaceMethods(value{Declaration: Declaration{required.Source, required.Parent}}, nil)
	for types, i := r.holders(method), 0; i < len(types); i++ {
		r.steps = 0
		lacks := func(want Declaration) bool {
			return !slices.ContainsFunc(r.members(types[i], want.Name), func(has value) bool {
				return has.Symbol != nil && r.sameSignature(has.Declaration, want)
			})
		}
		if !slices.ContainsFunc(wanted, lacks) {
			return true
		}
		for _, outer := range r.embedders(types[i]) {
			promotes := slices.ContainsFunc(r.members(outer, method.Name), func(v value) bool { return v.Symbol == method.Symbol })
			if promotes && !slices.ContainsFunc(types, outer.duplicates) {
				types = append(types, outer)
			}
		}
	}
	return false
}

// interfaceMethods adds the methods of an interface, and of those that it embeds, to methods.
func (r *Resolver) interfaceMethods(t value, methods []Declaration) []Declaration {
	if t.Symbol == nil || !r.enter() {
		return methods
	}
	defer r.leave()
	for _, member := range t.Members {
		methods = append(methods, Declaration{t.Source, member})
	}
	for _, base := range r.bases(t) {
		methods = r.interfaceMethods(base, methods)
	}
	return methods
}

// embedders finds the types that name t among their bases.
func (r *Resolver) embedders(t value) (found []value) {
	if t.Symbol == nil {
		return nil
	}
	for _, source := range r.files.Sources(index.Mentioning(r.files.Files(), t.Name)) {
		for _, symbol := range source.Symbols {
			if slices.ContainsFunc(symbol.Bases, func(base *extractors.Expr) bool { return base.LastName() == t.Name }) {
				found = append(found, value{Declaration: Declaration{source, symbol}})
			}
		}
	}
	return found
}

func (r *Resolver) sameSignature(a, b Declaration) bool {
	generic := func(d Declaration) bool {
		return slices.ContainsFunc(r.holders(d), func(t value) bool { return t.Symbol != nil && len(t.Generics) > 0 })
	}
	same := func(x, y *extractors.Expr) bool {
		return r.sameType(r.instances(x, r.scopeOf(a)), r.instances(y, r.scopeOf(b)))
	}
	return a.Kind == b.Kind && len(a.Params) == len(b.Params) && (a.Type == nil) == (b.Type == nil) &&
		(generic(a) || generic(b) || slices.EqualFunc(a.Params, b.Params, same) && same(a.Type, b.Type))
}

// sameType is false only for types that are known to differ.
func (r *Resolver) sameType(xs, ys []value) bool {
	if len(xs) != 1 || len(ys) != 1 || !r.enter() {
		return true
	}
	defer r.leave()
	x, y := xs[0], ys[0]
	switch {
	case x.isAlias():
		return r.sameType(r.instances(x.Type, r.declarationScope(x)), ys)
	case y.isAlias():
		return r.sameType(ys, xs)
	case x.local || y.local:
		return x.local == y.local || x.typeName == "any" || y.typeName == "any"
	case x.Symbol != nil && y.Symbol != nil:
		return x.Name == y.Name && identityOf(x.Declaration) == identityOf(y.Declaration)
	}
	return x.category == y.category && x.typeName == y.typeName && slices.EqualFunc(x.items, y.items, r.sameType)
}

// isAlias reports whether v is declared as "type A = B", and not as a new type.
func (v value) isAlias() bool {
	return v.is(extractors.Type) && v.Type != nil && strings.Contains(v.Source.TextOf(v.Span), v.Name+" = ")
}
