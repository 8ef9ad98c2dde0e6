package extractors

import (
	"cmp"
	"strings"
)

// maxLiteralBytes is the size past which an object literal is data, not a set of declarations.
const maxLiteralBytes = 32 << 10

// declare reads a node that a rule describes.
func (r *reader) declare(n *node, rule rule) *Expr {
	names := n.all(rule.name)
	if rule.kind == Variable {
		return r.declareVariables(n, rule, names)
	}
	symbol := &Symbol{Span: n.Span, Name: rule.defaultName, Kind: rule.kind, Open: rule.open, Macro: rule.macro}
	symbol.OwnScope = r.language.contextual && n.kind == "enum_declaration"
	shape := &Expr{Op: Shape, Symbol: symbol}
	if r.holder == nil && rule.kind == Type && r.language.contextual {
		r.localTypes[symbol] = true
	}
	if len(names) == 0 && !rule.inline && rule.defaultName == "" {
		r.readDeclaration(symbol, n, rule)
		if rule.base && r.holder != nil {
			r.holder.Bases = append(r.holder.Bases, shape)
		}
		return shape
	}
	if len(names) > 0 {
		symbol.Owner, symbol.Name = r.declaredName(names[0], rule.kind)
		symbol.Qualifier = r.readQualifier(names[0], rule.kind)
	}
	for _, alias := range n.all(rule.aliases) {
		if _, name := r.declaredName(alias, rule.kind); name != symbol.Name {
			symbol.Aliases = append(symbol.Aliases, name)
		}
	}
	if r.holder == nil && symbol.Owner == "" {
		r.bind(symbol.Name, shape)
	}
	r.add(symbol, n)
	if n.exported {
		r.imports = append(r.imports, Import{Span: Span{n.Start, n.Start}, As: Default, Target: dotted(symbol.Name), Only: Outwards})
	}
	r.readDeclaration(symbol, n, rule)
	return shape
}

// declaredName splits the name of a function or type into its owner and itself.
func (r *reader) declaredName(n *node, kind Kind) (owner, name string) {
	if kind == Extension {
		return "", r.read(n).LastName()
	}
	n = r.innermost(n)
	n.visited = true
	if kind == Namespace {
		return "", strings.Trim(dottedText(n), `"'`)
	}
	return ownerAndName(n.text())
}

// innermost finds the name in a declarator such as *name[4].
func (r *reader) innermost(n *node) *node {
	for pattern, ok := r.language.patterns[n.kind]; ok && n.one(pattern.inner) != nil; pattern, ok = r.language.patterns[n.kind] {
		n = n.one(pattern.inner)
	}
	return n
}

// readQualifier reads A::B in the declared name A::B::f, or the type that an extension extends.
func (r *reader) readQualifier(declarator *node, kind Kind) *Expr {
	if kind == Extension {
		return r.read(declarator)
	}
	if r.language.qualifier == nil {
		return nil
	}
	return r.language.qualifier(r, r.innermost(declarator))
}

// ownerAndName takes the last two parts of a name such as a::B<T>::c or B.prototype.c.
func ownerAndName(text string) (owner, name string) {
	text = strings.Replace(text, ".prototype.", ".", 1)
	parts := strings.FieldsFunc(strings.Clone(text), func(c rune) bool { return c == '.' || c == ':' })
	if len(parts) == 0 {
		return "", ""
	}
	if len(parts) > 1 {
		owner, _, _ = strings.Cut(parts[len(parts)-2], "<")
	}
	return owner, parts[len(parts)-1]
}

// readDeclaration reads the parts of a function or type.
func (r *reader) readDeclaration(symbol *Symbol, n *node, rule rule) {
	if symbol.Kind == Function {
		r.readFunction(symbol, n, rule)
		return
	}
	r.asLocal(func() {
		r.readGenerics(symbol, n, rule)
		symbol.Bases = append(symbol.Bases, r.readAll(n.all(rule.bases))...)
		symbol.Params = r.readAll(n.all(rule.items))
		if r.inSpan(n) && rule.spreads != "" {
			symbol.Type = anyOf(r.readAll(n.all(rule.spreads))...)
		}
	})
	if rule.variant {
		symbol.Bases = append(symbol.Bases, &Expr{Op: Self})
	}
	if value := n.one(rule.value); value != nil && !r.adopt(symbol, value) {
		r.asLocal(func() { symbol.Type = r.read(value) })
	}
	r.withHolder(symbol, func() { r.readAll(n.all(rule.params)) })
	r.readBody(symbol, n.one(rule.body))
}

// readBody outlines the declarations in body, which may be nil, as members of symbol.
func (r *reader) readBody(symbol *Symbol, body *node) {
	if body != nil {
		symbol.headerEnd, body.visited = headerEnd(body), true
		r.withHolder(symbol, func() { r.readMembers(body) })
	}
}

func (r *reader) readGenerics(symbol *Symbol, n *node, rule rule) {
	for _, parameter := range n.all(rule.generics) {
		parameter.visited = true
		symbol.Generics = append(symbol.Generics, bareName(parameter))
	}
	for _, bound := range n.all(r.language.bounds) {
		if generic := bound.one(r.language.bounded); generic != nil {
			if symbol.Bounds == nil {
				symbol.Bounds = map[string][]*Expr{}
			}
			name := bareName(generic)
			symbol.Bounds[name] = append(symbol.Bounds[name], r.read(bound))
		}
	}
}

func (r *reader) readFunction(symbol *Symbol, n *node, rule rule) {
	defer r.openScope()()
	if n.kind == "method_definition" && r.localTypes[r.holder] {
		r.bind("this", anyOf(r.expectedType(n.parent), &Expr{Op: Instance, X: &Expr{Op: Shape, Symbol: r.holder}}))
	}
	if own := n.one("name"); n.kind == "function_expression" && own != nil {
		r.bind(bareName(own), &Expr{Op: Shape, Symbol: symbol}) // inside it, its name hides any other
	}
	function := &openFunction{Symbol: symbol}
	r.functions = append(r.functions, function)
	defer func() { r.functions = r.functions[:len(r.functions)-1] }()
	r.asLocal(func() {
		r.readGenerics(symbol, n, rule)
		if receiver := n.one(rule.receiver); receiver != nil {
			symbol.Owner = r.read(receiver).LastName()
		}
		if n.kind == "function_expression" && n.expected != nil {
			r.bind("this", nth(Parameter, n.expected, Receiver))
		}
		if r.language.contextual && r.inSpan(n) {
			n.expected = r.expectedType(n)
			function.expected = n.expected
		}
		symbol.This, symbol.Params = r.read(n.one(rule.this)), r.readAll(n.all(rule.items))
		if rule.implicit != "" {
			r.bindImplicit(n, rule)
		}
		for _, parameter := range n.all(rule.params) {
			if !r.countParameter(symbol, parameter) {
				continue
			}
			types := r.readParameter(parameter, nth(Parameter, n.expected, len(symbol.Params)))
			if parameter.one("pattern").text() == "this" {
				symbol.This = types[0]
			} else {
				symbol.Params = append(symbol.Params, types...)
			}
		}
		symbol.Type = r.read(n.one(rule.typ))
		if rule.variant {
			symbol.Type = &Expr{Op: Self}
		}
		body := n.one(rule.body)
		if body != nil {
			symbol.headerEnd = headerEnd(body)
		}
		if body != nil && r.inSpan(n) && (r.language.forms[body.kind] != nil || r.language.contextual && !body.isBlock()) {
			r.addReturn(body) // an expression as the whole body
			symbol.Type = cmp.Or(symbol.Type, body.expr)
		}
		r.readRest(n)
		if r.language.contextual {
			symbol.Type = cmp.Or(symbol.Type, anyOf(function.returns...))
		}
	})
}

// bindImplicit binds what a lambda receives without declaring it: a receiver, and a first parameter.
func (r *reader) bindImplicit(lambda *node, rule rule) {
	r.addReceiver(nth(Parameter, lambda.expected, Receiver))
	if lambda.one(rule.params) == nil {
		r.bind(rule.implicit, nth(Parameter, lambda.expected, 0))
	}
}

// countParameter notes whether a call may leave out, repeat or label a parameter. It reports whether n takes an argument at all.
func (r *reader) countParameter(function *Symbol, n *node) bool {
	repeated := r.language.variadic != nil && r.language.variadic(n)
	if repeated || r.language.optional != nil && r.language.optional(n) {
		function.Optional++
	}
	if r.language.parameterLabel != "" {
		function.Labels = append(function.Labels, strings.Clone(n.one(r.language.parameterLabel).text()))
	}
	function.Variadic = function.Variadic || repeated
	return !r.language.ignoredParameters[n.kind]
}

// readParameter binds a parameter's names, and returns one type for each argument that it takes.
func (r *reader) readParameter(n *node, expected *Expr) []*Expr {
	rule, described := r.language.rules[n.kind]
	if !described {
		r.destructure(n, expected, r.bindTarget)
		return []*Expr{nil}
	}
	n.expected = expected
	declared, names := r.read(n), n.all(rule.name)
	types := make([]*Expr, max(1, len(names)))
	for i := range types {
		types[i] = declared
	}
	return types
}

// adopt makes symbol the function or type that the nameless node n declares, as in
// "const f = () => {}" and "type T struct {}".
func (r *reader) adopt(symbol *Symbol, n *node) bool {
	rule, ok := r.language.rules[n.kind]
	switch {
	case !ok || n.visited || rule.kind == Variable:
		return false
	case rule.kind == Function && symbol.Kind == Type:
		return false
	case rule.kind == Type && rule.name == "" && symbol.Kind == Variable && n.End-n.Start > maxLiteralBytes:
		return false
	case rule.kind == Function || rule.name != "":
		symbol.Kind = rule.kind
	}
	n.visited, n.expr, symbol.Open = true, &Expr{Op: Shape, Symbol: symbol}, rule.open
	for _, own := range n.all(rule.name) {
		own.visited = true
	}
	r.readDeclaration(symbol, n, rule)
	return true
}

// add puts symbol in the outline, with the wrappers around its node.
func (r *reader) add(symbol *Symbol, n *node) {
	if r.holder == nil {
		return
	}
	grouped := false
	for ; n.parent != nil && r.language.wrappers[n.parent.kind]; n = n.parent {
		symbol.Exported = symbol.Exported || n.parent.kind == "export_statement"
		if grouped = grouped || hasSiblingOfSameKind(n); grouped {
			symbol.group = symbol.Start - n.parent.Start
		} else {
			symbol.Span = n.parent.Span
		}
	}
	if r.holder != &r.top {
		symbol.Parent = r.holder
	}
	if r.holder.Kind == Extension {
		symbol.Owner, symbol.Qualifier = r.holder.Name, r.holder.Qualifier
	}
	r.holder.Members = append(r.holder.Members, symbol)
}

func hasSiblingOfSameKind(n *node) bool {
	siblings := n.parent.cachedChildren
	return n.index > 0 && siblings[n.index-1].kind == n.kind || n.index+1 < len(siblings) && siblings[n.index+1].kind == n.kind
}

// headerEnd is the offset just past the last character that introduces body.
func headerEnd(body *node) int {
	if text := body.text(); strings.HasPrefix(text, "{") || strings.HasPrefix(text, "interface") {
		return body.Start + strings.IndexByte(text, '{') + 1
	}
	return body.tree.offset + len(strings.TrimRight(body.tree.source[:body.Start-body.tree.offset], " \t\n"))
}
