package resolve

import (
	"cmp"
	"slices"

	"aiserve/extractors"
)

// fit says how well a call suits a declaration, or an argument a parameter.
type fit uint8

const (
	unfit fit = iota
	possible
	compatible
	exact
)

// chooseOverloads keeps what a call of e can mean among found, the best first. If nothing there
// suits the call, it looks at what found hides: other methods of the type, of its bases and of the scopes around it.
func (r *Resolver) chooseOverloads(found []value, e *extractors.Expr, in *scope) []value {
	const maxHidden = 6
	if e.Site == nil {
		return found
	}
	candidates := found
	for range maxHidden {
		if len(candidates) == 0 || candidates[0].Symbol == nil {
			break
		}
		if chosen := r.suitable(candidates, e.Site, in); len(chosen) > 0 {
			return chosen
		}
		candidates = r.hiddenBy(candidates[0], e)
	}
	return found
}

// callees evaluates what is called. Where overloads share one body, only their signatures can be called.
func (r *Resolver) callees(e *extractors.Expr, in *scope) []value {
	all := r.evalType(e, in)
	if len(all) < 2 || !all[0].traits().SharedOverloadBody {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(body value) bool {
		return body.is(extractors.Function) && body.HasBody() && !body.local && slices.ContainsFunc(all, func(v value) bool {
			return v.is(extractors.Function) && !v.HasBody() && v.Source == body.Source && v.Parent == body.Parent && v.Name == body.Name
		})
	})
}

// suitable keeps the candidates that a call may mean. If some suit it exactly, it keeps only those.
func (r *Resolver) suitable(candidates []value, site *extractors.CallSite, in *scope) []value {
	fits := map[*extractors.Symbol]fit{}
	for _, candidate := range candidates {
		fits[candidate.Symbol] = r.callFit(candidate, site, in)
	}
	candidates = slices.Clone(candidates)
	slices.SortStableFunc(candidates, func(a, b value) int { return cmp.Compare(fits[b.Symbol], fits[a.Symbol]) })
	least := possible
	if fits[candidates[0].Symbol] == exact {
		least = exact
	}
	return slices.DeleteFunc(candidates, func(v value) bool { return fits[v.Symbol] < least })
}

// callFit is the worst fit among a call's arguments.
func (r *Resolver) callFit(callee value, site *extractors.CallSite, in *scope) fit {
	switch {
	case callee.is(extractors.Variable) && callee.Parent != nil && callee.Parent.Kind == extractors.Type:
		return unfit // a field that holds a function is still found, when nothing else is
	case !callee.is(extractors.Function) || callee.Macro || site.AnyArgs || callee.traits().Overloads < extractors.ByArguments:
		return possible
	case len(site.Args) < len(callee.Params)-callee.Optional || len(site.Args) > len(callee.Params) && !callee.Variadic:
		return unfit
	case slices.ContainsFunc(site.Labels, func(label string) bool { return !slices.Contains(callee.Labels, label) }):
		return unfit
	case callee.Variadic || len(site.Labels) > 0: // positions do not say which parameter an argument is for
		return possible
	}
	worst := exact
	for i, argument := range site.Args {
		worst = min(worst, r.argumentFit(r.instances(argument, in), r.instances(callee.Params[i], r.declarationScope(callee))))
	}
	return worst
}

func (r *Resolver) argumentFit(arguments, parameters []value) fit {
	if len(arguments) != 1 || len(parameters) != 1 || arguments[0].guess {
		return possible
	}
	argument, parameter := arguments[0], parameters[0]
	isClosed := func(v value) bool { return v.primitive || v.is(extractors.Type) && v.Type == nil }
	switch {
	case argument.Symbol != nil && argument.Symbol == parameter.Symbol,
		argument.category == external && argument.typeName != "" && argument.typeName == parameter.typeName:
		return exact
	case argument.is(extractors.Type) && parameter.Symbol != nil && r.inherits(argument, parameter):
		return compatible
	case argument.primitive && parameter.primitive || parameter.traits().ImplicitConversions:
		return possible
	case isClosed(parameter) && (isClosed(argument) || argument.category == container), argument.primitive && parameter.category == container && !parameter.generic:
		return unfit
	}
	return possible
}

func (r *Resolver) inherits(t, base value) bool {
	return len(r.searchHierarchy(t, func(ancestor value) []value {
		if ancestor.Symbol == base.Symbol {
			return single(ancestor)
		}
		return nil
	})) > 0
}

// hiddenBy finds the next declarations of a member's name, which a lookup that stopped at the member did not reach.
func (r *Resolver) hiddenBy(member value, e *extractors.Expr) []value {
	if member.Parent == nil || member.Parent.Kind != extractors.Type || member.local {
		return nil
	}
	holder := value{Declaration: Declaration{member.Source, member.Parent}, bindings: member.bindings}
	found := flatMap(r.bases(holder), func(base value) []value { return r.members(base, e.Name) })
	if len(found) == 0 && !holder.traits().Prototypes { // there, what is outside the type is only the members' bodies
		found = r.extensions(holder, e.Name)
	}
	if len(found) == 0 && holder.traits().ExtensionsAddBases {
		found = r.extensionBaseMembers(holder, e.Name)
	}
	if len(found) == 0 && e.Op == extractors.Name {
		found = r.lookupName(e.Name, r.scopeOf(Declaration{holder.Source, holder.Parent}))
	}
	return found
}
