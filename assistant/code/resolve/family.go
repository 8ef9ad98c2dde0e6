package resolve

import (
	"context"
	"path"
	"slices"
	"strconv"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// identity is the same for all declarations of one thing, such as overloads, a prototype and its
// body, or one function for each platform. It tells apart only declarations of one name.
type identity struct{ unit, holder string }

func identityOf(d Declaration) identity {
	holder := d.Owner
	if parent := declaringParent(d); holder == "" && parent != nil {
		holder = parent.FullName()
	}
	traits := d.Source.Language.Traits
	if (traits.GlobalNames || traits.Prototypes) && !d.Source.FileLocal(d.Symbol) {
		if d.Owner == "" && holder != "" { // outside its type, a member names only that type
			holder = holderName(d)
		}
		return identity{d.Source.NamespaceOf(d.Symbol), holder}
	}
	if isStatic(d) {
		holder += " static"
	}
	return identity{unitOf(d.Source), holder}
}

// keyOf is identityOf, except where the TypeScript checker says which declarations are of one thing.
func keyOf(d Declaration) identity {
	if d.Source.Language.Traits.ComputedTypes {
		return identity{d.Source.Path, strconv.Itoa(d.Start)}
	}
	return identityOf(d)
}

// unitOf names the files that share their top-level names with source.
func unitOf(source *index.Source) string {
	if source.Language.Traits.ExtensionReach == extractors.OwnFolder {
		return path.Dir(source.Path) + " " + source.Namespace
	}
	return source.Path
}

// declaringParent is d's parent, past the method in which a field is first assigned.
func declaringParent(d Declaration) *extractors.Symbol {
	if d.Parent != nil && d.Parent.Kind == extractors.Function {
		return d.Parent.Parent
	}
	return d.Parent
}

func holderName(d Declaration) string {
	if parent := declaringParent(d); d.Owner == "" && parent != nil {
		return parent.Name
	}
	return d.Owner
}

// IsMember reports whether d is reached through a value or a type, and not through a module.
func (d Declaration) IsMember() bool {
	return !d.TopLevel() && (d.Owner != "" || d.Parent.Kind != extractors.Namespace)
}

// holders gives the type that d is a member of.
func (r *Resolver) holders(d Declaration) []value {
	if !d.IsMember() {
		return nil
	}
	return r.enclosingType(r.scopeOf(d.container()))
}

// container is where the search for d's type starts. That must not be d, if d has members itself.
func (d Declaration) container() Declaration {
	if d.Owner != "" {
		return d
	}
	return Declaration{d.Source, d.Parent}
}

// familyOf names the declarations that must keep one name with d: a method, those that it
// overrides or implements, those that override or implement them, and those that are read with it from a union.
func (s *Survey) familyOf(d Declaration) identity {
	id := keyOf(d)
	for {
		next, joined := s.families[id]
		if !joined {
			return id
		}
		id = next
	}
}

// Family lists the declarations that must keep one name with target.
func (s *Survey) Family(target Declaration) []Declaration {
	family := s.familyOf(target)
	return slices.DeleteFunc(slices.Clone(s.declarations), func(d Declaration) bool { return s.familyOf(d) != family })
}

// isNamesake reports whether v is declared under the survey's name, in an outline or as a field that a method assigns.
func (s *Survey) isNamesake(v value) bool {
	return v.Symbol != nil && (v.Name == s.name || slices.Contains(v.Aliases, s.name)) && v.localScope == nil
}

func (s *Survey) addDeclaration(d Declaration) {
	if !s.listed[keyOf(d)] {
		s.listed[keyOf(d)] = true
		s.declarations = append(s.declarations, d)
	}
}

func (s *Survey) join(a, b Declaration) {
	if s.familyOf(a) != s.familyOf(b) {
		s.families[s.familyOf(b)] = s.familyOf(a)
	}
}

func (s *Survey) findFamilies(ctx context.Context) {
	r := s.resolver
	add := func(values []value) {
		for _, v := range values {
			if s.isNamesake(v) {
				s.addDeclaration(v.Declaration)
			}
		}
	}
	join := func(d Declaration, others []value) {
		add(others)
		for _, other := range others {
			if s.isNamesake(other) && !other.guess {
				s.join(other.Declaration, d)
			}
		}
	}
	for _, at := range s.sites {
		add(at.own)
	}
	for _, at := range s.sites {
		s.tieChecked(at.member)
		s.tieChecked(at.variable)
		add(at.refers)
		if shared := s.sharedByUnion(at); len(shared) > 0 {
			join(shared[0].Declaration, shared[1:])
		}
		if len(at.own) == 1 && s.isNamesake(at.own[0]) && at.own[0].Symbol == at.declares {
			if len(at.sets) > 1 && !s.areOneDeclaration(at.sets) {
				s.mayTie(at.own[0].Declaration, at.sets) // The literal is of one type in a union.
			} else {
				join(at.own[0].Declaration, at.sets)
			}
		}
	}
	for i := 0; i < len(s.declarations) && ctx.Err() == nil; i++ { // a library's declarations may be added meanwhile
		d := s.declarations[i]
		r.steps, r.origin = 0, d.Source
		tied := slices.DeleteFunc(r.tiedTo(d), func(v value) bool { return s.areChecked(d, v.Declaration) })
		if isStatic(d) {
			s.mayTie(d, tied) // Code in the base may reach either through "this".
		} else {
			join(d, slices.DeleteFunc(tied, func(v value) bool { return isStatic(v.Declaration) }))
		}
		if d.Source.Language.Traits.ImplicitInterfaces && isInterfaceMethod(d) && !r.files.InLibrary(d.Source.Path) {
			join(d, s.implementations(d))
		}
	}
}

// areOneDeclaration reports whether the values differ only as overloads do.
func (s *Survey) areOneDeclaration(values []value) bool {
	return !slices.ContainsFunc(values, func(v value) bool {
		return !s.isNamesake(v) || identityOf(v.Declaration) != identityOf(values[0].Declaration)
	})
}

// mayTie notes that d might have to keep one name with each of the others.
func (s *Survey) mayTie(d Declaration, others []value) {
	for _, other := range others {
		if s.isNamesake(other) {
			s.possibleTies = append(s.possibleTies, [2]Declaration{d, other.Declaration}, [2]Declaration{other.Declaration, d})
		}
	}
}

// tiedTo finds what shares d's name: its body, the members that it overrides, or the type that it constructs, embeds or augments.
func (r *Resolver) tiedTo(d Declaration) (tied []value) {
	switch {
	case d.Parent != nil && d.Type != nil && slices.Contains(d.Parent.Bases, d.Type):
		return r.evalType(d.Type, r.scopeOf(d))
	case d.Source.Language.Traits.ImplicitInterfaces:
		return nil
	case d.Kind == extractors.Function && d.Holder() == d.Name:
		return r.holders(d)
	}
	tied = slices.Clone(r.definitions(value{Declaration: d}))
	holders := r.holders(d)
	if d.Parent != nil && d.Parent.Kind == extractors.Extension {
		holders = single(value{Declaration: Declaration{d.Source, d.Parent}})
	}
	for _, base := range slices.Concat(flatMap(holders, r.bases), flatMap(holders, r.augmented)) {
		tied = append(tied, r.members(base, d.Name)...)
	}
	return append(tied, r.augmented(value{Declaration: d})...)
}

// augmented finds the type that t adds to, if t is in a block such as declare module "./shop".
func (r *Resolver) augmented(t value) []value {
	if !t.is(extractors.Type) || t.Parent == nil || !isModuleBlock(t.Source, t.Parent) {
		return nil
	}
	return flatMap(r.module(t.Source, t.Parent.Name), func(m value) []value { return r.ownMembers(m, t.Name) })
}
