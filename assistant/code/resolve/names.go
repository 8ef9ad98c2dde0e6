package resolve

import (
	"slices"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// lookupKey identifies a name in a file, either as the file sees it or as the file exports it.
type lookupKey struct {
	source   *index.Source
	name     string
	exported bool
}

// lookupName resolves a bare name, from the innermost declaration outwards.
func (r *Resolver) lookupName(name string, in *scope) []value {
	if in.has(name) {
		return in.generics[name]
	}
	if found, declared := r.inEnclosing(name, in); declared {
		return found
	}
	if in.outer != nil {
		return r.lookupName(name, in.outer)
	}
	if found := r.inFile(in.Source, name); len(found) > 0 {
		return found
	}
	return single(value{category: external, isType: true, typeName: name})
}

// inEnclosing looks for a name in the declarations around a scope. A generic stands for its bounds, and may have none.
func (r *Resolver) inEnclosing(name string, in *scope) (found []value, declared bool) {
	language := in.Source.Language
	var bounds []*extractors.Expr
	for symbol := in.Symbol; symbol != nil; symbol = symbol.Parent {
		bounds = append(bounds, symbol.Bounds[name]...)
		if slices.Contains(symbol.Generics, name) {
			return r.boundsOf(bounds, in), true
		}
		if in.outer != nil || language.Builtin(name) {
			continue
		}
		here := Declaration{in.Source, symbol}
		// An alias has no scope of its own.
		isObject := symbol.Kind == extractors.Type && symbol.Type == nil || symbol.Kind != extractors.Extension && len(symbol.Members) > 0
		if symbol.Kind == extractors.Namespace || symbol.OwnScope || isObject && language.Traits.ImplicitSelf {
			found = r.members(value{Declaration: here, bindings: in.bindings}, name)
		}
		if len(found) == 0 && symbol.Owner != "" && language.Traits.ImplicitSelf {
			found = flatMap(r.owners(here), func(owner value) []value { return r.inOwner(owner, name, in.Source) })
		}
		if len(found) > 0 {
			return found, true
		}
	}
	return nil, false
}

// inOwner finds a name in the type that a member is declared outside of, or in the types around that type.
func (r *Resolver) inOwner(owner value, name string, from *index.Source) []value {
	if owner.Symbol == nil {
		return r.libraryExtensions(owner, name, from)
	}
	found := r.members(owner, name)
	for len(found) == 0 && owner.Parent != nil && owner.Parent.Kind == extractors.Type {
		owner.Symbol = owner.Parent
		found = r.members(owner, name)
	}
	return found
}

// boundsOf evaluates the bounds of a generic. It does so without bindings, so that the memo ends a bound that names its own generic.
func (r *Resolver) boundsOf(bounds []*extractors.Expr, in *scope) []value {
	if in.outer == nil {
		in = r.scopeOf(in.Declaration)
	}
	return flatMap(slices.Concat(r.evalEach(bounds, in, r.eval)...), single)
}

// inFile resolves a name at the top of a file.
func (r *Resolver) inFile(source *index.Source, name string) []value {
	return memoize(r, r.lookups, lookupKey{source, name, false}, func() []value {
		own := r.topLevel(source, name)
		if len(own) > 0 && (!own[0].is(extractors.Variable) || !source.Language.Traits.FallbackVariables) {
			return own
		}
		if source.Language.Traits.GlobalNames {
			// Following includes parses many files, so it is done only for a name that several files declare.
			if found := r.global(source, name); len(found) > 0 && !found[0].guess {
				return found
			}
		}
		// A fallback such as "except ImportError: ssl = None" does not hide the import.
		found := slices.Concat(r.namedImport(source, name, extractors.Outwards), own)
		for _, next := range []func(*index.Source, string) []value{r.sibling, r.wildcardImports, r.global} {
			if len(found) == 0 {
				found = next(source, name)
			}
		}
		return found
	})
}

// exported resolves a name that another file imports from source.
func (r *Resolver) exported(source *index.Source, name string) []value {
	return memoize(r, r.lookups, lookupKey{source, name, true}, func() (found []value) {
		if !source.MarksExports() || slices.ContainsFunc(source.Named(name), func(s *extractors.Symbol) bool { return s.Exported || name == extractors.Default }) {
			found = r.topLevel(source, name)
		}
		if len(found) == 0 {
			found = r.namedImport(source, name, extractors.Inwards)
		}
		if len(found) == 0 {
			found = r.wildcardImports(source, name)
		}
		return found
	})
}

func (r *Resolver) topLevel(source *index.Source, name string) (found []value) {
	for _, symbol := range source.Named(name) {
		if symbol.TopLevel() && hasRoom(found, Declaration{source, symbol}) {
			found = append(found, r.valueOf(value{}, Declaration{source, symbol})...)
		}
	}
	return found
}

func (r *Resolver) namedImport(source *index.Source, name string, except extractors.Direction) []value {
	return activeFirst(source.Imports, func(item extractors.Import, _ []value) []value {
		if item.As != name || item.Only == except {
			return nil
		}
		return r.importTarget(source, item)
	})
}

// activeFirst joins what find gives for each import. It asks about the inactive ones only if the others give nothing.
// find is told what has been found so far.
func activeFirst(imports []extractors.Import, find func(item extractors.Import, soFar []value) []value) (found []value) {
	for _, inactive := range []bool{false, true} {
		for _, item := range imports {
			if item.Inactive == inactive {
				found = append(found, find(item, found)...)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return flatMap(found, single)
}

// importTarget evaluates an import in the namespace that it is written in.
func (r *Resolver) importTarget(source *index.Source, item extractors.Import) []value {
	var namespace *extractors.Symbol
	for symbols := source.Symbols; ; symbols = namespace.Members {
		i := slices.IndexFunc(symbols, func(s *extractors.Symbol) bool { return s.Kind == extractors.Namespace && s.Contains(item.Span) })
		if i < 0 {
			return r.eval(item.Target, r.scopeOf(Declaration{source, namespace}))
		}
		namespace = symbols[i]
	}
}

// reexported finds a name that a namespace imports, and so offers as a member.
func (r *Resolver) reexported(namespace value, name string) []value {
	return activeFirst(namespace.Source.Imports, func(item extractors.Import, _ []value) []value {
		switch {
		case !namespace.Contains(item.Span):
		case item.As == name:
			return r.importTarget(namespace.Source, item)
		case item.As == extractors.Everything:
			return r.throughWildcard(namespace.Source, item, name)
		}
		return nil
	})
}

func (r *Resolver) wildcardImports(source *index.Source, name string) []value {
	return activeFirst(source.Imports, func(item extractors.Import, soFar []value) []value {
		if item.As != extractors.Everything || len(soFar) > 0 || source.Language.Builtin(name) {
			return nil
		}
		return r.throughWildcard(source, item, name)
	})
}

func (r *Resolver) throughWildcard(source *index.Source, item extractors.Import, name string) []value {
	if !r.enter() {
		return nil
	}
	defer r.leave()
	found := flatMap(r.importTarget(source, item), func(from value) []value {
		if from.category == imported {
			return r.moduleMember(from.module, name, nil)
		}
		return r.members(from, name)
	})
	return slices.DeleteFunc(found, func(v value) bool { return v.category == external })
}

// sibling finds a name that source sees with no import, because it is in the same package.
func (r *Resolver) sibling(source *index.Source, name string) []value {
	if source.Language.Builtin(name) {
		return nil
	}
	return r.modulesOf(source.Language).sibling(source, name)
}

// global finds a name that no declaration, sibling or named import explains.
func (r *Resolver) global(source *index.Source, name string) []value {
	switch {
	case source.Language.Builtin(name):
		return nil
	case source.Language.Traits.GlobalNames:
		return r.inAnyFile(source, name)
	}
	return r.modulesOf(source.Language).global(source, name)
}

// inAnyFile finds the nearest top-level declaration of a name. It is a guess if another file has one too.
func (r *Resolver) inAnyFile(source *index.Source, name string) []value {
	ranked, likely := index.Declaring(r.filesInReach(extractors.Workspace, source), source.Language, name)
	var candidates [][]value
	for other := range r.sources(r.preferred(ranked[:likely], source)) {
		found := slices.DeleteFunc(r.topLevel(other, name), func(v value) bool { return v.Symbol == nil || v.Source.FileLocal(v.Symbol) })
		if len(found) == 0 {
			continue
		}
		candidates = append(candidates, found)
		if found[0].is(extractors.Namespace) || len(candidates) > 1 {
			break
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	// The declarations of an open class are one class. Any other name that two files declare is ambiguous.
	best := candidates[0]
	for i := range best {
		best[i].guess = len(candidates) > 1 && (!best[i].is(extractors.Type) || !source.Language.Traits.OpenClasses)
	}
	return best
}

// self is the object that a method was called on.
func (r *Resolver) self(in *scope) []value {
	if in.bindings != nil && in.receiver != nil {
		return in.receiver
	}
	outermost := in
	for outermost.outer != nil {
		outermost = outermost.outer
	}
	if isStatic(outermost.Declaration) {
		return flatMap(r.enclosingType(in), func(class value) []value {
			class.isType = !class.local
			return single(class)
		})
	}
	return flatMap(r.enclosingType(in), instance)
}

func (r *Resolver) enclosingType(in *scope) []value {
	for symbol := in.Symbol; symbol != nil; symbol = symbol.Parent {
		switch {
		case symbol.Owner != "" && (symbol.Kind != extractors.Type || symbol.Parent != nil && symbol.Parent.Kind == extractors.Extension && !symbol.HasBody()):
			return r.owners(Declaration{in.Source, symbol})
		case symbol.Kind == extractors.Type && (in.outer == nil || symbol != in.Symbol), symbol.Kind == extractors.Variable && len(symbol.Members) > 0:
			return single(value{Declaration: Declaration{in.Source, symbol}, bindings: in.bindings, localScope: in.outer, local: in.outer != nil})
		}
	}
	if in.outer != nil {
		return r.enclosingType(in.outer)
	}
	return nil
}

// owners finds the type of a member that is declared outside it.
func (r *Resolver) owners(member Declaration) []value {
	in := r.scopeOf(Declaration{member.Source, outsideExtension(member.Symbol)})
	qualifierScope := in
	if member.Parent != nil && member.Parent.Kind == extractors.Extension {
		qualifierScope = r.scopeOf(Declaration{member.Source, member.Parent}) // its generics are the type's arguments
	}
	if found := r.eval(member.Qualifier, qualifierScope); len(found) > 0 {
		return found
	}
	return r.lookupName(member.Owner, in)
}

func outsideExtension(symbol *extractors.Symbol) *extractors.Symbol {
	if symbol.Parent != nil && symbol.Parent.Kind == extractors.Extension {
		return symbol.Parent.Parent
	}
	return symbol.Parent
}
