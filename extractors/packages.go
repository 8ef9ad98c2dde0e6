package extractors

import (
	"slices"
	"strings"
)

// Java and Kotlin write a package and a class as one dotted name. Only the case of each part tells them apart.

// importFromPackage imports a path such as a.b.Outer.Inner.member under a name, or under its own if that is "".
// The package is taken to end before the first name that is spelled like a class.
func importFromPackage(path, as string) []Import {
	parts := strings.Split(path, ".")
	first := slices.IndexFunc(parts, classLike)
	if first < 0 {
		first = len(parts) - 1
	}
	target := module(strings.Join(parts[:first], "."))
	for _, part := range parts[first:] {
		target = memberOf(target, part)
	}
	switch {
	case as == Everything: // a package's classes, or a class's members
		target = anyOf(module(path), target)
	case first < len(parts)-1: // the package may have a capital letter after all
		target = anyOf(target, inNamespace(path))
	}
	if as == "" {
		as = parts[len(parts)-1]
	}
	return []Import{{As: as, Target: target}}
}

// inPackage reads the class in a name such as com.shop.Cart. It returns nil if qualifier is not spelled like a package.
func inPackage(r *reader, qualifier string, label *node) *Expr {
	parts := strings.Split(qualifier, ".")
	_, local := r.lookup(parts[0])
	if local || r.language.selfNames[parts[0]] || len(parts) < 2 || !classLike(label.text()) ||
		slices.ContainsFunc(parts, func(part string) bool { return !isName(part) || part != strings.ToLower(part) }) {
		return nil
	}
	label.visited = true
	return r.use(memberOf(module(strings.Clone(qualifier)), bareName(label)), label)
}

func classLike(name string) bool { return capitalized(strings.TrimLeft(name, "$_")) }
