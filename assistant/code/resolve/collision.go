package resolve

import (
	"slices"

	"aiserve/assistant/code/typescript"
	"aiserve/extractors"
)

// Collision finds a place whose meaning could change if target and its usages took the name of
// taken, which is a survey by the same resolver.
func (s *Survey) Collision(target Declaration, usages []Usage, taken *Survey) (place Usage, found bool) {
	if place, found := s.memberCollision(target, taken); found {
		return place, true
	}
	bare := map[Usage]bool{}
	for _, usage := range usages {
		if usage.Doubt == "" && usage.Kind != Documents && usage.Kind != ShorthandKey {
			bare[Usage{Source: usage.Source, At: usage.At}] = true
		}
	}
	for _, at := range s.sites {
		if !bare[Usage{Source: at.source, At: at.Span}] || !at.isBare() {
			continue
		}
		for _, other := range taken.sites {
			if clash(at, other, target.IsMember()) {
				return Usage{Source: other.source, At: other.Span}, true
			}
		}
	}
	return Usage{}, false
}

// isBare reports whether a mention is looked up, or declared, in the scopes around it.
func (at site) isBare() bool {
	switch at.Role {
	case extractors.Reference:
		return at.Expr.Op == extractors.Name || at.isImport()
	case extractors.NameDeclaration:
		return at.declares == nil || at.declares.Owner == ""
	case extractors.LocalName, extractors.FieldParameter, extractors.ShorthandValue, extractors.ShorthandPattern:
		return true
	default:
		return false
	}
}

func (at site) isImport() bool {
	return slices.ContainsFunc(at.source.Imports, func(item extractors.Import) bool { return item.Contains(at.Span) })
}

// clash reports whether the bare mention at, once it has the name of other, could hide other or be hidden by it.
func clash(at, other site, member bool) bool {
	if !other.isBare() || !at.source.Language.Related(other.source.Language) {
		return false
	}
	isLocal := other.declares == nil && (other.Expr == nil || other.Role == extractors.ShorthandPattern)
	switch {
	case isLocal:
		return other.source == at.source && other.Scope.Contains(at.Span) && at.declares == nil
	case member:
		return other.source == at.source && (at.Scope.Contains(other.Span) || at.source.Language.Traits.ImplicitSelf)
	case at.declares != nil:
		return unitOf(other.source) == unitOf(at.source) ||
			other.declares != nil && identityOf(Declaration{other.source, other.declares}) == identityOf(Declaration{at.source, at.declares})
	}
	return other.source == at.source
}

// memberCollision finds a member of the new name in a type that has or inherits one of the family.
func (s *Survey) memberCollision(target Declaration, taken *Survey) (Usage, bool) {
	r := s.resolver
	for _, d := range s.Family(target) {
		r.steps = 0
		for _, v := range flatMap(r.holders(d), func(t value) []value { return r.members(t, taken.name) }) {
			if v.Symbol != nil {
				return Usage{Source: v.Source, At: v.Span}, true
			}
		}
	}
	for _, at := range s.sites {
		place := typescript.Place{File: at.source.File, Span: at.Span}
		if d := s.declaredAt[place]; s.unlisted[d.Symbol] && s.familyOf(d) == s.familyOf(target) && r.program().HasSibling(place, taken.name) {
			return Usage{Source: at.source, At: at.Span}, true
		}
	}
	for _, d := range taken.declarations {
		r.steps = 0
		for _, v := range flatMap(r.holders(d), func(t value) []value { return r.members(t, s.name) }) {
			if s.isNamesake(v) && s.familyOf(v.Declaration) == s.familyOf(target) {
				return Usage{Source: d.Source, At: d.Span}, true
			}
		}
	}
	return Usage{}, false
}
