package extractors

import (
	"path"
	"slices"
	"strings"
)

// rustConfigured marks the imports that read gives as inactive, if a #[cfg] leaves their item out.
func rustConfigured(read func(*node) []Import) func(*node) []Import {
	return func(n *node) []Import {
		imports, inactive := read(n), rustInactive(n)
		for i := range imports {
			imports[i].Inactive = inactive
		}
		return imports
	}
}

// rustUse flattens a use tree whose paths continue from base.
func rustUse(n *node, base *Expr) (imports []Import) {
	if n == nil {
		return nil
	}
	switch n.kind {
	case "use_list", "scoped_use_list":
		for _, item := range n.all("list.*|*") {
			imports = append(imports, rustUse(item, rustPath(n.one("path"), base))...)
		}
		return imports
	case "use_wildcard":
		return []Import{{As: Everything, Target: rustPath(n.one("0"), base)}}
	case "use_as_clause":
		return []Import{{As: n.one("alias").text(), Target: rustPath(n.one("path"), base)}}
	}
	target := rustPath(n, base)
	name := target.LastName()
	if name != "" && target.X.LastName() == name {
		// In "use parse::parse", the module cannot be looked up by the name that is being bound.
		target = anyOf(target, memberOf(module("self/"+name), name))
	}
	return []Import{{As: name, Target: target}}
}

// rustPath reads a path such as super::a::B, which continues from base if that is not nil.
func rustPath(n *node, base *Expr) *Expr {
	for part := range strings.SplitSeq(dottedText(n), ".") {
		if base == nil && (part == "self" || part == "super") {
			base = module("self")
			for _, name := range rustInlineModules(n) {
				base = memberOf(base, name)
			}
		}
		switch {
		case part == "" || part == "self":
		case part == "super" && base.Op == Module:
			base = module(base.Name + "/super")
		case part == "super":
			base = base.X
		case base != nil:
			base = memberOf(base, part)
		case part == "crate":
			base = module(part)
		default:
			base = &Expr{Op: Name, Name: part}
		}
	}
	return base
}

// rustInlineModules names the "mod name { }" blocks around n, the outermost first.
func rustInlineModules(n *node) (names []string) {
	for n = n.parent; n != nil; n = n.parent {
		if n.kind == "mod_item" {
			names = append(names, n.one("name").text())
		}
	}
	slices.Reverse(names)
	return names
}

// rustFileModule reads "mod name;". Attributes above it may name its file, one for each configuration.
func rustFileModule(n *node) []Import {
	name := n.one("name").text()
	choices := []*Expr{module("self/" + path.Join(append(rustInlineModules(n), name)...))}
	for _, attribute := range rustAttributes(n) {
		if _, file, ok := strings.Cut(attribute, `path="`); ok {
			file, _, _ = strings.Cut(file, `"`)
			choices = append(choices, module("./"+file))
		}
	}
	return []Import{{As: name, Target: anyOf(choices...)}}
}

// rustExternCrate reads "extern crate name as alias".
func rustExternCrate(n *node) []Import {
	if n.one("alias") == nil {
		return nil
	}
	return []Import{{As: n.one("alias").text(), Target: rustPath(n.one("name"), nil)}}
}
