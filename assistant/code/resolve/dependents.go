package resolve

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// ImportSite is the place of an import.
type ImportSite struct {
	Source *index.Source
	At     extractors.Span
}

// ImportsOf finds the imports, in other files, that lead to a file or to anything in a folder.
// complete is false if there were too many candidates to parse.
func (r *Resolver) ImportsOf(name string, isFolder bool) (sites []ImportSite, complete bool) {
	r.files.CatchUp()
	within := func(other string) bool { return other == name || strings.HasPrefix(other, name+"/") }
	candidates := slices.DeleteFunc(r.possibleImporters(name, isFolder), func(f *index.File) bool { return f.Language == nil || within(f.Path) })
	sources := r.files.Sources(candidates)
	for _, source := range sources {
		sites = append(sites, r.importsLeadingTo(source, within)...)
	}
	return sites, len(sources) == len(candidates)
}

// possibleImporters lists the files that have the words by which an import would name a path.
func (r *Resolver) possibleImporters(name string, isFolder bool) []*index.File {
	mentioning := func(base string) []*index.File {
		words := strings.FieldsFunc(base, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) })
		files := index.Mentioning(r.files.Files(), slices.DeleteFunc(words, func(word string) bool { return len(word) < 2 })...)
		return r.files.Where(files, func(file *index.File, text string) bool {
			return file.Language != nil && (base == "" || !quotesImports(file.Language) || hasInPath(text, base))
		})
	}
	base := path.Base(name)
	if isFolder {
		return mentioning(base)
	}
	stem, _, _ := strings.Cut(base, ".")
	if !slices.Contains([]string{"index", "__init__", "mod", "init"}, stem) {
		return mentioning(stem)
	}
	// Such a file is imported by its folder's name, or from beside it as ".".
	files := slices.Concat(mentioning(path.Base(path.Dir(name))), r.files.Folder(path.Dir(name)))
	slices.SortFunc(files, func(a, b *index.File) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(files, func(a, b *index.File) bool { return a.Path == b.Path })
}

func quotesImports(language *extractors.Language) bool {
	return language.Modules == extractors.GoModules || language.Modules == extractors.NodeModules || language.Modules == extractors.Includes
}

// hasInPath reports whether text has an element where a quoted path could have it. An alias may put a sign before the path.
func hasInPath(text, element string) bool {
	const delimiters = "/\\\"'`"
	for {
		before, after, found := strings.Cut(text, element)
		if !found || after == "" {
			return false
		}
		word := before[strings.LastIndexAny(before, " \t\n")+1:]
		starts := word != "" && strings.Contains(delimiters+"<@#~$", word[len(word)-1:]) && !strings.Contains(word, "://")
		if starts && strings.Contains(delimiters+">.?", after[:1]) {
			return true
		}
		text = after
	}
}

// importsLeadingTo returns the imports of source that pass through a wanted path, one for each line.
func (r *Resolver) importsLeadingTo(source *index.Source, wanted func(path string) bool) (sites []ImportSite) {
	r.origin = source
	top := r.scopeOf(Declaration{Source: source})
	add := func(at extractors.Span, target *extractors.Expr) {
		at = quotedModule(source, at, target)
		if len(sites) > 0 && source.Line(sites[len(sites)-1].At.Start) == source.Line(at.Start) {
			return
		}
		for part := target; part != nil; part = part.X {
			// Where a module is a namespace, an import names a declaration whose file is named after it.
			byDeclaration := part == target && source.Language.Modules == extractors.Namespaces
			if slices.ContainsFunc(r.eval(part, top), func(v value) bool { return wanted(r.pathOf(v, byDeclaration)) }) {
				sites = append(sites, ImportSite{source, at})
				return
			}
		}
	}
	for _, item := range source.Imports {
		add(item.Span, item.Target)
		if source.Language.Modules == extractors.PythonPackages { // "import a.b" binds only a, but needs b too.
			for _, word := range strings.FieldsFunc(source.TextOf(item.Span), func(c rune) bool { return c == ',' || unicode.IsSpace(c) }) {
				if strings.HasPrefix(word, item.As+".") {
					add(item.Span, &extractors.Expr{Op: extractors.Module, Name: word})
				}
			}
		}
	}
	for _, symbol := range source.Symbols {
		if symbol.Required() {
			add(symbol.Span, symbol.Type)
		}
	}
	return sites
}

// quotedModule narrows an import to the string that names its module, if it has one. An import may span many lines.
func quotedModule(source *index.Source, whole extractors.Span, target *extractors.Expr) extractors.Span {
	for part := target; part != nil; part = part.X {
		if part.Op != extractors.Module {
			continue
		}
		for _, quote := range []string{`"`, `'`} {
			if i := strings.Index(source.TextOf(whole), quote+part.Name+quote); i >= 0 {
				start := whole.Start + i + len(quote)
				return extractors.Span{Start: start, End: start + len(part.Name)}
			}
		}
	}
	return whole
}

// pathOf returns the workspace's path of a module, or with declarations that of a declaration too. It may return "".
func (r *Resolver) pathOf(v value, declarations bool) string {
	if v.category == imported {
		name, _ := r.workspacePath(cmp.Or(v.module.file, v.module.folder))
		return name
	}
	if declarations && v.Source != nil {
		return v.Source.Path
	}
	return ""
}
