package resolve

import (
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/typescript"
	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// builtinsPath names TypeScript's standard library in messages.
const builtinsPath = workspace.LibraryPrefix + "typescript/lib.d.ts"

// program shows the workspace to the TypeScript checker.
type program struct {
	*typescript.Checker
	resolver *Resolver
	sources  map[*extractors.File]*index.Source
	ambient  []*index.File // the files that may declare something for others

	importsScripts bool // some type comes from a file that only the evaluator reads, as JavaScript is
}

func (r *Resolver) program() *program {
	if r.typescript == nil {
		p := &program{resolver: r, sources: map[*extractors.File]*index.Source{}}
		p.offer(&index.Source{Path: builtinsPath, File: typescript.Builtins()})
		p.Checker = typescript.New(p)
		for _, file := range r.files.Files() {
			if file.Language != nil && file.Language.Traits.ComputedTypes && (isDeclarationFile(file.Path) || len(index.Mentioning([]*index.File{file}, "declare")) > 0) {
				p.ambient = append(p.ambient, file)
			}
		}
		r.typescript = p
	}
	return r.typescript
}

func (p *program) explain(source *index.Source, at extractors.Span) typescript.Explanation {
	return p.Explain(p.offer(source), at)
}

// offer gives the checker a source, or nil if it is not TypeScript.
func (p *program) offer(source *index.Source) *extractors.File {
	if source == nil || !source.Language.Traits.ComputedTypes {
		return nil
	}
	p.sources[source.File] = source
	return source.File
}

// Import implements typescript.Host.
func (p *program) Import(from *extractors.File, path string) *extractors.File {
	if importer := p.sources[from]; importer != nil {
		if found := p.resolver.module(importer, path)[0]; found.category == imported {
			source := p.resolver.source(found.module.file)
			p.importsScripts = p.importsScripts || source != nil && p.offer(source) == nil
			return p.offer(source)
		}
	}
	return nil
}

// Ambient implements typescript.Host.
func (p *program) Ambient(from *extractors.File, name string) (files []*extractors.File) {
	r := p.resolver
	var sources []*index.Source
	for _, file := range index.Mentioning(p.ambient, lastWord(name)) {
		if source := r.files.Source(file.Path); source != nil && !isBuildOutput(file.Path) {
			sources = append(sources, source)
		}
	}
	if importer := p.sources[from]; from != typescript.Builtins() {
		r.steps = 0
		for _, v := range r.systems[extractors.NodeModules].(*nodeModules).nodeGlobal(importer, name) {
			sources = append(sources, v.Source)
		}
	}
	for _, source := range sources {
		isAmbient := func(symbol *extractors.Symbol) bool {
			return isGlobal(source, symbol) || isModuleBlock(source, symbol) || symbol.Parent != nil && isModuleBlock(source, symbol.Parent)
		}
		if source != nil && slices.ContainsFunc(source.Named(name), isAmbient) && p.offer(source) != nil && !slices.Contains(files, source.File) {
			files = append(files, source.File)
		}
	}
	return files
}

func isDeclarationFile(name string) bool { return strings.HasSuffix(name, ".d.ts") }

// isBuildOutput reports whether a file is likely to repeat, in compiled form, what a source file declares.
func isBuildOutput(name string) bool {
	return isDeclarationFile(name) && (strings.Contains("/"+name, "/dist/") || strings.Contains("/"+name, "/build/"))
}

// lastWord gives a word that the index knows, of a name or an import path.
func lastWord(path string) string { return path[strings.LastIndexAny(path, "/-.:@")+1:] }
