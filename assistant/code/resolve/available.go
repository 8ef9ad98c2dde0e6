package resolve

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// This file answers the question that comes before code is written: what is there to use?

// Import is what one import brings into a file's scope.
type Import struct {
	Name         string        // or extractors.Everything
	Declarations []Declaration // what the name stands for, unless it is a module
	Files        []*index.File // the files of the module that it stands for
}

// Imports resolves the imports of source, and makes source the file that later questions are about.
func (r *Resolver) Imports(source *index.Source) (imports []Import) {
	r.origin = source
	top := r.scopeOf(Declaration{Source: source})
	add := func(name string, target *extractors.Expr) {
		values := r.eval(target, top)
		imports = append(imports, Import{name, declarationsOf(values), r.filesOfModules(values)})
	}
	for _, item := range source.Imports {
		if item.Only != extractors.Outwards {
			add(item.As, item.Target)
		}
	}
	for _, symbol := range source.Symbols {
		if symbol.Required() {
			add(symbol.Name, symbol.Type)
		}
	}
	return imports
}

func (r *Resolver) filesOfModules(values []value) (files []*index.File) {
	for _, v := range values {
		if v.category == imported {
			files = append(files, r.moduleFiles(v.module)...)
		}
	}
	return files
}

// moduleFiles lists the files that declare a module's members.
func (r *Resolver) moduleFiles(m *module) []*index.File {
	if m.file != "" {
		if source := r.source(m.file); source != nil {
			return []*index.File{{Path: source.Path, Language: source.Language}}
		}
		return nil
	}
	if m.namespace != "" {
		folder := "/" + strings.ReplaceAll(m.namespace, ".", "/")
		return slices.DeleteFunc(index.Mentioning(r.files.Files(), strings.Split(m.namespace, ".")...), func(f *index.File) bool {
			return !strings.HasSuffix("/"+path.Dir(f.Path), folder)
		})
	}
	dir, inside := r.workspacePath(m.folder)
	if !inside {
		return nil
	}
	if files := r.files.AsSwept(dir); files != nil {
		return files
	}
	return r.files.Folder(dir)
}

// Usable reports whether from may use the declarations of a file, as far as the file's name shows.
func (r *Resolver) Usable(file *index.File, from *index.Source) bool {
	modules, constrained := r.modulesOf(from.Language).(*goModules)
	return from.Language.Related(file.Language) && (!constrained || modules.constraints.allow(from, file.Path, ""))
}

// InBuild reports whether source is built together with the file that the question is about.
func (r *Resolver) InBuild(source *index.Source) bool {
	return r.modulesOf(source.Language).inBuild(source)
}

// SharesScope reports whether from sees the top-level names of source with no import.
func (r *Resolver) SharesScope(source, from *index.Source) bool {
	switch from.Language.Modules {
	case extractors.GoModules:
		return path.Dir(source.Path) == path.Dir(from.Path) && source.Namespace == from.Namespace
	case extractors.Namespaces:
		return source.Namespace == from.Namespace
	}
	return source == from || from.Language.Traits.GlobalNames
}

// Private reports whether a declaration is hidden from code outside its file's scope, or is meant to be.
func Private(file *extractors.File, symbol *extractors.Symbol) bool {
	initial, _ := utf8.DecodeRuneInString(symbol.Name)
	if file.Language.Modules == extractors.GoModules {
		return !unicode.IsUpper(initial)
	}
	return initial == '_' || initial == '#' || file.FileLocal(symbol) || slices.Contains(file.Modifiers(symbol), "private")
}

// UsesElsewhere is Uses for code in a file other than the one that the question is about.
func (r *Resolver) UsesElsewhere(source *index.Source, span extractors.Span) []Reference {
	defer func(origin *index.Source) { r.origin = origin }(r.origin)
	return r.Uses(source, span)
}

// Results returns the types of the values that a declaration gives: a variable's type, or a
// function's result. A list or a tuple stands for the types inside it.
func (r *Resolver) Results(declaration Declaration) []Declaration {
	v := value{Declaration: declaration}
	if v.is(extractors.Function) {
		return typesIn(r.result(v), maxNesting)
	}
	return typesIn(r.typeOf(v), maxNesting)
}

// Parameters returns the types that a function takes.
func (r *Resolver) Parameters(function Declaration) []Declaration {
	return typesIn(slices.Concat(r.evalEach(function.Params, r.scopeOf(function), r.instances)...), maxNesting)
}

// Bases returns the types whose members a type also has: its bases, and the type that it stands for.
func (r *Resolver) Bases(t Declaration) []Declaration {
	v := value{Declaration: t}
	bases := slices.Concat(r.bases(v), r.instances(t.Type, r.scopeOf(t)))
	for _, block := range t.Source.Named(t.Name) {
		if block.Kind == extractors.Extension {
			bases = append(bases, r.bases(value{Declaration: Declaration{t.Source, block}})...)
		}
	}
	return typesIn(bases, 0)
}

// Holders returns the type that a declaration is a member of, if there is one.
func (r *Resolver) Holders(member Declaration) []Declaration {
	return declarationsOf(r.enclosingType(r.scopeOf(member)))
}

// Extending lists the other files that may add members to a type.
func (r *Resolver) Extending(t Declaration) []*index.File {
	var files []*index.File
	switch t.Source.Language.Traits.ExtensionReach {
	case extractors.OwnFolder:
		files = r.files.AsSwept(path.Dir(t.Source.Path))
	case extractors.Workspace:
		files = r.preferred(index.Mentioning(r.files.Files(), t.Name), t.Source)
	}
	return index.Mentioning(files, t.Name)
}

// Receiver resolves the value before the member that is named at an offset. It returns the value's
// types, or if the value is a module, its files.
func (r *Resolver) Receiver(source *index.Source, at int) (types []Declaration, files []*index.File) {
	r.origin = source
	span := extractors.Span{Start: at, End: at}
	for _, use := range source.Analyze(span).Uses {
		if use.Contains(span) && use.Expr.Op == extractors.Member {
			values := r.operand(use.Expr.X, r.scopeOf(Declaration{source, source.Enclosing(span)}))
			return typesIn(values, 0), r.filesOfModules(values)
		}
	}
	return nil, nil
}

// maxNesting is how many lists and tuples deep a type is looked for.
const maxNesting = 3

func typesIn(values []value, depth int) (types []Declaration) {
	for _, v := range values {
		if v.Symbol != nil && !v.local && v.Kind != extractors.Function {
			types = append(types, v.Declaration)
		}
		if depth > 0 {
			types = append(types, typesIn(slices.Concat(v.items...), depth-1)...)
		}
	}
	return types
}

func declarationsOf(values []value) (declarations []Declaration) {
	for _, v := range values {
		if v.Symbol != nil && !v.local {
			declarations = append(declarations, v.Declaration)
		}
	}
	return declarations
}
