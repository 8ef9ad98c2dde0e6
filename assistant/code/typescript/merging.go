package typescript

import (
	"cmp"
	"slices"
)

// This file joins the declarations of one name that stand in several places: globals, the parts
// of a namespace, and what a block such as declare module "./shop" adds to a module.

// combined gives the one symbol that has all the declarations of the parts, or nil if they have none.
func (b *binder) combined(parts ...*symbol) *symbol {
	all := &symbol{}
	for _, part := range parts {
		if part == nil {
			continue
		}
		all.name = part.name
		for _, declaration := range part.declarations {
			if !slices.Contains(all.declarations, declaration) {
				all.declarations = append(all.declarations, declaration)
			}
		}
	}
	if len(all.declarations) == 0 {
		return nil
	}
	first := all.declarations[0]
	for _, earlier := range b.combinations[first] {
		if slices.Equal(earlier.declarations, all.declarations) {
			return earlier
		}
	}
	b.combinations[first] = append(b.combinations[first], all)
	return all
}

// merged gives a symbol with all its declarations, wherever they stand.
func (c *Checker) merged(s *symbol) *symbol {
	if c.merges[s] == nil {
		c.merges[s] = c.combined(s) // in case the search comes back here
		whole := cmp.Or(c.findMerged(s), c.merges[s])
		c.merges[s], c.merges[whole] = whole, whole
	}
	return c.merges[s]
}

func (c *Checker) findMerged(s *symbol) *symbol {
	first := s.in(anySpace)
	body := first.Above("program", "statement_block", "enum_body", "type_parameters", "formal_parameters", "arrow_function")
	switch {
	case body == nil || c.scopeOf(body).locals[s.name].find(func(d *node) bool { return d == first }) == nil:
		return nil
	case body.Parent.Is("ambient_declaration"), body.Parent == nil && !c.scopeOf(body).isModule:
		if global := c.global(first, s.name); global != nil && slices.Contains(global.declarations, first) {
			return global
		}
		return nil
	case isNamespace(body.Parent):
		whole := c.follow(c.member(c.namespaceSymbol(body.Parent), s.name), anySpace)
		if whole == nil || whole == unresolved || !body.Parent.Get("name").Is("string") && !slices.Contains(whole.declarations, first) {
			return nil
		} else if !slices.Contains(whole.declarations, first) {
			return c.merged(whole)
		}
		s = whole
	case body.Parent != nil:
		return nil
	}
	if s.find(func(d *node) bool {
		return d.Is("interface_declaration", "enum_declaration") || isClass(d) || isNamespace(d)
	}) == nil {
		return c.combined(s)
	}
	return c.combined(append([]*symbol{s}, c.augmentations(s)...)...)
}

// augmentations finds what blocks add to an export of a module.
func (c *Checker) augmentations(s *symbol) (added []*symbol) {
	first := s.declarations[0]
	for _, root := range c.ambientRoots(first, s.name) {
		for _, block := range c.scopeOf(root).blocks {
			if bodyOf(block) == nil || !isNamespace(block) {
				continue
			}
			if own := c.scopeOf(bodyOf(block)).locals[s.name]; own.in(anySpace) != nil {
				if target := c.follow(c.member(c.module(block.Get("name")), s.name), anySpace); target != nil && slices.Contains(target.declarations, first) {
					added = append(added, own)
				}
			}
		}
	}
	return added
}

// namespaceSymbol gives the namespace or the module that a block is a part of.
func (c *Checker) namespaceSymbol(block *node) *symbol {
	if name := block.Get("name"); name.Is("string") {
		return c.module(name)
	}
	return c.symbolOf(block)
}

// ambientRoots lists the files whose blocks or globals may declare a name.
func (c *Checker) ambientRoots(from *node, name string) []*node {
	if from.Tree == builtins() {
		return nil
	}
	var roots []*node
	for _, file := range c.host.Ambient(from.Tree.File, name) {
		if root := c.rootOf(file); root != nil {
			roots = append(roots, root)
		}
	}
	if !slices.Contains(roots, from.Tree.Root) {
		roots = append(roots, from.Tree.Root)
	}
	return roots
}

// global finds a name that every file sees, or nil.
func (c *Checker) global(from *node, name string) *symbol {
	if found, seen := c.globals[name]; seen {
		return found
	}
	parts := []*symbol{c.scopeOf(builtins().Root).locals[name]}
	for _, file := range c.host.Ambient(from.Tree.File, name) {
		if root := c.rootOf(file); root != nil {
			parts = append(parts, c.globalsIn(root, name)...)
		}
	}
	found := c.combined(parts...)
	c.globals[name], c.merges[found] = found, found
	return found
}

func (c *Checker) globalsIn(body *node, name string) (found []*symbol) {
	s := c.scopeOf(body)
	if body.Parent == nil && !s.isModule || body.Parent.Is("ambient_declaration") {
		found = append(found, s.locals[name])
	}
	for _, block := range s.blocks {
		if inner := bodyOf(block); inner != nil {
			found = append(found, c.globalsIn(inner, name)...)
		}
	}
	return found
}

// builtin finds a declaration of the standard library, with what the program adds to it.
func (c *Checker) builtin(name string) *symbol { return c.global(builtins().Root, name) }
