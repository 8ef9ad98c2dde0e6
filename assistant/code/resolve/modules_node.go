package resolve

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/jsonc"

	"aiserve/assistant/code/index"
)

// nodeModules is the module system of JavaScript and TypeScript.
type nodeModules struct {
	baseModules
	packages map[string]string // the folder of each package in the repository, read on first use
	inBlocks map[blockKey]memo
}

func (n *nodeModules) locate(from, target string) *module {
	if file := n.importedFile(from, target); file != "" || strings.HasPrefix(target, ".") {
		return fileModule(file)
	}
	return n.installedModule(from, target)
}

func (n *nodeModules) moduleName(file string) string { return n.stemOrFolder(file, "index") }

// global finds an ambient declaration: a name that a .d.ts file declares for all files.
func (n *nodeModules) global(source *index.Source, name string) []value {
	ranked, likely := index.Declaring(n.files.Files(), source.Language, name)
	ranked = slices.DeleteFunc(ranked[:likely], func(f *index.File) bool { return !isDeclarationFile(f.Path) })
	declared := func(other *index.Source) []value { return n.globalsIn(other, name) }
	if found := n.resolver.findInFiles(n.prefer(ranked, source), declared); len(found) > 0 {
		return found
	}
	return n.nodeGlobal(source, name)
}

// importedFile resolves an import path to a file, or to "".
func (n *nodeModules) importedFile(from, target string) string {
	if strings.HasPrefix(target, ".") {
		return n.sourceFile(path.Join(path.Dir(from), target))
	}
	if file := n.throughImportsField(from, target); file != "" {
		return file
	}
	if n.inLibrary(from) { // it was not built with the workspace's settings
		return ""
	}
	for dir := range ancestors(from) {
		for _, name := range []string{"tsconfig.json", "jsconfig.json"} {
			if found := n.throughConfig(path.Join(dir, name), target, 0); found != "" {
				return found
			}
		}
	}
	return cmp.Or(n.workspacePackage(target), n.throughAlias(from, target))
}

// throughImportsField follows a path such as "#utils" through the nearest package.json.
func (n *nodeModules) throughImportsField(from, target string) string {
	if !strings.HasPrefix(target, "#") {
		return ""
	}
	for dir := range ancestors(from) {
		if manifest := n.read(path.Join(dir, "package.json")); manifest != "" {
			for _, entry := range exportedFiles(gjson.Get(manifest, "imports"), target) {
				if found := n.sourceFile(path.Join(dir, entry)); found != "" {
					return found
				}
			}
			break
		}
	}
	return ""
}

// throughAlias follows the aliases that Vue's and Svelte's tools set up, in files that are code or are generated.
func (n *nodeModules) throughAlias(from, target string) string {
	alias, rest, _ := strings.Cut(target, "/")
	for _, folder := range map[string][]string{"@": {"src", "app", "."}, "~": {"src", "app", "."}, "$lib": {"src/lib"}}[alias] {
		for dir := range ancestors(from) {
			if n.read(path.Join(dir, "package.json")) == "" {
				continue
			}
			if found := n.sourceFile(path.Join(dir, folder, rest)); found != "" {
				return found
			}
			break
		}
	}
	return ""
}

// sourceEndings gives the endings to try in place of an import path's own, since TypeScript is
// imported by the name of the JavaScript that it becomes.
var sourceEndings = map[string][]string{
	"":     {".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".vue"},
	".js":  {".ts", ".tsx", ".js", ".jsx", ".d.ts"},
	".jsx": {".tsx", ".jsx"},
	".mjs": {".mts", ".mjs"},
	".cjs": {".cts", ".cjs"},
}

// libraryEndings is sourceEndings in a library, whose declaration files say more than its compiled code.
var libraryEndings = map[string][]string{
	"":     {".d.ts", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs"},
	".js":  {".d.ts", ".ts", ".tsx", ".js"},
	".jsx": {".d.ts", ".tsx", ".jsx"},
	".mjs": {".d.mts", ".mts", ".mjs"},
	".cjs": {".d.cts", ".cts", ".cjs"},
}

// sourceFile completes a path that may lack its extension, or may name a folder.
func (n *nodeModules) sourceFile(base string) string {
	endings := sourceEndings
	if n.inLibrary(base) {
		endings = libraryEndings
	}
	if compiled := path.Ext(base); compiled != "" && endings[compiled] != nil {
		return n.firstFile(strings.TrimSuffix(base, compiled), endings[compiled]...)
	}
	if found := n.firstFile(base, append(slices.Clip(endings[""]), "")...); found != "" {
		return found
	}
	return n.firstFile(base+"/index", endings[""]...)
}

func (n *nodeModules) readJSON(name string) gjson.Result {
	return gjson.ParseBytes(jsonc.ToJSON([]byte(n.read(name))))
}

// throughConfig applies a tsconfig's paths and baseUrl, then those of the files that it extends or references.
func (n *nodeModules) throughConfig(name, target string, depth int) string {
	const maxChain = 4
	if n.read(name) == "" || depth > maxChain {
		return ""
	}
	config, dir := n.readJSON(name), path.Dir(name)
	baseURL := config.Get("compilerOptions.baseUrl")
	base := path.Join(dir, baseURL.Str)

	paths := config.Get("compilerOptions.paths").Map()
	var patterns []string
	for pattern := range paths {
		patterns = append(patterns, pattern)
	}
	slices.SortFunc(patterns, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, pattern := range patterns {
		if middle, ok := matchStar(pattern, target); ok {
			for _, replacement := range paths[pattern].Array() {
				if found := n.sourceFile(path.Join(base, strings.Replace(replacement.Str, "*", middle, 1))); found != "" {
					return found
				}
			}
		}
	}
	if baseURL.Exists() {
		if found := n.sourceFile(path.Join(base, target)); found != "" {
			return found
		}
	}
	for _, other := range slices.Concat(config.Get("extends").Array(), config.Get("references.#.path").Array()) {
		if next := n.firstFile(path.Join(dir, other.Str), "", ".json"); next != "" {
			if found := n.throughConfig(next, target, depth+1); found != "" {
				return found
			}
		}
	}
	return ""
}

func matchStar(pattern, target string) (middle string, ok bool) {
	prefix, suffix, wild := strings.Cut(pattern, "*")
	if !wild {
		return "", pattern == target
	}
	middle, ok = strings.CutPrefix(target, prefix)
	if !ok {
		return "", false
	}
	return strings.CutSuffix(middle, suffix)
}

// workspacePackage finds a package of the same repository by the name in its package.json.
func (n *nodeModules) workspacePackage(target string) string {
	if n.packages == nil {
		const maxPackages = 1000
		n.packages = map[string]string{}
		manifests := n.manifests("package.json")
		for _, manifest := range manifests[:min(len(manifests), maxPackages)] {
			n.packages[gjson.Get(n.read(manifest), "name").Str] = path.Dir(manifest)
		}
	}
	for name := target; name != "." && name != "/"; name = path.Dir(name) {
		dir, ok := n.packages[name]
		if !ok {
			continue
		}
		rest := strings.TrimPrefix(target, name)
		entries := []string{"src" + rest, "." + rest}
		if rest == "" {
			for _, field := range gjson.GetMany(n.read(path.Join(dir, "package.json")), "source", `exports.\.`, "module", "main") {
				entries = append(entries, cmp.Or(field.Str, "."))
			}
		}
		for _, entry := range entries {
			if found := n.sourceFile(path.Join(dir, entry)); found != "" {
				return found
			}
		}
	}
	return ""
}
