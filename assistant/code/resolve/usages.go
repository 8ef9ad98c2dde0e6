package resolve

import (
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/typescript"
	"aiserve/extractors"
)

// Usage is a place that names a declaration, or that may.
type Usage struct {
	Source *index.Source
	At     extractors.Span
	Kind   UsageKind
	Doubt  string // why it may mean something else; "" if it is certain
}

// UsageKind says how a usage names its declaration.
type UsageKind uint8

// The kinds of usage.
const (
	Use            UsageKind = iota
	Declares                 // the name in the declaration itself, or in one of its family
	Documents                // the first word of the declaration's comment
	ShorthandKey             // { name }, of which only the key is meant
	ShorthandValue           // { name }, of which only the value is meant
)

// verdict says whether a mention means the target.
type verdict struct {
	yes   bool
	doubt string
}

var (
	yes = verdict{yes: true}
	no  = verdict{}
)

func maybe(doubt string) verdict { return verdict{doubt: doubt} }

// matcher judges the mentions of a survey against one target.
type matcher struct {
	*Survey
	target Declaration
	family identity
	member bool
	static bool // only a declared type gives a value its members

	relatives  []Declaration     // the target's family
	companions map[identity]bool // the families that some mention uses together with it
}

// Usages lists every mention that means target or one of its family, and every mention that may. It
// leaves out comments, and strings that hold more than the name.
func (s *Survey) Usages(target Declaration) (usages []Usage) {
	m := matcher{
		Survey: s, target: target, family: s.familyOf(target), static: target.Source.Language.Traits.DeclaredFieldsOnly,
	}
	m.relatives, m.companions = append(s.Family(target), target), m.findCompanions()
	m.member = !slices.ContainsFunc(m.relatives, func(d Declaration) bool { return !d.IsMember() })
	for _, at := range s.sites {
		if !target.Source.Language.Related(at.source.Language) {
			continue
		}
		if kind, v := m.judge(at); v != no {
			usages = append(usages, Usage{at.source, at.Span, kind, v.doubt})
		}
	}
	return usages
}

func (m matcher) judge(at site) (UsageKind, verdict) {
	switch at.Role {
	case extractors.ShorthandValue:
		return shorthand(m.checked(at, at.member, m.declaration), m.checked(at, at.variable, m.reference))
	case extractors.ShorthandPattern:
		return shorthand(m.checked(at, at.member, m.reference), m.checked(at, at.variable, m.patternVariable))
	}
	kind, v := m.judgeEvaluated(at)
	if at.member.Certainty == typescript.Unknown && at.variable.Certainty == typescript.Unknown {
		return kind, v
	}
	evaluated := func(site) verdict { return v }
	if member := m.checked(at, at.member, evaluated); member != no {
		return kind, member
	}
	return kind, m.checked(at, at.variable, evaluated)
}

// patternVariable judges the variable in a pattern such as { total }.
func (m matcher) patternVariable(at site) verdict {
	if at.Assigns && !m.member {
		return maybe("a pattern assigns to a variable of this name")
	}
	return m.declaration(at)
}

func (m matcher) judgeEvaluated(at site) (UsageKind, verdict) {
	switch at.Role {
	case extractors.Reference:
		return Use, m.reference(at)
	case extractors.NameDeclaration, extractors.MemberDeclaration, extractors.FieldParameter:
		if at.declares == nil && at.Key != nil {
			return Use, m.declaration(at)
		}
		return Declares, m.declaration(at)
	case extractors.LocalName:
		return Use, m.local(at)
	case extractors.InComment:
		return Documents, verdict{yes: m.opensComment(at)}
	case extractors.InString:
		if text := at.source.Text; !m.static && isQuote(text, at.Start-1) && isQuote(text, at.End) {
			return Use, maybe("it is a string")
		}
		return Use, no
	default:
		return Use, maybe("this syntax is not resolved")
	}
}

func isQuote(text string, i int) bool {
	return i >= 0 && i < len(text) && strings.IndexByte("\"'`", text[i]) >= 0
}

func shorthand(key, value verdict) (UsageKind, verdict) {
	switch {
	case key.doubt != "":
		return ShorthandKey, key
	case key.yes && value.yes:
		return Use, yes
	case key.yes:
		return ShorthandKey, yes
	}
	return ShorthandValue, value
}

// among judges what a mention resolves to. It reports false if that settles nothing.
func (m matcher) among(values []value) (v verdict, settled bool) {
	ours, declared := 0, 0
	for _, each := range values {
		if each.guess {
			return maybe("several declarations fit"), true
		}
		if m.isNamesake(each) && m.familyOf(each.Declaration) == m.family {
			ours++
		} else if m.isNamesake(each) && m.mayBeTied(each.Declaration, m.family) {
			return maybe("a base or an interface may tie it to this one"), true
		} else if each.Symbol != nil && each.localScope != nil && m.mayMirror(each.Kind) {
			return maybe("its type has no name, and may mirror this one"), true
		}
		declared += btoi(each.Symbol != nil || each.category == imported)
	}
	mayBeCut := len(values) >= maxChoices && !m.areOneDeclaration(values)
	if ours > 0 && (ours < len(values) || mayBeCut) {
		return maybe("it may also be of another type"), true
	}
	return verdict{yes: ours > 0}, declared > 0
}

// mayMirror reports whether a member of a type with no name could have to keep the target's name.
func (m matcher) mayMirror(kind extractors.Kind) bool {
	return m.member && (!m.static || kind == extractors.Function && m.target.Kind == kind)
}

func (m matcher) reference(at site) verdict {
	if at.Expr == nil {
		return m.local(at)
	}
	isBare := at.Expr.Op == extractors.Name
	inOwnScope := slices.ContainsFunc(at.refers, func(v value) bool { return v.Symbol != nil && v.Parent != nil && v.Parent.OwnScope })
	if isBare && m.member && !inOwnScope && !at.source.Language.Traits.ImplicitSelf && at.Expr.X == nil {
		return verdict{yes: m.inClassBody(at)}
	}
	v, settled := m.among(at.refers)
	switch {
	case v.yes && isBare && m.mayBeHoisted(at):
		return maybe("a local of this name is declared below it")
	case settled:
		return v
	case isBare:
		return maybe("the name could not be resolved")
	case len(at.receiver) > 0 && !at.opaque && !slices.ContainsFunc(at.receiver, func(t value) bool { return !m.isForeign(t) }):
		return no
	case m.static && !m.member && len(at.receiver) == 0 && at.Expr.Op == extractors.Member && !m.isEmbedded():
		return no
	}
	return m.onUnknownReceiver(at)
}

// inClassBody reports whether a bare name means one of the family, as it does in Python's @total.setter.
func (m matcher) inClassBody(at site) bool {
	return at.source.Language.Traits.ClassBodyScope && at.Scope == (extractors.Span{}) && slices.ContainsFunc(m.Family(m.target), func(d Declaration) bool {
		return d.Source == at.source && d.Parent != nil && d.Parent.Kind == extractors.Type && d.Parent.Contains(at.Span) && d.Start < at.Start
	})
}

// isForeign reports whether t is known to be a type or a package from outside the workspace.
func (m matcher) isForeign(t value) bool {
	return t.category == container && !t.generic || t.category == external && (m.static && (t.typeName != "" || t.isType) || t.primitive)
}

// isEmbedded reports whether the target is a type that gives its name to a field.
func (m matcher) isEmbedded() bool {
	return slices.ContainsFunc(m.Family(m.target), Declaration.IsMember)
}

func (m matcher) mayBeHoisted(use site) bool {
	return use.source.Language.Hoists() && slices.ContainsFunc(m.sites, func(other site) bool {
		return other.source == use.source && other.Role == extractors.NameDeclaration && other.declares == nil && other.Scope.Contains(use.Span)
	})
}

func (m matcher) declaration(at site) verdict {
	if v, settled := m.among(at.own); settled {
		return v
	}
	isKey := at.Role == extractors.MemberDeclaration || at.Role == extractors.ShorthandValue
	if !isKey || !m.member {
		return no
	}
	if v, settled := m.among(at.sets); settled {
		return v
	}
	if at.Role == extractors.ShorthandValue || m.mayMirror(at.Declared) {
		return maybe("it is in a literal or a type with no name")
	}
	return no
}

// local judges a local name, which means the target only if it is a parameter that declares that field.
func (m matcher) local(at site) verdict {
	v, redeclared := no, false
	for _, other := range m.sites {
		if other.source == at.source && other.Scope.Contains(at.Span) && at.Scope != (extractors.Span{}) {
			if other.Role == extractors.FieldParameter {
				v = m.declaration(other)
			}
			redeclared = redeclared || other.Role == extractors.NameDeclaration && other.declares == nil
		}
	}
	if v.yes && redeclared {
		return maybe("a local may hide the parameter")
	}
	return v
}

// opensComment reports whether a mention is the first word of the comment above one of the family.
func (m matcher) opensComment(at site) bool {
	symbol := at.source.Enclosing(at.Span)
	if symbol == nil || symbol.Name != m.name || at.End > symbol.Start || m.familyOf(Declaration{at.source, symbol}) != m.family {
		return false
	}
	start := at.source.SpanOf(at.source.Whole(symbol)[0]).Start
	return start <= at.Start && strings.Trim(at.source.Text[start:at.Start], "/*# \t\n") == ""
}
