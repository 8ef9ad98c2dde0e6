// Package resolve finds the declarations that code refers to. One evaluator serves every
// language: it follows the expressions that package extractors reads, as far as the syntax
// shows types. It is not a type checker, and what it cannot follow is simply unknown.
//
// The evaluator never asks which language it is reading. It consults extractors.Traits for a
// language's rules, and a moduleSystem (the files modules_*.go) for its imports.
//
// A survey must be complete, so for TypeScript it first asks package typescript, which is slower but computes types.
package resolve

import (
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// Declaration is a symbol in its file.
type Declaration struct {
	Source *index.Source
	*extractors.Symbol
}

// Reference is a declaration that some code uses.
type Reference struct {
	Declaration
	Guess bool // the name is ambiguous, and this is its best candidate
}

// Resolver resolves names for one question, and caches its results. It is not safe for concurrent use.
type Resolver struct {
	tree

	scopes    map[Declaration]*scope
	results   map[evalKey]memo
	lookups   map[lookupKey]memo
	modules   map[lookupKey][]value
	depth     int // of the current evaluation
	steps     int // taken so far, by all evaluations
	stepLimit int // at which the current evaluation ends
	cutoffs   int // how often a cycle or a limit has ended an evaluation

	systems    map[extractors.Modules]moduleSystem
	typescript *program      // nil until a survey needs it
	origin     *index.Source // the file that the question is about
	standard   bool          // imports of the standard library are followed too
}

// New returns a resolver over a snapshot.
func New(files *index.Snapshot) *Resolver {
	r := &Resolver{
		tree: newTree(files), scopes: map[Declaration]*scope{}, results: map[evalKey]memo{},
		lookups: map[lookupKey]memo{}, modules: map[lookupKey][]value{},
	}
	r.systems = newModuleSystems(r)
	return r
}

// Uses returns what the code in span refers to, in order of first use.
func (r *Resolver) Uses(source *index.Source, span extractors.Span) []Reference {
	r.origin = source
	var found referenceSet
	for _, use := range source.Analyze(span).Uses {
		if span.Contains(use.Span) {
			found.add(r.resolve(source, use))
		}
	}
	return found.list
}

// resolve finds what one use refers to, with the bodies of any prototypes.
func (r *Resolver) resolve(source *index.Source, use extractors.Use) []value {
	in := r.scopeOf(Declaration{source, source.Enclosing(use.Span)})
	values := r.eval(use.Expr, in)
	if len(values) == 0 && use.Expr.Op == extractors.Member {
		if source.Language.Traits.TextMacros && use.Expr.Site == nil {
			if macros := slices.DeleteFunc(slices.Clone(r.inFile(source, use.Expr.Name)), func(v value) bool { return !v.isMacro() }); len(macros) > 0 {
				return macros
			}
		}
		return r.guess(use, in)
	}
	if ambiguous(values) {
		best := values[0]
		best.guess = true
		return single(best)
	}
	for _, v := range values {
		values = append(slices.Clip(values), r.definitions(v)...)
		if v.category == imported && v.module.file != "" { // a module may be a function or a class itself
			own := slices.Clone(r.moduleMember(v.module, extractors.Default, nil))
			values = append(values, slices.DeleteFunc(own, func(d value) bool { return d.is(extractors.Variable) })...)
		}
	}
	return values
}

// ambiguous reports whether the values are members of so many types that showing them all would mislead.
func ambiguous(values []value) bool {
	const maxHolders = 2
	holders, types := map[string]bool{}, map[*extractors.Symbol]bool{}
	for _, v := range values {
		if v.Symbol == nil || v.local {
			continue
		}
		holders[v.Holder()] = true
		// The specializations of a template are many types with one name.
		if v.Kind == extractors.Type && v.HasBody() {
			types[v.Symbol] = true
		} else if v.Parent != nil && v.Parent.Kind == extractors.Type {
			types[v.Parent] = true
		}
	}
	return max(len(holders), len(types)) > maxHolders && values[0].Symbol != nil
}

// Mentioned returns the types that a declaration's signature names, and the type that owns it.
func (r *Resolver) Mentioned(declaration Declaration) []Reference {
	var found referenceSet
	in := r.scopeOf(declaration)
	var visit func(e *extractors.Expr)
	visit = func(e *extractors.Expr) {
		if e == nil {
			return
		}
		if e.Op == extractors.Name || e.Op == extractors.Member {
			found.add(slices.DeleteFunc(slices.Clone(r.eval(e, in)), func(v value) bool { return !v.is(extractors.Type) }))
			return
		}
		visit(e.X)
		for _, argument := range e.Args {
			visit(argument)
		}
	}
	for _, e := range slices.Concat([]*extractors.Expr{declaration.Type}, declaration.Params, declaration.Bases) {
		visit(e)
	}
	if declaration.Owner != "" {
		found.add(r.self(in))
	}
	return found.list
}

// Declared returns the declarations in a file that have this full name.
func (r *Resolver) Declared(source *index.Source, fullName string) (found []Declaration) {
	holder, name := "", fullName
	if i := strings.LastIndexByte(fullName, '.'); i >= 0 {
		holder, name = fullName[:i], fullName[i+1:]
	}
	symbols := source.Named(name)
	if !slices.ContainsFunc(symbols, func(s *extractors.Symbol) bool { return s.FullName() == fullName }) && holder != "" {
		symbols = nil // it may be a field that a method assigns
		for _, method := range r.Declared(source, holder) {
			if method.Kind == extractors.Function {
				symbols = append(symbols, source.Analyze(method.Span).Fields...)
			}
		}
	}
	for _, symbol := range symbols {
		if symbol.FullName() == fullName && symbol.Kind != extractors.Extension {
			found = append(found, Declaration{source, symbol})
		}
	}
	return found
}

// Named returns the declarations of a name such as "Total" or "Cart.Total", likeliest first.
func (r *Resolver) Named(qualified string, limit int) (found []Declaration) {
	holder, name := SplitName(qualified)
	if name == "" || strings.ContainsAny(qualified, `/\`) {
		return nil
	}
	r.files.CatchUp()
	files := r.files.Files()
	if holder != "" {
		files = slices.DeleteFunc(slices.Clone(files), func(f *index.File) bool {
			return len(index.Mentioning([]*index.File{f}, holder)) == 0 && r.moduleName(f.Language, f.Path) != holder
		})
	}
	ranked, likely := index.Declaring(files, nil, name)
	index.SortByProminence(ranked[:likely])
	for source := range r.sources(ranked) {
		for _, symbol := range source.Named(name) {
			fits := holder == "" || symbol.Holder() == holder || r.inModule(source, holder)
			if fits && symbol.Kind != extractors.Extension && !symbol.Required() {
				found = append(found, Declaration{source, symbol})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Declaration) int { return rankOf(a.Symbol) - rankOf(b.Symbol) })
	// A field that shares its name with a type or a function is not what was meant.
	if i := slices.IndexFunc(found, func(d Declaration) bool { return rankOf(d.Symbol) > 0 }); i > 0 {
		found = found[:i]
	}
	return found[:min(len(found), limit)]
}

// SplitName takes the last two parts of a name such as "shop.Cart.Total". The holder is "" for a bare name.
func SplitName(qualified string) (holder, name string) {
	parts := strings.Split("."+strings.ReplaceAll(qualified, "::", "."), ".")
	return parts[len(parts)-2], parts[len(parts)-1]
}

// inModule reports whether source belongs to a package or a module of this name.
func (r *Resolver) inModule(source *index.Source, name string) bool {
	return source.Namespace == name || r.moduleName(source.Language, source.Path) == name
}

// rankOf sorts fields after every other kind of declaration.
func rankOf(symbol *extractors.Symbol) int {
	if symbol.Kind == extractors.Variable && !symbol.TopLevel() {
		return 1
	}
	return 0
}

// referenceSet collects declarations without duplicates. It skips local declarations and namespaces.
type referenceSet struct {
	list []Reference
	seen map[Declaration]bool
}

func (c *referenceSet) add(values []value) {
	if c.seen == nil {
		c.seen = map[Declaration]bool{}
	}
	for _, v := range values {
		if v.Symbol != nil && !v.local && v.Kind != extractors.Namespace && !c.seen[v.Declaration] {
			c.seen[v.Declaration] = true
			c.list = append(c.list, Reference{v.Declaration, v.guess})
		}
	}
}
