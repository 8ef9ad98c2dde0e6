package typescript

import "slices"

// This file reads the members that classes, interfaces, object types and namespaces declare.

// propertyName gives the name that a key stands for. It reports false if the key is computed from an unknown value.
func (c *Checker) propertyName(key *node) (string, bool) {
	if !key.Is("computed_property_name") {
		return unquoted(key), key != nil
	}
	if inner := key.At(0); inner.Get("object").Text() == "Symbol" {
		return "@" + inner.Get("property").Text(), true
	}
	t := c.typeOfExpression(key.At(0))
	if t.is(opaqueKind, foreignKind) && key.At(0).Is("identifier") && !key.Parent.Parent.Is("object", "object_pattern") { // A type's key must be a constant.
		return "@" + key.At(0).Text(), true
	}
	return t.text, t.kind == literalKind
}

// declaredShape reads the members in the body of a type.
func (c *Checker) declaredShape(members []*node) *shape {
	result := &shape{}
	for _, member := range members {
		switch {
		case member.Is("call_signature"):
			result.calls = append(result.calls, c.signatureOf(member))
		case member.Is("construct_signature"):
			result.constructs = append(result.constructs, c.signatureOf(member))
		case member.Is("index_signature"):
			for _, key := range c.typeFrom(member.Get("index_type")).alternatives() {
				result.indexes = append(result.indexes, indexSignature{key, later(func() *Type { return c.typeFrom(member.Get("type")) })})
			}
		case isConstructor(member):
			for _, parameter := range parametersOf(member) {
				if isField(parameter) {
					c.declareMember(result, parameter)
				}
			}
		case member.Is("ERROR"):
			result.rest = unknownMembers
		default:
			c.declareMember(result, member)
		}
	}
	return result
}

func (c *Checker) declareMember(holder *shape, member *node) {
	name, ok := c.propertyName(nameOf(member))
	if !ok {
		return
	}
	if earlier := holder.byName[name]; earlier != nil { // an overload, or the other accessor
		earlier.declarations = append(earlier.declarations, member)
		return
	}
	p := &property{name: name, declarations: []*node{member}, optional: member.Has("?")}
	p.value = later(func() *Type { return c.typeOfDeclaredMember(p.declarations) })
	holder.add(p)
}

func (c *Checker) typeOfDeclaredMember(declarations []*node) *Type {
	switch first := declarations[0]; {
	case isAccessor(first):
		if i := slices.IndexFunc(declarations, func(d *node) bool { return d.Has("get") }); i >= 0 {
			return c.resultOf(c.signatureOf(declarations[i]))
		}
		return c.typeOfBinding(first.Get("parameters").At(0))
	case first.Get("parameters") != nil:
		return c.functionType(declarations...)
	default:
		return c.typeOfBinding(first)
	}
}

// ownMembers lists the instance members or the static members in all the declarations of a type.
func ownMembers(s *symbol, static bool) (members []*node) {
	for _, declaration := range s.declarations {
		if isClass(declaration) || declaration.Is("interface_declaration") {
			for _, member := range declaration.Get("body").All() {
				if member.Has("static") == static {
					members = append(members, member)
				}
			}
		}
	}
	return members
}

// instanceShape gives the members of a class or an interface. An argument after those of its type parameters stands for "this".
func (c *Checker) instanceShape(t *Type) *shape {
	count := len(typeParametersOf(t.symbol.in(typeSpace)))
	arguments, this := t.parts[:min(count, len(t.parts))], t
	if len(t.parts) > count {
		this = t.parts[count]
	}
	var from, to []*Type
	for _, declaration := range t.symbol.declarations {
		if isClass(declaration) || declaration.Is("interface_declaration") {
			own := c.ownTypeParameters(declaration)
			own = own[:min(len(own), len(arguments))]
			from, to = append(append(from, own...), c.typeParameter(declaration)), append(append(to, arguments[:len(own)]...), this)
		}
	}
	m := substitute(from, to)
	own := c.intern(Type{kind: anonymousKind, symbol: t.symbol, text: "own", members: func() *shape { return c.declaredShape(ownMembers(t.symbol, false)) }})
	result := c.instantiateShape(c.shapeOf(own), m)
	for _, base := range c.basesOf(t.symbol) {
		result.inherit(c.shapeOf(c.withThis(c.apparent(c.instantiate(base, m)), this)))
	}
	if t.symbol.declarations[0].Tree == builtins() && !isListedInFull(t.symbol) || isGlobalAddition(t.symbol) {
		result.rest = max(result.rest, foreignMembers)
	}
	return result
}

func (c *Checker) withThis(t, this *Type) *Type {
	if t.kind == instanceKind && len(t.parts) == len(typeParametersOf(t.symbol.in(typeSpace))) {
		return c.instance(t.symbol, append(slices.Clip(t.parts), this)...)
	}
	return t
}

// basesOf lists the types that a class or an interface extends.
func (c *Checker) basesOf(s *symbol) (bases []*Type) {
	for _, declaration := range s.declarations {
		bases = append(bases, mapped(declaration.Find("extends_type_clause").All(), c.typeFrom)...)
		if clause := extendsClause(declaration); clause != nil {
			bases = append(bases, c.cached(c.typeNodes, clause, c.baseClass))
		}
	}
	return bases
}

func extendsClause(class *node) *node { return class.Find("class_heritage").Find("extends_clause") }

func (c *Checker) baseClass(clause *node) *Type {
	constructor := c.typeOfExpression(clause.Get("value"))
	if constructor.kind == foreignKind {
		return constructor
	}
	if signatures := c.inheritedConstructors(clause); len(signatures) > 0 {
		var mixed []*Type
		for _, part := range c.apparent(constructor).factors() {
			if own := c.shapeOf(part).constructs; len(own) > 0 && own[0].node != signatures[0].node {
				mixed = append(mixed, c.resultOf(own[0]))
			}
		}
		return c.intersection(append(mixed, c.resultOf(signatures[0]))...)
	}
	return opaqueType
}

// inheritedConstructors gives the constructors of the class in an extends clause, with the clause's type arguments.
func (c *Checker) inheritedConstructors(clause *node) []*signature {
	arguments := mapped(clause.Get("type_arguments").All(), c.typeFrom)
	return mapped(c.shapeOf(c.apparent(c.typeOfExpression(clause.Get("value")))).constructs, func(s *signature) *signature {
		return c.withTypeArguments(s, arguments)
	})
}

// staticType is the type of a class, a function, an enum, a namespace or a module, as a value.
func (c *Checker) staticType(s *symbol) *Type {
	t := c.anonymous(s.in(valueSpace), "static", func() *shape { return c.staticShape(s) })
	t.symbol = s
	return t
}

func (c *Checker) staticShape(s *symbol) *shape {
	result := c.declaredShape(ownMembers(s, true))
	result.calls = c.overloads(slices.DeleteFunc(slices.Clone(s.declarations), func(d *node) bool { return d.Get("parameters") == nil }))
	for _, name := range c.exportedNames(s) {
		if export := c.resolve(c.member(s, name), valueSpace); export != nil {
			result.add(&property{name: name, declarations: export.declarations, value: later(func() *Type { return c.typeOfSymbol(export) })})
			result.byName[name].isComputed = export == unresolved
		}
	}
	for _, declaration := range s.declarations {
		c.addExpandos(result, declaration)
	}
	if slices.Contains(c.withWildcards(s), unresolved) {
		result.rest = unknownMembers
	}
	if class := s.find(isClass); class != nil {
		c.addConstructors(result, s, class)
	}
	return result
}

func (c *Checker) addConstructors(static *shape, s *symbol, class *node) {
	parameters := c.ownTypeParameters(class)
	instance := c.instance(s, parameters...)
	constructors := c.overloads(slices.DeleteFunc(slices.Clone(class.Get("body").All()), func(member *node) bool { return !isConstructor(member) }))
	if clause := extendsClause(class); clause != nil {
		static.inherit(c.shapeOf(c.apparent(c.typeOfExpression(clause.Get("value")))))
		if len(constructors) == 0 {
			constructors = c.inheritedConstructors(clause)
		}
	}
	if len(constructors) == 0 {
		constructors = []*signature{{}}
	}
	static.constructs = mapped(constructors, func(own *signature) *signature {
		return &signature{node: own.node, arguments: own.arguments, generics: parameters, constructs: instance}
	})
	static.add(&property{name: "prototype", value: known(c.instance(s, mapped(parameters, func(*Type) *Type { return anyType })...))})
}

// inheritedBy finds the members that a member of a class or an interface overrides or implements.
func (c *Checker) inheritedBy(holder *node, name string) (found []*property) {
	s := c.symbolOf(holder)
	bases := c.basesOf(s)
	for _, declaration := range s.declarations {
		bases = append(bases, mapped(declaration.Find("class_heritage").Find("implements_clause").All(), c.typeFrom)...)
	}
	for _, base := range bases {
		if p := c.propertyOf(base, name); p != nil {
			found = append(found, p)
		}
		// A base may implement an interface whose optional member it does not declare.
		if base.kind == instanceKind && c.enter() {
			if class := base.symbol.find(isClass); class != nil && c.propertyOf(base, name) == nil {
				found = append(found, c.inheritedBy(class, name)...)
			}
			c.leave()
		}
	}
	return found
}
