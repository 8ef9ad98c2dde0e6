package resolve

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// searchHierarchy calls visit on v, then on the types that v is an alias of, then on its bases in order.
// It returns the first results.
func (r *Resolver) searchHierarchy(v value, visit func(value) []value) []value {
	var seen []*extractors.Symbol
	var walk func(v value) []value
	walk = func(v value) []value {
		if v.Symbol != nil && slices.Contains(seen, v.Symbol) || !r.enter() {
			return nil
		}
		defer r.leave()
		seen = append(seen, v.Symbol)
		if found := visit(v); len(found) > 0 || v.Symbol == nil || v.Kind == extractors.Function {
			return found
		}
		if found := flatMap(r.instances(v.Type, r.declarationScope(v)), walk); len(found) > 0 {
			return found
		}
		if found := flatMap(r.completions(v), walk); len(found) > 0 {
			return found
		}
		var fallback []value
		for _, base := range r.bases(v) {
			found := walk(base)
			if slices.ContainsFunc(found, func(f value) bool { return f.category == declared }) {
				return found
			} else if fallback == nil {
				fallback = found
			}
		}
		return fallback
	}
	return walk(v)
}

func (r *Resolver) bases(v value) []value {
	if v.Symbol == nil {
		return nil
	}
	return slices.Concat(r.evalEach(v.Bases, r.baseClauseScope(v), r.instances)...)
}

// baseClauseScope is the scope of a type's bases: its generics are visible, but not its members.
func (r *Resolver) baseClauseScope(v value) *scope {
	if v.local {
		return r.declarationScope(v)
	}
	return r.declarationScope(value{Declaration: Declaration{v.Source, v.Parent}, bindings: v.bindings})
}

// member resolves v.name. from is where it is written, or nil.
func (r *Resolver) member(v value, name string, from *scope) []value {
	switch v.category {
	case imported:
		return r.moduleMember(v.module, name, from)
	case declared:
		if found := r.members(v, name); len(found) > 0 {
			return found
		}
		if found := r.throughDeref(v, name); len(found) > 0 {
			return found
		}
	}
	if from == nil {
		return nil
	}
	if v.is(extractors.Namespace) && v.Open {
		// The name may be in an enum or an inline namespace there, or a syntax error may have hidden a namespace around v.
		return slices.DeleteFunc(slices.Clone(r.inFile(from.Source, name)), func(found value) bool {
			return found.Symbol == nil || !strings.Contains("."+found.Source.NamespaceOf(found.Symbol)+".", "."+v.Name+".")
		})
	}
	op, builtin := from.Source.Language.Method(name)
	if !builtin {
		if found := r.libraryExtensions(v, name, from.Source); len(found) > 0 {
			return found
		}
	}
	builtinOf := func(t value) []value {
		switch {
		case t.category == external && t.isType: // a path such as std::iter::Iterator
			return single(value{category: external, isType: true, typeName: name})
		case builtin && (t.category != declared || op == extractors.Same || op == extractors.Mapped || op == extractors.Second && t.Type == nil):
			return single(r.builtinMethod(t, op))
		case t.category == external:
			return single(value{category: external})
		case t.generic && len(t.items) == 1 && !from.Source.Language.Traits.NoMemberForwarding: // it may be a wrapper such as Box<T>
			return append(flatMap(t.items[0], func(inner value) []value { return r.members(inner, name) }), value{category: external})
		case t.category != declared:
			return single(value{category: external})
		}
		return nil
	}
	return r.searchHierarchy(v, builtinOf)
}

// throughDeref finds a member of what a smart pointer points to.
func (r *Resolver) throughDeref(pointer value, name string) []value {
	if !r.enter() {
		return nil
	}
	defer r.leave()
	return flatMap(r.callImplicit(pointer, pointer.traits().DerefMethod), func(target value) []value {
		if target.Symbol == pointer.Symbol {
			return nil
		}
		return r.member(target, name, nil)
	})
}

// builtinMethod describes a method of a built-in type. op says how its result derives from v.
func (r *Resolver) builtinMethod(v value, op extractors.Op) value {
	var result []value
	switch {
	case op == extractors.First && len(v.items) == 2:
		result = v.items[0]
	case op == extractors.Second && len(v.items) == 2:
		result = v.items[1]
	case op == extractors.Same || op == extractors.Mapped || op == extractors.Second:
		result = instance(v)
	case op == extractors.Literal || op == extractors.First || v.category == external:
		result = single(value{category: external})
	case op == extractors.Index:
		result = r.element(v)
	case op == extractors.Each:
		result = single(value{category: container, items: [][]value{r.element(v)}})
	default:
		result = single(value{category: container, items: [][]value{r.iterate(v, op)}})
	}
	return value{category: builtinCall, maps: op == extractors.Mapped, items: [][]value{result, r.callbackArgument(v)}}
}

// callbackArgument is what a built-in method of v hands to its callback.
func (r *Resolver) callbackArgument(v value) []value {
	if v.category != declared {
		return r.element(v)
	}
	if items := r.iterate(v, extractors.Each); len(items) > 0 {
		return items
	}
	return instance(v) // it stands for a wrapper such as Option<T>
}

// members finds name in a type or in what it inherits.
func (r *Resolver) members(v value, name string) []value {
	found := r.searchHierarchy(v, func(t value) []value { return r.ownMembers(t, name) })
	if len(found) == 0 && v.traits().ExtensionsAddBases {
		found = r.extensionBaseMembers(v, name)
	}
	return flatMap(found, func(m value) []value {
		if m.is(extractors.Function) && m.Type != nil && m.Type.Op == extractors.Self {
			m.bindings = m.bindings.with(nil, nil)
			m.bindings.receiver = instance(v)
		}
		return single(m)
	})
}

// ownMembers finds name in a type, without what the type inherits.
func (r *Resolver) ownMembers(t value, name string) []value {
	if t.category == imported {
		return r.moduleMember(t.module, name, nil)
	}
	if t.Symbol == nil {
		return nil
	}
	if name == t.Name && t.Kind == extractors.Type && t.traits().ImplicitSelf { // the type, and not its constructor
		t.isType = true
		return single(t)
	}
	if found := r.declaredIn(t, t.Members, name); len(found) > 0 || t.local {
		return found
	}
	if found := r.extensions(t, name); len(found) > 0 {
		return found
	}
	if found := r.modulesOf(t.Source.Language).merged(t, name); len(found) > 0 {
		return found
	}
	if t.Kind == extractors.Namespace {
		return r.reexported(t, name)
	}
	return r.assignedFields(t, name)
}

// declaredIn turns the symbols with this name into values that keep holder's type arguments.
func (r *Resolver) declaredIn(holder value, symbols []*extractors.Symbol, name string) (found []value) {
	for _, symbol := range symbols {
		if symbol.Name == name && symbol.Kind != extractors.Extension && (symbol.Owner == "" || !holder.is(extractors.Namespace)) &&
			hasRoom(found, Declaration{holder.Source, symbol}) {
			found = append(found, r.valueOf(holder, Declaration{holder.Source, symbol})...)
		} else if symbol.Open {
			found = append(found, r.declaredIn(holder, symbol.Members, name)...)
		}
	}
	return found
}

// valueOf makes a value of a declaration. It follows one that is only an alias, such as a re-export.
func (r *Resolver) valueOf(holder value, declaration Declaration) []value {
	v := value{Declaration: declaration, bindings: holder.bindings, localScope: holder.localScope, local: holder.local}
	v.isType = declaration.Kind == extractors.Type
	isAlias := declaration.Required() || declaration.Kind == extractors.Variable && declaration.Type.LastName() != "" &&
		declaration.Type.Op != extractors.Instance && (declaration.Name == extractors.Default || declaration.Holder() == extractors.Default)
	if isAlias {
		return r.eval(declaration.Type, r.scopeOf(Declaration{Source: declaration.Source}))
	}
	return single(v)
}

// extensions finds members that are declared outside their type: in methods with a
// receiver, extension blocks, reopened classes and namespaces.
func (r *Resolver) extensions(t value, name string) []value {
	if t.Name == "" {
		return nil
	}
	in := func(source *index.Source) (found []value) {
		for _, symbol := range source.Named(name) {
			if symbol.Holder() == t.Name && symbol.Parent != t.Symbol && r.extends(Declaration{source, symbol}, t) {
				found = append(found, r.valueOf(t, Declaration{source, symbol})...)
			}
		}
		return found
	}
	if found := in(t.Source); len(found) > 0 {
		return found
	}
	reach := t.traits().ExtensionReach
	if r.origin != nil && r.origin.Language.Related(t.Source.Language) { // Kotlin extends the classes of Java
		reach = max(reach, r.origin.Language.Traits.ExtensionReach)
	}
	if reach == extractors.OwnFile {
		return nil
	}
	return r.findInFiles(r.declarers(index.Mentioning(r.filesInReach(reach, t.Source), t.Name), t.Source, name), in)
}

// libraryExtensions finds the members that the workspace adds to a type from the language or a library.
func (r *Resolver) libraryExtensions(t value, name string, from *index.Source) []value {
	pattern := from.Language.Traits.LibraryExtension
	if t.typeName == "" || pattern == "" {
		return nil
	}
	// Reading a file is much cheaper than parsing it, and most library types have no extension.
	files := r.declarers(index.Mentioning(r.filesInReach(extractors.Workspace, from), t.typeName), from, name)
	files = slices.DeleteFunc(files[:min(len(files), maxCandidates)], func(f *index.File) bool {
		return !strings.Contains(r.read(r.absPath(f.Path)), strings.Replace(pattern, "*", t.typeName, 1))
	})
	return r.findInFiles(files, func(source *index.Source) (found []value) {
		for _, symbol := range source.Named(name) {
			if symbol.Owner == t.typeName && !slices.ContainsFunc(r.owners(Declaration{source, symbol}), func(owner value) bool { return owner.Symbol != nil }) {
				found = append(found, r.valueOf(value{}, Declaration{source, symbol})...)
			}
		}
		return found
	})
}

// extends reports whether member belongs to t, and not to another type of the same name.
func (r *Resolver) extends(member Declaration, t value) bool {
	if member.Owner == "" {
		return (member.Source == t.Source || !t.traits().NoReopening) && member.Parent.Kind == t.Kind && member.Parent.FullName() == t.FullName() &&
			member.Source.NamespaceOf(member.Parent) == t.Source.NamespaceOf(t.Symbol)
	}
	if member.Source == t.Source || t.traits().ExtensionReach == extractors.OwnFolder {
		return member.Source.Namespace == t.Source.Namespace
	}
	return slices.ContainsFunc(r.owners(member), func(owner value) bool {
		// One class of a package may be declared once for each platform.
		return owner.Symbol == t.Symbol || owner.Symbol != nil && t.Source.Namespace != "" &&
			owner.Source.Namespace == t.Source.Namespace && owner.FullName() == t.FullName()
	})
}

// extensionBaseMembers finds a member of a base that an extension in the type's own file adds.
func (r *Resolver) extensionBaseMembers(t value, name string) (found []value) {
	for _, block := range t.Source.Named(t.Name) {
		if block.Kind == extractors.Extension {
			bases := r.bases(value{Declaration: Declaration{t.Source, block}})
			found = append(found, flatMap(bases, func(base value) []value { return r.ownMembers(base, name) })...)
		}
	}
	return found
}

// assignedFields finds a field that methods create by assigning it, as in self.total = 0.
func (r *Resolver) assignedFields(t value, name string) (found []value) {
	if t.traits().DeclaredFieldsOnly {
		return nil
	}
	for _, method := range t.Members {
		if method.Kind != extractors.Function || !assigns(t.Source.TextOf(method.Span), name) {
			continue
		}
		for _, field := range t.Source.Analyze(method.Span).Fields {
			if field.Name != name {
				continue
			}
			// The first assignment is shown. Later ones only add to what the field may hold.
			assigned := value{Declaration: Declaration{t.Source, field}, bindings: t.bindings, local: len(found) > 0}
			found = append(found, assigned)
			if field.Type != nil && field.Type.Op == extractors.Instance {
				return found
			}
		}
	}
	return found
}

// assigns reports whether name stands in text before "=", ":" or ",".
func assigns(text, name string) bool {
	for at := range Occurrences(text, name) {
		if rest := strings.TrimLeft(text[at.End:], " ?|"); rest != "" && strings.Contains("=:,)", rest[:1]) && !strings.HasPrefix(rest, "==") {
			return true
		}
	}
	return false
}

// completions finds the body of a type that "typedef struct T T" only names.
func (r *Resolver) completions(v value) []value {
	if !v.is(extractors.Type) || !v.traits().Prototypes || v.Type.LastName() != v.Name {
		return nil
	}
	return r.findInFiles(r.declarers(r.filesInReach(extractors.Workspace, v.Source), cmp.Or(r.origin, v.Source), v.Name), func(source *index.Source) []value {
		return slices.DeleteFunc(r.topLevel(source, v.Name), func(t value) bool { return !t.is(extractors.Type) || !t.HasBody() })
	})
}

// definitions finds the body of a function that is only declared, by a prototype.
func (r *Resolver) definitions(v value) []value {
	if !v.is(extractors.Function) || v.local || v.HasBody() || !v.traits().Prototypes {
		return nil
	}
	ranked, likely := index.Declaring(r.filesInReach(extractors.Workspace, v.Source), v.Source.Language, v.Name)
	stem := strings.TrimSuffix(path.Base(v.Source.Path), path.Ext(v.Source.Path))
	return r.findInFiles(r.moduleFirst(ranked[:likely], stem), func(source *index.Source) (found []value) {
		for _, symbol := range source.Named(v.Name) {
			if symbol.Kind == extractors.Function && symbol.HasBody() && r.defines(Declaration{source, symbol}, v.Declaration) {
				found = append(found, value{Declaration: Declaration{source, symbol}})
			}
		}
		return found
	})
}

// defines reports whether a function with a body is the one that a prototype declares.
func (r *Resolver) defines(body, prototype Declaration) bool {
	if body.Source != prototype.Source && body.Source.FileLocal(body.Symbol) {
		return false
	}
	if len(body.Params) != len(prototype.Params) && max(len(body.Params), len(prototype.Params)) > 1 { // f() and f(void) are one
		return false
	}
	if prototype.Parent == nil || prototype.Parent.Kind == extractors.Namespace {
		return body.TopLevel() || body.Holder() == prototype.Holder()
	}
	return body.Owner == prototype.Holder() && slices.ContainsFunc(r.owners(body), func(owner value) bool { return owner.Symbol == prototype.Parent })
}
