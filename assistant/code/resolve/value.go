package resolve

import (
	"maps"
	"slices"

	"aiserve/extractors"
)

// value is one thing that an expression may be. An empty list of values means that it is unknown.
type value struct {
	Declaration
	category   valueCategory
	module     *module
	items      [][]value // the elements of a container or a tuple, or a built-in method's result and callback argument
	bindings   *bindings
	typeName   string        // of an external value or a container, if it is known
	primitive  bool          // it is of a built-in type that nothing extends, such as int
	method     extractors.Op // what a built-in method does, or the one that calls a callback
	localScope *scope        // the scope in which a local declaration was written
	local      bool          // declared inside an expression or a function, so never sent to the model
	isType     bool          // it is the type itself, rather than a value of the type
	generic    bool          // a container of a type that the workspace does not declare, such as iter.Seq[T]
	keyed      bool          // it is a built-in method of a map
	guess      bool          // it was chosen among several candidates

	approximate bool // it is one of several possibilities, of which the language may allow fewer
}

// valueCategory is the kind of a value.
type valueCategory uint8

const (
	declared  valueCategory = iota // in the workspace
	external                       // from the language, or a library outside the workspace
	imported                       // a module
	container                      // items holds the element, or the key and the element
	tuple
	builtinCall // a method of a container or of an external type
	callback    // a function that such a method calls
)

func (v value) is(kind extractors.Kind) bool { return v.Symbol != nil && v.Kind == kind }

func (v value) isMacro() bool { return v.Symbol != nil && v.Macro }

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

func (b *bindings) has(generic string) bool { return b != nil && len(b.generics[generic]) > 0 }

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
	Declaration // the innermost declaration; its Symbol is nil at the top of a file
	*bindings
	outer *scope // the scope around a local declaration
}

func (r *Resolver) scopeOf(declaration Declaration) *scope {
	if r.scopes[declaration] == nil {
		r.scopes[declaration] = &scope{Declaration: declaration}
	}
	return r.scopes[declaration]
}

// declarationScope is the scope in which the types in v's declaration are resolved.
func (r *Resolver) declarationScope(v value) *scope {
	if v.bindings == nil && v.localScope == nil {
		return r.scopeOf(v.Declaration)
	}
	return &scope{v.Declaration, v.bindings, v.localScope}
}

// maxChoices bounds how many things one expression is taken to be.
const maxChoices = 8

// maxOverloads is the bound for the overloads of one function, among which a call has yet to choose.
const maxOverloads = 40

// hasRoom reports whether values may take one more.
func hasRoom(values []value, next Declaration) bool {
	if len(values) < maxChoices {
		return true
	}
	last := values[len(values)-1]
	return len(values) < maxOverloads && last.is(extractors.Function) && next.Symbol != nil && last.Source == next.Source &&
		last.Name == next.Name && last.traits().Overloads == extractors.ByArguments
}

// flatMap applies step to every value, and joins the results. It drops duplicates, and keeps at most maxChoices.
func flatMap(values []value, step func(value) []value) (results []value) {
	for _, v := range values {
		for _, result := range step(v) {
			if hasRoom(results, result.Declaration) && !slices.ContainsFunc(results, result.duplicates) {
				result.guess, result.approximate = result.guess || v.guess, result.approximate || v.approximate
				results = append(results, result)
			}
		}
	}
	return results
}

// duplicates reports whether v adds nothing to an earlier value.
func (v value) duplicates(earlier value) bool {
	return v.Declaration == earlier.Declaration && v.category == earlier.category && v.module == earlier.module && v.items == nil
}

func single(v value) []value { return []value{v} }
