package resolve

import (
	"slices"

	"aiserve/assistant/code/typescript"
	"aiserve/extractors"
)

// This file brings what the TypeScript checker knows into a survey. The evaluator still judges the
// mentions that the checker cannot follow, such as those of a value that comes from JavaScript.

// meaning is a typescript.Meaning, with declarations in the place of positions.
type meaning struct {
	typescript.Certainty
	declarations, tied, possible []Declaration
	choices                      [][]Declaration
}

// explain asks the checker about each mention in TypeScript. The sites must already know what they declare.
func (s *Survey) explain(at *site) {
	if !at.source.Language.Traits.ComputedTypes || at.Role == extractors.InComment {
		return
	}
	explanation := s.resolver.program().explain(at.source, at.Span)
	at.member, at.variable = s.meaningOf(explanation.Member), s.meaningOf(explanation.Variable)
}

func (s *Survey) meaningOf(m typescript.Meaning) meaning {
	declarationsAt := func(places []typescript.Place) (found []Declaration) {
		for _, place := range places {
			found = append(found, s.declarationAt(place))
		}
		return found
	}
	var choices [][]Declaration
	for _, choice := range m.Choices {
		choices = append(choices, declarationsAt(choice))
	}
	return meaning{m.Certainty, declarationsAt(m.Declarations), declarationsAt(m.Tied), declarationsAt(m.Possible), choices}
}

// declarationAt gives the declaration whose name stands at a place. It makes one up for a name that is in no outline.
func (s *Survey) declarationAt(place typescript.Place) Declaration {
	d, seen := s.declaredAt[place]
	if !seen {
		d.Source = s.resolver.program().sources[place.File]
		if s.IsExternal(d) {
			d.Symbol = innermost(d.Source.Named(s.name), place.Span)
		}
		if d.Symbol == nil {
			d.Symbol = &extractors.Symbol{Span: place.Span, Name: s.name}
			if holder := d.Source.Enclosing(place.Span); holder != nil {
				d.Owner = holder.Name
			}
			s.unlisted[d.Symbol] = true
		}
		s.declaredAt[place] = d
	}
	s.places[d] = place
	return d
}

// isChecked reports whether the checker has said all that there is to say about a mention.
func (at site) isChecked() bool {
	return at.member.Certainty != typescript.Unknown && at.variable.Certainty != typescript.Unknown
}

// tieChecked joins the families that a meaning ties.
func (s *Survey) tieChecked(m meaning) {
	for _, d := range m.tied {
		if !s.unlisted[d.Symbol] || s.IsExternal(d) {
			s.addDeclaration(d)
		}
		s.join(m.tied[0], d)
	}
}

// checked judges one meaning of a mention. If the checker has none, the evaluator judges it.
func (m matcher) checked(at site, meant meaning, evaluated func(site) verdict) verdict {
	switch {
	case meant.Certainty == typescript.Unknown:
		v := evaluated(at)
		if v.yes && at.variable.Certainty != typescript.Unknown && !m.resolver.program().importsScripts {
			return m.onUnknownReceiver(at) // The evaluator has only read less carefully what the checker gave up on.
		}
		return v
	case meant.Certainty == typescript.Untyped:
		return m.onUnknownReceiver(at)
	case slices.ContainsFunc(meant.declarations, m.isOurs):
		if slices.ContainsFunc(meant.choices, func(choice []Declaration) bool { return !slices.ContainsFunc(choice, m.isOurs) }) {
			return maybe("it may be meant for another type of the union")
		}
		return yes
	case slices.ContainsFunc(meant.possible, m.isOurs):
		return maybe("it may have to keep the same name")
	}
	for _, d := range meant.declarations {
		declaresIt := m.places[d] == typescript.Place{File: at.source.File, Span: at.Span}
		if m.companions[m.familyOf(d)] && (declaresIt || m.unlisted[d.Symbol]) {
			return maybe("some code uses both this and the one that is sought")
		} else if declaresIt && m.mirrors(meant) {
			return maybe("its type is so alike that one may be passed for the other")
		}
	}
	return no
}

// onUnknownReceiver judges a member of a value of unknown type. It can be a module's export only where a module is a value.
func (m matcher) onUnknownReceiver(at site) verdict {
	isExport := m.target.Source.Language.Traits.ComputedTypes && m.target.Parent == nil && !m.member && !isGlobal(m.target.Source, m.target.Symbol)
	if isExport && at.variable.Certainty == typescript.Known && !typescript.TakesWholeModule(at.source.File) {
		return no
	}
	return maybe("the type that it belongs to is unknown")
}

func (m matcher) isOurs(d Declaration) bool { return m.familyOf(d) == m.family }

// findCompanions finds the families that some mention uses together with the target's, as one that reads from an intersection does.
func (m matcher) findCompanions() map[identity]bool {
	companions := map[identity]bool{}
	for _, at := range m.sites {
		if all := slices.Concat(at.member.declarations, at.member.possible); slices.ContainsFunc(all, m.isOurs) {
			for _, d := range all {
				companions[m.familyOf(d)] = true
			}
		}
	}
	return companions
}

// mirrors reports whether a member of an unrelated type may stand in for the target.
func (m matcher) mirrors(meant meaning) bool {
	if !m.member || len(meant.declarations) > 1 {
		return false
	}
	return slices.ContainsFunc(m.relatives, func(d Declaration) bool {
		if place, isChecked := m.places[d]; isChecked {
			return !m.IsExternal(d) && m.resolver.program().MayMirror(m.places[meant.declarations[0]], place)
		}
		return m.unlisted[meant.declarations[0].Symbol]
	})
}

// areChecked reports whether the checker has seen two declarations, and so has said whether they are tied.
func (s *Survey) areChecked(a, b Declaration) bool {
	_, seesFirst := s.places[a]
	_, seesSecond := s.places[b]
	return seesFirst && seesSecond
}

// inlineMembers lists the members of the types that have no name, as in function Card(props: { title: string }).
// Each is known by the declaration around it, as Card.title.
func (s *Survey) inlineMembers() (found []Declaration) {
	for _, at := range s.sites {
		d := s.declaredAt[typescript.Place{File: at.source.File, Span: at.Span}]
		if s.unlisted[d.Symbol] && s.resolver.program().IsInTypeLiteral(s.places[d]) {
			found = append(found, d)
		}
	}
	return found
}
