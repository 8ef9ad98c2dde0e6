package resolve

import (
	"slices"

	"aiserve/extractors"
)

// receivers evaluates what stands before the dot of a member. Of several choices it drops the built-in
// types that lack the member, since the code must have ruled those out.
func (r *Resolver) receivers(member *extractors.Expr, in *scope) []value {
	all := r.operand(member.X, in)
	if len(all) < 2 {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(v value) bool {
		isList := v.category == tuple || v.category == container && (!v.generic || v.typeName == "Array" || v.typeName == "ReadonlyArray")
		return v.primitive && in.Source.Language.LacksMember(v.typeName, member.Name) ||
			isList && in.Source.Language.LacksMember(extractors.ListType, member.Name)
	})
}

// narrowedMember finds a member of a variable that a type guard has narrowed. It finds nothing if the guard does not
// settle which member is meant, as when the variable's own type has another of that name.
func (r *Resolver) narrowedMember(member *extractors.Expr, in *scope) []value {
	if member.X == nil || member.X.Op != extractors.Narrowed {
		return nil
	}
	membersOf := func(typ *extractors.Expr) []value {
		return flatMap(r.evalType(typ, in), func(v value) []value { return r.members(v, member.Name) })
	}
	narrowed, before := membersOf(member.X.Args[0]), membersOf(member.X.Args[1])
	for _, v := range narrowed {
		if len(before) > 0 && !slices.ContainsFunc(before, v.duplicates) {
			return nil
		}
	}
	return narrowed
}

// isStatic reports whether d is a static member, in a language that keeps those apart.
func isStatic(d Declaration) bool {
	return d.Symbol != nil && d.Parent != nil && d.Source.Language.Traits.SeparateStatics && slices.Contains(d.Source.Modifiers(d.Symbol), "static")
}
