package resolve

import (
	"slices"
	"strings"

	"aiserve/extractors"
)

func isInterfaceMethod(d Declaration) bool {
	return d.Kind == extractors.Function && d.Owner == "" && d.Parent != nil
}

// implementations finds the workspace's methods that implement required. If its interface embeds one that
// cannot be read, none is certain, and they are only noted as possible.
func (s *Survey) implementations(required Declaration) (found []value) {
	if s.withStandard == nil { // an interface often embeds one such as io.Writer
		s.withStandard = New(s.resolver.files)
		s.withStandard.standard = true
	}
	r := s.withStandard
	r.steps, r.origin = 0, required.Source
	wanted, complete := r.interfaceMethods(value{Declaration: Declaration{required.Source, required.Parent}})
	for _, method := range s.declarations {
		r.steps = 0
		switch {
		case r.files.InLibrary(method.Source.Path) || s.familyOf(method) == s.familyOf(required) || !r.implements(method, required, wanted):
		case complete:
			found = append(found, value{Declaration: method})
		default:
			s.possibleTies = append(s.possibleTies, [2]Declaration{method, required}, [2]Declaration{required, method})
		}
	}
	return found
}

// mayBeTied reports whether d's family might have to keep one name with another.
func (s *Survey) mayBeTied(d Declaration, family identity) bool {
	return slices.ContainsFunc(s.possibleTies, func(tie [2]Declaration) bool {
		return s.familyOf(tie[0]) == s.familyOf(d) && s.familyOf(tie[1]) == family
	})
}

// implements reports whether method stands for an interface's method in some type that has all of
// the wanted methods. That type is the method's own, or one that embeds it.
func (r *Resolver) implements(method, required Declaration, wanted []Declaration) bool {
	if !method.Source.Language.Related(required.Source.Language) || !method.IsMember() || !r.sameSignature(method, required) {
		return false
	}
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

// interfaceMethods lists the methods of an interface, and of those that it embeds.
func (r *Resolver) interfaceMethods(t value) (methods []Declaration, complete bool) {
	if t.Symbol == nil || !r.enter() {
		return nil, false
	}
	defer r.leave()
	for _, member := range t.Members {
		methods = append(methods, Declaration{t.Source, member})
	}
	bases := slices.Concat(r.bases(t), r.instances(t.Type, r.declarationScope(t)))
	complete = len(bases) >= len(t.Bases)
	for _, base := range bases {
		inherited, all := r.interfaceMethods(base)
		methods, complete = append(methods, inherited...), complete && all
	}
	return methods, complete
}

// embedders finds the types that name t among their bases.
func (r *Resolver) embedders(t value) (found []value) {
	if t.Symbol == nil {
		return nil
	}
	for _, source := range r.files.Sources(r.files.Containing(t.Name)) {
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
