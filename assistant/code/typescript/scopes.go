package typescript

import (
	"slices"

	"aiserve/extractors"
)

// symbol is all that one scope declares under one name.
type symbol struct {
	name         string
	declarations []*node
}

// space says whether a name stands for a value, a type or a namespace. One symbol may be all three.
type space uint8

const (
	valueSpace space = 1 << iota
	typeSpace
	namespaceSpace
	anySpace = valueSpace | typeSpace | namespaceSpace
)

// spaceOf is 0 for an import or an export, which only stands for another symbol.
func spaceOf(declaration *node) space {
	switch {
	case isAlias(declaration):
		return 0
	case declaration.Is("interface_declaration", "type_alias_declaration", "type_parameter", "mapped_type_clause", "infer_type"):
		return typeSpace
	case isClass(declaration):
		return valueSpace | typeSpace
	case declaration.Is("enum_declaration", "enum_assignment", "property_identifier"):
		return anySpace
	case isNamespace(declaration) || declaration.Is("program"):
		return valueSpace | namespaceSpace
	}
	return valueSpace
}

// in finds the first declaration in a space, or nil.
func (s *symbol) in(wanted space) *node {
	return s.find(func(d *node) bool { return spaceOf(d)&wanted != 0 })
}

func (s *symbol) find(matches func(*node) bool) *node {
	if s != nil {
		if i := slices.IndexFunc(s.declarations, matches); i >= 0 {
			return s.declarations[i]
		}
	}
	return nil
}

// scope holds the names that a node declares. Only a file or a namespace's body has exports.
type scope struct {
	locals, exports symbolTable
	wildcards       []*node // the paths in export * from "path"
	blocks          []*node // declare module "path" and declare global
	isModule        bool    // it has an import or an export
	listsExports    bool    // it has an export that is no declaration
}

type symbolTable map[string]*symbol

func (t symbolTable) add(name string, declaration *node) *symbol {
	if t[name] == nil {
		t[name] = &symbol{name: name}
	}
	t[name].declarations = append(t[name].declarations, declaration)
	return t[name]
}

// binder holds the scopes and the symbols that have been looked at.
type binder struct {
	roots        map[*extractors.File]*node
	scopes       map[*node]*scope
	exported     map[exportKey]*symbol
	modules      map[importKey]*symbol
	files        map[*node]*symbol
	globals      map[string]*symbol
	merges       map[*symbol]*symbol
	combinations map[*node][]*symbol // by their first declaration
}

func newBinder() binder {
	return binder{
		roots: map[*extractors.File]*node{Builtins(): builtins().Root}, scopes: map[*node]*scope{}, exported: map[exportKey]*symbol{}, modules: map[importKey]*symbol{},
		files: map[*node]*symbol{}, globals: map[string]*symbol{}, merges: map[*symbol]*symbol{}, combinations: map[*node][]*symbol{},
	}
}

// rootOf gives a file's syntax, or nil. It keeps the tree, since nodes are compared by their addresses.
func (b *binder) rootOf(file *extractors.File) *node {
	root, seen := b.roots[file]
	if !seen && file != nil {
		if tree := file.Syntax(); tree != nil {
			root = tree.Root
		}
		b.roots[file] = root
	}
	return root
}

func opensScope(n *node) bool {
	switch n.Kind {
	case "program", "statement_block", "switch_body", "for_statement", "for_in_statement", "catch_clause", "enum_body",
		"interface_declaration", "type_alias_declaration", "index_signature", "conditional_type":
		return true
	}
	return isFunction(n) || isClass(n) || n.Is(signatureKinds...)
}

func (b *binder) scopeOf(n *node) *scope {
	s := b.scopes[n]
	if s == nil {
		s = &scope{locals: symbolTable{}}
		b.scopes[n] = s
		s.bind(n)
	}
	return s
}

func (s *scope) bind(n *node) {
	for _, parameter := range typeParametersOf(n) {
		s.declare(parameter)
	}
	switch n.Kind {
	case "program", "statement_block", "for_statement":
		s.bindStatements(n)
	case "switch_body":
		for _, each := range n.Children {
			s.bindStatements(each)
		}
	case "for_in_statement":
		if n.Has("const") || n.Has("let") || n.Has("var") {
			s.declarePattern(n.Get("left"))
		}
	case "enum_body":
		for _, member := range n.Children {
			s.declare(member)
		}
	case "function_expression", "generator_function", "class":
		s.declare(n)
	}
	for _, parameter := range parametersOf(n) { // a catch clause's too
		if isParameter(parameter) {
			parameter = parameter.Get("pattern")
		}
		for _, name := range boundNames(parameter) {
			s.locals[name.Text()] = &symbol{name.Text(), []*node{name}}
		}
	}
}

// typeParametersOf lists the nodes that declare n's own type parameters.
func typeParametersOf(n *node) (found []*node) {
	switch n.Kind {
	case "index_signature":
		if clause := n.Find("mapped_type_clause"); clause != nil {
			return []*node{clause}
		}
	case "conditional_type":
		walk(n, func(part *node) bool {
			if part.Parent == n && part.Field != "right" || part.Field == "right" && part.Parent != n && part.Parent.Is("conditional_type") {
				return false
			}
			if part.Is("infer_type") {
				found = append(found, part)
			}
			return true
		})
		return found
	}
	return n.Get("type_parameters").All()
}

func (s *scope) declare(declaration *node) []*symbol {
	name := nameOf(declaration)
	for name.Is("nested_identifier", "member_expression") { // namespace A.B declares A
		name = name.At(0)
	}
	if name == nil {
		return nil
	}
	return []*symbol{s.locals.add(unquoted(name), declaration)}
}

func (s *scope) declarePattern(pattern *node) (declared []*symbol) {
	for _, name := range boundNames(pattern) {
		declared = append(declared, s.declare(name)...)
	}
	return declared
}

func (s *scope) bindStatements(block *node) {
	holdsVars := block.Parent == nil || isFunction(block.Parent) || isNamespace(block.Parent) || block.Parent.Is("ambient_declaration", "class_static_block")
	for _, statement := range block.Children {
		if holdsVars || !statement.Is("variable_declaration") {
			s.bindStatement(statement)
		}
		if holdsVars && holdsStatements(statement) {
			walk(statement, func(inner *node) bool {
				if inner.Is("variable_declaration") {
					s.bindStatement(inner)
				}
				return holdsStatements(inner)
			})
		}
	}
}

func holdsStatements(n *node) bool {
	return n.Is("statement_block", "if_statement", "else_clause", "for_statement", "for_in_statement", "while_statement", "do_statement",
		"try_statement", "catch_clause", "finally_clause", "switch_statement", "switch_body", "switch_case", "switch_default", "labeled_statement")
}

func (s *scope) bindStatement(n *node) (declared []*symbol) {
	switch n.Kind {
	case "lexical_declaration", "variable_declaration":
		for _, declarator := range n.Children {
			declared = append(declared, s.declarePattern(declarator.Get("name"))...)
		}
	case "function_declaration", "generator_function_declaration", "function_signature", "class_declaration", "abstract_class_declaration",
		"interface_declaration", "type_alias_declaration", "enum_declaration", "internal_module":
		return s.declare(n)
	case "module":
		if !n.Get("name").Is("string") {
			return s.declare(n)
		}
		s.blocks = append(s.blocks, n)
	case "ambient_declaration", "expression_statement":
		if n.Has("global") {
			s.blocks = append(s.blocks, n)
		} else if n.At(0).Has("using") {
			return s.declarePattern(n.At(0).Get("left"))
		} else if n.At(0) != nil {
			return s.bindStatement(n.At(0))
		}
	case "import_alias":
		return []*symbol{s.locals.add(n.At(0).Text(), n)}
	case "import_statement":
		s.bindImport(n)
	case "export_statement":
		s.bindExport(n)
	}
	return declared
}

// lookup resolves a name from the scopes around a node. It gives nil if nothing declares the name, and
// unresolved if an import that cannot be followed does.
func (c *Checker) lookup(from *node, name string, wanted space) *symbol {
	for inner, n := from, from.Parent; n != nil; inner, n = n, n.Parent {
		if !opensScope(n) || !sees(inner, n) {
			continue
		}
		found := c.scopeOf(n).locals[name]
		if n.Parent != nil && n.Is("statement_block") && isNamespace(n.Parent) && found.in(wanted) == nil && found.find(isAlias) == nil {
			found = c.member(c.namespaceSymbol(n.Parent), name)
			if found == unresolved {
				continue
			}
		}
		if found = c.resolve(found, wanted); found != nil {
			return found
		}
	}
	if found := c.global(from, name); found.in(wanted) != nil {
		return found
	}
	return nil
}

// sees reports whether a child is in reach of the names that its parent declares.
func sees(child, parent *node) bool {
	switch parent.Kind {
	case "conditional_type":
		return child.Field == "right" || child.Field == "consequence"
	case "function_expression", "generator_function", "class":
		return true
	}
	return child.Field != "name" && child.Kind != "decorator"
}

// symbolOf gives the symbol that a declaration belongs to.
func (c *Checker) symbolOf(declaration *node) *symbol {
	name := nameOf(declaration)
	for name.Is("nested_identifier", "member_expression") {
		name = name.At(0)
	}
	for n := declaration; n != nil && name != nil; n = n.Parent {
		if opensScope(n) {
			if found := c.scopeOf(n).locals[unquoted(name)]; found != nil && slices.Contains(found.declarations, declaration) {
				return c.merged(found)
			}
		}
	}
	return c.combined(&symbol{name.Text(), []*node{declaration}})
}
