package resolve

import (
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// extensions finds members that are declared outside their type: in methods with a
// receiver, extension blocks, reopened classes and namespaces.
func (r *Resolver) extensions(t value, name string) []value {
	if t.Name == "" {
		return nil
	}
	in := func(source *index.Source) (found []value) {
		for _, symbol := range source.Named(name) {
			if symbol.Holder() == t.Name && symbol.Parent != t.Symbol && r.extends(Declaration{source, symbol}, t) {
				found = append(found, r.valueOf(t, Declaration{source, symbol})...)
			}
		}
		return found
	}
	if found := in(t.Source); len(found) > 0 {
		return found
	}
	reach := t.traits().ExtensionReach
	if r.origin != nil && r.origin.Language.Related(t.Source.Language) { // Kotlin extends the classes of Java
		reach = max(reach, r.origin.Language.Traits.ExtensionReach)
	}
	if reach == extractors.OwnFile {
		return nil
	}
	files := r.filesInReach(reach, t.Source)
	if reach == extractors.Workspace && r.files.InLibrary(t.Source.Path) {
		files = slices.Concat(r.libraryFiles(t.Source), files)
	}
	return r.findInFiles(r.declarers(index.Mentioning(files, t.Name), t.Source, name), in)
}

// libraryExtensions finds the members that the workspace adds to a type from the language or a library.
func (r *Resolver) libraryExtensions(t value, name string, from *index.Source) []value {
	pattern := from.Language.Traits.LibraryExtension
	if t.typeName == "" || pattern == "" {
		return nil
	}
	// Reading a file is much cheaper than parsing it, and most library types have no extension.
	files := r.declarers(index.Mentioning(r.filesInReach(extractors.Workspace, from), t.typeName), from, name)
	files = slices.DeleteFunc(files[:min(len(files), maxCandidates)], func(f *index.File) bool {
		return !strings.Contains(r.read(r.absPath(f.Path)), strings.Replace(pattern, "*", t.typeName, 1))
	})
	return r.findInFiles(files, func(source *index.Source) (found []value) {
		for _, symbol := range source.Named(name) {
			if symbol.Owner == t.typeName && !slices.ContainsFunc(r.owners(Declaration{source, symbol}), func(owner value) bool { return owner.Symbol != nil }) {
				found = append(found, r.valueOf(value{}, Declaration{source, symbol})...)
			}
		}
		return found
	})
}

// extends reports whether member belongs to t, and not to another type of the same name.
func (r *Resolver) extends(member Declaration, t value) bool {
	if member.Owner == "" {
		return (member.Source == t.Source || !t.traits().NoReopening) && member.Parent.Kind == t.Kind && member.Parent.FullName() == t.FullName() &&
			member.Source.NamespaceOf(member.Parent) == t.Source.NamespaceOf(t.Symbol)
	}
	if member.Source == t.Source || t.traits().ExtensionReach == extractors.OwnFolder {
		return member.Source.Namespace == t.Source.Namespace
	}
	return slices.ContainsFunc(r.owners(member), func(owner value) bool {
		// One class of a package may be declared once for each platform.
		return owner.Symbol == t.Symbol || owner.Symbol != nil && t.Source.Namespace != "" &&
			owner.Source.Namespace == t.Source.Namespace && owner.FullName() == t.FullName()
	})
}

// extensionBaseMembers finds a member of a base that an extension in the type's own file adds.
func (r *Resolver) extensionBaseMembers(t value, name string) (found []value) {
	for _, block := range t.Source.Named(t.Name) {
		if block.Kind == extractors.Extension {
			bases := r.bases(value{Declaration: Declaration{t.Source, block}})
			found = append(found, flatMap(bases, func(base value) []value { return r.ownMembers(base, name) })...)
		}
	}
	return found
}
