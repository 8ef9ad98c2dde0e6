package resolve

import (
	"path"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// This file follows what declaration files declare for others: blocks such as declare module "fs"
// and declare global, and with them the types of Node itself.

const nodeScheme = "node:"

// blockKey identifies a name in a block that declares a module.
type blockKey struct {
	block *extractors.Symbol
	name  string
}

// member finds an export of the module's file, or else of the block in it that declares the module.
func (n *nodeModules) member(m *module, name string) []value {
	source := n.source(m.file)
	if source == nil {
		return nil
	}
	for _, title := range []string{m.namespace, nodeScheme + m.namespace} {
		for _, block := range source.Named(title) {
			if m.namespace == "" || !isModuleBlock(source, block) {
				continue
			}
			// The memo ends the cycle of blocks that export each other.
			found := memoize(n.resolver, n.inBlocks, blockKey{block, name}, func() []value {
				return n.inModuleBlock(value{Declaration: Declaration{source, block}}, name)
			})
			if len(found) > 0 {
				return found
			}
		}
	}
	return n.baseModules.member(m, name)
}

func isModuleBlock(source *index.Source, symbol *extractors.Symbol) bool {
	return symbol.Kind == extractors.Namespace && symbol.Parent == nil && strings.HasPrefix(source.TextOf(symbol.Span), "declare module")
}

// inModuleBlock finds a declaration of the block, or else a member of the value that it exports as itself.
func (n *nodeModules) inModuleBlock(block value, name string) []value {
	r := n.resolver
	var itself []value
	if i := slices.IndexFunc(block.Members, func(s *extractors.Symbol) bool { return s.Name == extractors.Default }); i >= 0 {
		itself = r.eval(block.Members[i].Type, r.scopeOf(block.Declaration))
	}
	if name == extractors.Default {
		return append(slices.Clip(itself), block) // a default import may also stand for the module as a whole
	}
	if found := r.members(block, name); len(found) > 0 {
		return found
	}
	return r.membersAlong(itself, []string{name})
}

// nodeBuiltin finds one of Node's own modules in @types/node, or returns nil.
func (n *nodeModules) nodeBuiltin(from, target string) *module {
	name := strings.TrimPrefix(target, nodeScheme)
	for _, dir := range n.installedPackages(from, "@types/node") {
		if file := n.firstFile(path.Join(dir, name), ".d.ts"); file != "" {
			return &module{file: file, namespace: name}
		}
	}
	return nil
}

// languageGlobals are the names that every JavaScript has, which @types/node only adds to.
var languageGlobals = strings.Fields(`Array ArrayBuffer BigInt Boolean DataView Date Error Function Infinity Intl JSON Map Math NaN Number
	Object Promise Proxy Reflect RegExp Set String Symbol TypeError Uint8Array WeakMap WeakSet console exports global globalThis module require undefined
	AsyncIterable AsyncIterator Iterable Iterator ReadonlyArray Record`)

// nodeGlobal finds a global such as process or Buffer in @types/node.
func (n *nodeModules) nodeGlobal(source *index.Source, name string) []value {
	if slices.Contains(languageGlobals, name) {
		return nil
	}
	return n.inNodeGlobals(source, name, func(other *index.Source) []value { return n.globalsIn(other, name) })
}

// merged finds a member of a global type or namespace in the other files of @types/node.
func (n *nodeModules) merged(t value, name string) []value {
	if !isGlobal(t.Source, t.Symbol) || !n.files.InLibrary(t.Source.Path) {
		return nil
	}
	return n.inNodeGlobals(t.Source, name, func(other *index.Source) (found []value) {
		for _, symbol := range other.Named(name) {
			if symbol.Parent != nil && symbol.Parent.FullName() == t.FullName() && isGlobal(other, symbol) {
				found = append(found, value{Declaration: Declaration{other, symbol}, isType: symbol.Kind == extractors.Type})
			}
		}
		return found
	}, t.Name)
}

// inNodeGlobals joins what find gives in each file of @types/node that may declare a global of this
// name, since the declarations of one name merge. The files must also hold the other words.
func (n *nodeModules) inNodeGlobals(from *index.Source, name string, find func(*index.Source) []value, words ...string) (found []value) {
	const maxFiles = 4
	var files []*index.File
	for _, dir := range n.installedPackages(n.absPath(from.Path), "@types/node") {
		top, _ := n.workspacePath(dir)
		files = slices.Concat(n.files.Folder(top+"/web-globals"), n.files.Folder(top))
	}
	ranked, likely := index.Declaring(index.Mentioning(files, words...), from.Language, name)
	ranked = slices.DeleteFunc(ranked[:likely], func(f *index.File) bool { return !declaresGlobals(n.read(n.absPath(f.Path))) })
	for other := range n.resolver.sources(ranked[:min(len(ranked), maxFiles)]) {
		found = append(found, find(other)...)
	}
	return found
}

// declaresGlobals is a quick test that spares parsing the files that only declare a module.
func declaresGlobals(text string) bool {
	return strings.Contains(text, " global {") || !strings.Contains(text, "declare module ")
}

// globalsIn finds a name that a declaration file declares for all files.
func (n *nodeModules) globalsIn(source *index.Source, name string) (found []value) {
	for _, symbol := range source.Named(name) {
		if (symbol.TopLevel() || symbol.Parent != nil && symbol.Parent.Open) && isGlobal(source, symbol) {
			found = append(found, n.resolver.valueOf(value{}, Declaration{source, symbol})...)
		}
	}
	return found
}

// isGlobal reports whether a symbol is in a global block, or else in no module: neither a block nor a file with exports.
func isGlobal(source *index.Source, symbol *extractors.Symbol) bool {
	for ; symbol != nil; symbol = symbol.Parent {
		if symbol.Kind == extractors.Namespace && symbol.Name == "" {
			return true
		} else if isModuleBlock(source, symbol) {
			return false
		}
	}
	return !source.MarksExports()
}
