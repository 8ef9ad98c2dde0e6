package typescript

import (
	"slices"
	"strings"
	"unicode"
)

// This file stands in for the types of the platform that no file declares, such as HTMLElement.
// Their members are not the program's, except those that it adds with declare global.

func (c *Checker) foreign(name string, arguments []*Type) *Type {
	return c.intern(Type{kind: foreignKind, text: name, parts: arguments})
}

var platformObjects = strings.Fields("console crypto document history localStorage location navigator performance sessionStorage window")

// undeclaredValue is the type of a global that no file declares. If it is no class or object of the
// platform, it may be a test framework's function, which passes any type on.
func (c *Checker) undeclaredValue(name string) *Type {
	if strings.IndexFunc(name, unicode.IsUpper) == 0 || slices.Contains(platformObjects, name) {
		return c.foreign(name, nil)
	}
	return opaqueType
}

// isVague reports whether a foreign type may hide one of the program's: it has type arguments, or not even a name.
func (t *Type) isVague() bool { return t.kind == foreignKind && (t.text == "" || len(t.parts) > 0) }

// unlistedMember is the type of a member that a type may have, though no declaration of it can be read.
func (c *Checker) unlistedMember(holder *Type) *Type {
	if c.shapeOf(holder).rest == foreignMembers && len(holder.parts) == 0 {
		return c.foreign("", nil)
	}
	return opaqueType
}

// isListedInFull reports whether builtins.d.ts has all the members of one of its interfaces.
func isListedInFull(s *symbol) bool {
	return s.name == "Error" || s.name == "ThisType" || strings.Contains(s.name, "Itera") || strings.HasSuffix(s.name, "Like") || strings.HasSuffix(s.name, "Result")
}

// isGlobalAddition reports whether an interface may only add to one that no file declares, as Window does.
func isGlobalAddition(s *symbol) bool {
	first := s.declarations[0]
	return first.Is("interface_declaration") && first.Parent.Is("statement_block") && first.Parent.Parent.Has("global")
}

// addedToGlobal finds the one member of a name that the program adds to a foreign type, or nil. The bases of
// foreign types are not known, but code that reads the name from one of them can mean no other.
func (c *Checker) addedToGlobal(holder *Type, name string) *property {
	if holder.kind == instanceKind && holder.symbol.declarations[0].Tree == builtins() {
		return nil
	}
	found, seen := c.additions[name]
	if !seen {
		c.additions[name] = nil
		found = c.findAdditions(name)
		c.additions[name] = found
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

func (c *Checker) findAdditions(name string) (found []*property) {
	for _, file := range c.host.Ambient(Builtins(), name) {
		walk(c.rootOf(file), func(n *node) bool {
			if n.Is("interface_declaration") && isGlobalAddition(c.symbolOf(n)) {
				if p := c.shapeOf(c.declaredType(c.symbolOf(n), nil)).byName[name]; p != nil && len(p.declarations) > 0 && p.declarations[0].Parent.Parent == n {
					found = append(found, p)
				}
			}
			return n.Is("ambient_declaration", "statement_block")
		})
	}
	return found
}
