package extractors

import (
	"cmp"
	"slices"
)

// declareVariables reads a node that binds names to a type or a value, and returns that.
func (r *reader) declareVariables(n *node, rule rule, names []*node) *Expr {
	declared := r.declaredType(n, rule)
	if rule.variant {
		declared = &Expr{Op: Self}
	}
	outlined := r.holder != nil && !rule.local
	if rule.base && outlined {
		r.holder.Bases = append(r.holder.Bases, declared)
		if rule.name != "" {
			r.add(&Symbol{Span: n.Span, Name: declared.LastName(), Type: declared}, n)
		}
		return nil
	}
	body := n.one(rule.body)
	if body != nil && outlined {
		body.visited = true // it holds members, and is not read with the value
	}
	values := n.all(rule.value)
	if len(values) == 1 {
		values[0].expected = declared
		if rule.assigns && r.language.contextual && len(names) == 1 {
			values[0].expected = r.assignedType(names[0])
		} else if n.kind == "export_assignment" && values[0].kind == "arrow_function" && r.inSpan(n) {
			values[0].expected = r.entryType(names[0])
		}
		if outlined && len(names) == 1 && r.addWithBody(n, names[0], values[0], declared) {
			return nil
		}
	}
	value := cmp.Or(declared, n.expected)
	if rule.shorthand {
		value = name(r, n)
	}
	if value == nil || r.inSpan(n) {
		value = cmp.Or(value, r.readValue(values, rule))
	}
	for i, pattern := range names {
		own := value
		if declared == nil && len(names) > 1 {
			own = nth(Pick, value, i)
		}
		r.destructure(pattern, own, func(target *node, value *Expr) {
			if outlined {
				if symbol := r.addVariable(n, target, value); symbol != nil {
					symbol.Macro, symbol.variant, symbol.Tags = rule.macro, rule.variant, tagsOf(n.one("#type_annotation.0"))
					symbol.Owner = cmp.Or(r.read(n.one(rule.receiver)).LastName(), symbol.Owner)
					r.readBody(symbol, body)
				}
			} else {
				r.bindVariable(n, rule, target, value)
				r.fixType(target, declared, rule)
			}
		})
	}
	return value
}

func (r *reader) declaredType(n *node, rule rule) *Expr {
	var types []*Expr
	for _, typ := range n.all(rule.typ) {
		if text := typ.text(); text != "var" && text != "auto" {
			types = append(types, r.read(typ))
		}
	}
	if rule.variadic {
		return &Expr{Op: Container, Args: types}
	}
	return apply(Instance, anyOf(types...))
}

func (r *reader) readValue(values []*node, rule rule) (value *Expr) {
	r.asLocal(func() {
		if exprs := r.readAll(values); len(exprs) == 1 {
			value = exprs[0]
		} else if len(exprs) > 1 {
			value = &Expr{Op: Tuple, Args: exprs}
		}
	})
	if rule.each != 0 {
		return apply(rule.each, value)
	}
	return value
}

// addWithBody outlines a variable whose value is a function, class or object literal.
func (r *reader) addWithBody(n, target, value *node, declared *Expr) bool {
	if _, isPattern := r.language.patterns[target.kind]; isPattern || r.language.rules[value.kind].kind == Variable {
		return false
	}
	symbol := r.addVariable(n, target, nil)
	if symbol == nil {
		return false
	}
	r.adopt(symbol, value)
	if symbol.Kind == Variable {
		symbol.Type = declared
	}
	return true
}

func (r *reader) addVariable(n, target *node, value *Expr) *Symbol {
	symbol := &Symbol{Span: n.Span, Type: value}
	symbol.Owner, symbol.Name = ownerAndName(bareName(target))
	switch {
	case n.kind == "default_export" || symbol.Owner == "module" && symbol.Name == "exports":
		symbol.Owner, symbol.Name = "", Default
	case symbol.Owner == "exports":
		symbol.Owner = ""
	case target.kind == "computed_property_name" && isName(target.one("0").text()):
		r.add(symbol, n)
		return symbol
	case !isName(symbol.Name) || symbol.Owner != "" && !isName(symbol.Owner):
		return nil
	}
	target.visited = target.visited || n.kind != "default_export"
	r.add(symbol, n)
	return symbol
}

func isName(text string) bool {
	for _, c := range []byte(text) {
		if c < 0x80 && c != '_' && c != '$' && c != '#' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') {
			return false
		}
	}
	return text != "" && text != "_"
}

// bindVariable gives a local name, or a field of the enclosing type, its value.
func (r *reader) bindVariable(n *node, rule rule, target *node, value *Expr) {
	name := bareName(target)
	if !isName(name) || target.kind == "instance_variable" {
		if assigned := r.read(target); rule.assigns && assigned != nil && assigned.Op == Member && assigned.X != nil && assigned.X.Op == Self {
			r.addField(n, assigned.Name, value)
		}
		return
	}
	if rule.field {
		r.addField(n, name, value)
	}
	if (rule.assigns || rule.narrows) && r.widen(name, value, rule.narrows) {
		target.visited = true
		return
	}
	if rule.declares || !rule.assigns && !rule.narrows {
		r.bindTarget(target, value)
	}
}

// fixType notes that a variable which has just been bound has a declared type. A type such as any says too little for that.
func (r *reader) fixType(target *node, declared *Expr, rule rule) {
	if !r.language.contextual || declared == nil || declared.X == nil || declared.X.Op == Literal || rule.narrows || len(r.scopes) == 0 {
		return
	}
	scope := r.scopes[len(r.scopes)-1]
	if bound, ok := scope[target.text()]; ok {
		scope[target.text()] = binding{expr: bound.expr, unguarded: bound.expr, fixed: true}
	}
}

// widen adds what is assigned, or what a guard tests for, to what a bound name may hold, since
// most control flow is not followed. It reports whether the name is bound.
func (r *reader) widen(name string, value *Expr, isGuard bool) bool {
	for _, scope := range slices.Backward(r.scopes) {
		bound, ok := scope[name]
		switch {
		case !ok:
			continue
		case isGuard:
			bound.unguarded = cmp.Or(bound.unguarded, bound.expr, &Expr{Op: Literal})
			bound.expr = anyOf(value, bound.expr)
		case bound.fixed:
			bound.expr = bound.unguarded
		default:
			bound.expr, bound.unguarded = anyOf(value, bound.expr), nil
		}
		bound.imported = false
		if scope[name] = bound; !bound.copied {
			return true
		}
	}
	return false
}

func (r *reader) bindTarget(target *node, value *Expr) {
	if name := bareName(target); isName(name) {
		target.visited = true
		r.bind(name, value)
	}
}

func (r *reader) addField(n *node, name string, value *Expr) {
	r.analysis.Fields = append(r.analysis.Fields, &Symbol{Span: n.Span, Name: name, Type: value})
}

// destructure calls bind with each name in a pattern and the part of value that it takes.
func (r *reader) destructure(n *node, value *Expr, bind func(target *node, value *Expr)) {
	pattern, ok := r.language.patterns[n.kind]
	if !ok || r.depth >= maxDepth {
		bind(n, value)
		return
	}
	r.depth++
	defer func() { r.depth-- }()
	if typ := r.read(n.one(pattern.typ)); r.language.transparent[typ.LastName()] {
		pattern.tuple = false // as in Some(x)
	} else if typ != nil {
		value = &Expr{Op: Variant, X: typ, Args: []*Expr{value}}
	}
	if label := n.one(pattern.member); label != nil {
		value = r.use(memberOf(value, bareName(label)), label)
	}
	if pattern.rest {
		value = &Expr{Op: Container, Args: []*Expr{value}}
	}
	for i, inner := range n.all(pattern.inner) {
		switch {
		case inner == n:
			bind(n, value)
		case pattern.tuple:
			r.destructure(inner, nth(Pick, value, i), bind)
		default:
			r.destructure(inner, value, bind)
		}
	}
}
