package typescript

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// This file follows imports and exports.

// unresolved is what an import stands for if it cannot be followed.
var unresolved = &symbol{}

const (
	defaultExport = "default"
	wholeExport   = "export =" // what the module is as a whole
)

type importKey struct {
	from *node
	path string
}

type exportKey struct {
	holder *symbol
	name   string
}

func (s *scope) bindImport(statement *node) {
	s.isModule = true
	walk(statement, func(n *node) bool {
		switch {
		case n.Is("import_specifier"):
			s.locals.add(n.At(-1).Text(), n)
		case n.Is("namespace_import", "import_require_clause"), n.Is("import_clause") && n.At(0).Is("identifier"):
			s.locals.add(n.At(0).Text(), n)
		}
		return true
	})
}

func (s *scope) bindExport(statement *node) {
	s.isModule = true
	if s.exports == nil {
		s.exports = symbolTable{}
	}
	if declaration := statement.Get("declaration"); declaration != nil {
		for _, declared := range s.bindStatement(declaration) {
			if statement.Has("default") {
				s.exports[defaultExport] = declared
			} else {
				s.exports[declared.name] = declared
			}
		}
		return
	}
	switch whole := statement.Find("namespace_export"); {
	case whole != nil:
		s.exports.add(whole.At(0).Text(), whole)
	case statement.Has("*"):
		s.wildcards = append(s.wildcards, statement.Get("source"))
	case statement.Has("default"):
		s.exports.add(defaultExport, statement)
		s.listsExports = true
	case statement.Has("="):
		s.exports.add(wholeExport, statement)
		s.listsExports = true
	case statement.Find("export_clause") != nil:
		for _, specifier := range statement.Find("export_clause").Children {
			s.exports.add(unquoted(specifier.At(-1)), specifier)
		}
		s.listsExports = true
	}
}

// isAlias reports whether a declaration only gives another name to a symbol.
func isAlias(n *node) bool {
	return n.Is("import_specifier", "import_clause", "namespace_import", "import_require_clause", "import_alias", "export_specifier", "namespace_export") ||
		n.Is("export_statement") && n.At(-1).Is("identifier")
}

// resolve follows a symbol to its declarations in a space. It gives nil if it has none there.
func (c *Checker) resolve(s *symbol, wanted space) *symbol {
	if s = c.follow(s, wanted); s != nil && s != unresolved {
		return c.merged(s)
	}
	return s
}

// follow is resolve without the declarations that other files add.
func (c *Checker) follow(s *symbol, wanted space) *symbol {
	if s == unresolved || s.in(wanted) != nil {
		return s
	}
	alias := s.find(isAlias)
	if alias == nil {
		return nil
	}
	if !c.enter() {
		return unresolved
	}
	defer c.leave()
	return c.follow(c.aliasTarget(alias), wanted)
}

func (c *Checker) aliasTarget(alias *node) *symbol {
	source := alias.Above("import_statement", "export_statement").Get("source")
	switch alias.Kind {
	case "import_clause":
		module := c.module(source)
		return cmp.Or(c.member(module, defaultExport), c.whole(module))
	case "namespace_import", "namespace_export":
		return c.whole(c.module(source))
	case "import_require_clause":
		return c.whole(c.module(alias.Get("source")))
	case "import_alias", "export_statement":
		return cmp.Or(c.entity(alias.At(-1), anySpace), unresolved)
	}
	name := unquoted(alias.Get("name"))
	if source != nil {
		return cmp.Or(c.member(c.module(source), name), unresolved)
	}
	if body := alias.Above("program", "statement_block"); body != nil && c.scopeOf(body).locals[name] != nil {
		return c.scopeOf(body).locals[name]
	}
	return cmp.Or(c.lookup(alias, name, anySpace), unresolved)
}

// entity resolves a name such as shop.Cart, whose qualifiers are namespaces. It may give nil.
func (c *Checker) entity(name *node, wanted space) *symbol {
	switch {
	case name == nil:
		return unresolved
	case name.Is("nested_type_identifier", "nested_identifier", "member_expression"):
		return c.resolve(c.member(c.entity(name.At(0), namespaceSpace), name.At(-1).Text()), wanted)
	case name.Is("call_expression"):
		return c.whole(c.module(name.Get("arguments").At(0)))
	case isImportType(name):
		return c.whole(c.moduleAt(name, strings.Trim(name.Text()[len("import"):], `()"'`)))
	}
	return c.lookup(name, name.Text(), wanted)
}

// module resolves the path in an import.
func (c *Checker) module(path *node) *symbol {
	if !path.Is("string") {
		return unresolved
	}
	return c.moduleAt(path, unquoted(path))
}

func (c *Checker) moduleAt(from *node, path string) *symbol {
	key := importKey{from.Tree.Root, path}
	if c.modules[key] == nil {
		c.modules[key] = c.findModule(key)
	}
	return c.modules[key]
}

func (c *Checker) findModule(key importKey) *symbol {
	root := c.rootOf(c.host.Import(key.from.Tree.File, key.path))
	if root != nil && c.scopeOf(root).isModule {
		if c.files[root] == nil {
			c.files[root] = &symbol{declarations: []*node{root}}
		}
		return c.files[root]
	}
	// A file that is no module may declare some in blocks.
	roots := []*node{root}
	if root == nil {
		roots = c.ambientRoots(key.from, key.path)
	}
	declared := &symbol{}
	for _, each := range roots {
		for _, block := range c.scopeOf(each).blocks {
			if title := unquoted(block.Get("name")); !c.scopeOf(each).isModule && (title == key.path || title == "node:"+key.path) {
				declared.declarations = append(declared.declarations, block)
			}
		}
	}
	return cmp.Or(c.combined(declared), unresolved)
}

// whole gives what a module stands for: itself, unless it has "export =".
func (c *Checker) whole(module *symbol) *symbol {
	for _, body := range bodiesOf(module) {
		if whole := c.scopeOf(body).exports[wholeExport]; whole != nil {
			return cmp.Or(c.follow(whole, anySpace), unresolved)
		}
	}
	return module
}

// bodyOf gives the node that holds the members of a module, a namespace or an enum, or nil.
func bodyOf(declaration *node) *node {
	switch {
	case declaration.Is("program"):
		return declaration
	case declaration.Is("ambient_declaration"):
		return declaration.At(0)
	case declaration.Get("name").Is("nested_identifier"): // The body of namespace A.B is not A's.
		return nil
	case isNamespace(declaration) || declaration.Is("enum_declaration"):
		return declaration.Get("body")
	}
	return nil
}

func bodiesOf(holder *symbol) (bodies []*node) {
	for _, declaration := range holder.declarations {
		if body := bodyOf(declaration); body != nil {
			bodies = append(bodies, body)
		}
	}
	return bodies
}

// member finds what a module, a namespace or an enum offers under a name, or nil. It does not follow an alias.
func (c *Checker) member(holder *symbol, name string) *symbol {
	if holder == nil || holder == unresolved {
		return holder
	}
	key := exportKey{holder, name}
	if found, seen := c.exported[key]; seen {
		return found
	}
	c.exported[key] = nil // modules may export each other
	c.exported[key] = c.findMember(holder, name)
	return c.exported[key]
}

func (c *Checker) findMember(holder *symbol, name string) *symbol {
	if found := c.ownMember(holder, name); found != nil {
		return found
	}
	if whole := c.whole(holder); whole != holder && name != defaultExport {
		return c.member(c.resolve(whole, anySpace), name)
	}
	if name == defaultExport {
		return nil
	}
	var missing *symbol
	for _, module := range c.withWildcards(holder)[1:] {
		if module == unresolved { // It may have the name.
			missing = unresolved
		} else if found := c.ownMember(module, name); found != nil {
			return found
		}
	}
	return missing
}

func (c *Checker) ownMember(holder *symbol, name string) *symbol {
	var parts []*symbol
	for _, body := range bodiesOf(holder) {
		parts = append(parts, c.ownExport(body, name))
	}
	return c.combined(parts...)
}

func (c *Checker) ownExport(body *node, name string) *symbol {
	s := c.scopeOf(body)
	if found := s.exports[name]; found != nil {
		return found
	}
	// All that a declaration file or a "declare" block declares is exported, unless it lists its exports.
	isAmbient := body.Is("enum_body") || body.Above("ambient_declaration") != nil || body.Parent != nil && !s.isModule
	if local := s.locals[name]; local.in(anySpace) != nil && !s.listsExports &&
		(isAmbient || local.declarations[0].Above("ambient_declaration") != nil) {
		return local
	}
	return nil
}

// withWildcards lists a module, and then those that it passes on with export * from "path".
func (c *Checker) withWildcards(module *symbol) []*symbol {
	modules := []*symbol{module}
	for i := 0; i < len(modules); i++ {
		for _, body := range bodiesOf(modules[i]) {
			for _, path := range c.scopeOf(body).wildcards {
				if next := c.whole(c.module(path)); !slices.Contains(modules, next) {
					modules = append(modules, next)
				}
			}
		}
	}
	return modules
}

// exportedNames lists the names that a module or a namespace may offer.
func (c *Checker) exportedNames(holder *symbol) (names []string) {
	for _, module := range c.withWildcards(holder) {
		for _, body := range bodiesOf(module) {
			names = slices.AppendSeq(names, maps.Keys(c.scopeOf(body).locals))
			names = slices.AppendSeq(names, maps.Keys(c.scopeOf(body).exports))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
