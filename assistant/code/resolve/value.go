package resolve

import (
	"maps"

	"aiserve/extractors"
)

// value is one thing that an expression may be. No values at all means unknown.
type value struct {
	Declaration
	form     form
	module   *module
	items    [][]value // of a container or a tuple; of a built-in method, its result and its callback's argument
	bindings *bindings
	home     *scope // where a local declaration was written
	local    bool   // declared inside an expression or a function, so never sent
	named    bool   // the type itself, rather than a value of it
	generic  bool   // a container of a type that the workspace does not declare, such as iter.Seq[T]
	guess    bool
}

type form uint8

const (
	declared  form = iota
	foreign        // from the language, or a library outside the workspace
	imported       // a module
	container      // items holds the element, or the key and the element
	tuple
	method   // of a container or a foreign type
	callback // a function that such a method calls
)

func (v value) is(kind extractors.Kind) bool { return v.Symbol != nil && v.Kind == kind }

// traits returns the traits of the language that declares v. It returns none if v has no declaration.
func (v value) traits() extractors.Traits {
	if v.Symbol == nil {
		return extractors.Traits{}
	}
	return v.Source.Language.Traits
}

// bindings holds the arguments of generic types, and the object that a member was reached through.
type bindings struct {
	generics map[string][]value
	receiver []value
}

func (b *bindings) with(names []string, arguments [][]value) *bindings {
	extended := &bindings{generics: map[string][]value{}}
	if b != nil {
		maps.Copy(extended.generics, b.generics)
		extended.receiver = b.receiver
	}
	for i, argument := range arguments[:min(len(arguments), len(names))] {
		extended.generics[names[i]] = argument
	}
	return extended
}

// scope is the place from which names are looked up.
type scope struct {
	Declaration // the innermost one, which has no Symbol at the top of a file
	*bindings
	outer *scope // around a local declaration
}

func (r *Resolver) scopeOf(declaration Declaration) *scope {
	if r.scopes[declaration] == nil {
		r.scopes[declaration] = &scope{Declaration: declaration}
	}
	return r.scopes[declaration]
}

// inside is the scope of what v's declaration says.
func (r *Resolver) inside(v value) *scope {
	if v.bindings == nil && v.home == nil {
		return r.scopeOf(v.Declaration)
	}
	return &scope{v.Declaration, v.bindings, v.home}
}

// maxChoices bounds how many things one expression is taken to be.
const maxChoices = 8

// each joins what step makes of every value.
func each(values []value, step func(value) []value) (results []value) {
	for _, v := range values {
	next:
		for _, result := range step(v) {
			for _, earlier := range results {
				if earlier.Declaration == result.Declaration && earlier.form == result.form && earlier.module == result.module && result.items == nil {
					continue next
				}
			}
			if result.guess = result.guess || v.guess; len(results) < maxChoices {
				results = append(results, result)
			}
		}
	}
	return results
}

func only(v value) []value { return []value{v} }
