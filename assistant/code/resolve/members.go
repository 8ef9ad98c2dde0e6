package resolve

import (
	"slices"
	"strings"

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

// members finds name in a type or in what it inherits.
func (r *Resolver) members(v value, name string) []value {
	skipped := false
	found := r.searchHierarchy(v, func(t value) []value {
		own := r.ownMembers(t, name)
		if !t.traits().SeparateStatics || !t.is(extractors.Type) {
			return own
		}
		matching := slices.DeleteFunc(slices.Clone(own), func(m value) bool { return isStatic(m.Declaration) != v.isType })
		skipped = skipped || len(matching) < len(own)
		return matching
	})
	if len(found) == 0 && skipped { // It is not always known whether a value is a class or its instance.
		found = r.searchHierarchy(v, func(t value) []value { return r.ownMembers(t, name) })
	}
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
