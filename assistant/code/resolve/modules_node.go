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

// nodeModule resolves a JavaScript or TypeScript import to a file, or "".
func (r *Resolver) nodeModule(from, target string) string {
	if strings.HasPrefix(target, ".") {
		return r.nodeFile(path.Join(path.Dir(from), target))
	}
	for dir := range upwards(from) {
		for _, name := range []string{"tsconfig.json", "jsconfig.json"} {
			if found := r.throughConfig(path.Join(dir, name), target, 0); found != "" {
				return found
			}
		}
	}
	return r.workspacePackage(target)
}

func (r *Resolver) nodeFile(base string) string {
	// TypeScript is imported by the name of the JavaScript that it becomes.
	for compiled, sources := range map[string][]string{".js": {".ts", ".tsx", ".js", ".jsx", ".d.ts"}, ".jsx": {".tsx", ".jsx"}, ".mjs": {".mts", ".mjs"}, ".cjs": {".cts", ".cjs"}} {
		if stem, ok := strings.CutSuffix(base, compiled); ok {
			return r.firstFile(stem, sources...)
		}
	}
	endings := []string{".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".d.ts"}
	if found := r.firstFile(base, append(endings, "")...); found != "" {
		return found
	}
	return r.firstFile(base+"/index", endings...)
}

func (r *Resolver) readJSON(name string) gjson.Result {
	return gjson.ParseBytes(jsonc.ToJSON([]byte(r.read(name))))
}

// throughConfig applies a tsconfig's paths and baseUrl, then those of the files that it extends or references.
func (r *Resolver) throughConfig(name, target string, depth int) string {
	const maxChain = 4
	if r.read(name) == "" || depth > maxChain {
		return ""
	}
	config, dir := r.readJSON(name), path.Dir(name)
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
				if found := r.nodeFile(path.Join(base, strings.Replace(replacement.Str, "*", middle, 1))); found != "" {
					return found
				}
			}
		}
	}
	if baseURL.Exists() {
		if found := r.nodeFile(path.Join(base, target)); found != "" {
			return found
		}
	}
	for _, other := range slices.Concat(config.Get("extends").Array(), config.Get("references.#.path").Array()) {
		if next := r.firstFile(path.Join(dir, other.Str), "", ".json"); next != "" {
			if found := r.throughConfig(next, target, depth+1); found != "" {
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
	if middle, ok = strings.CutPrefix(target, prefix); !ok {
		return "", false
	}
	return strings.CutSuffix(middle, suffix)
}

// workspacePackage finds a package of the same repository by the name in its package.json.
func (r *Resolver) workspacePackage(target string) string {
	if r.nodePackages == nil {
		const maxPackages = 1000
		r.nodePackages = map[string]string{}
		manifests := r.manifests("package.json")
		for _, manifest := range manifests[:min(len(manifests), maxPackages)] {
			r.nodePackages[gjson.Get(r.read(manifest), "name").Str] = path.Dir(manifest)
		}
	}
	for name := target; name != "." && name != "/"; name = path.Dir(name) {
		dir, ok := r.nodePackages[name]
		if !ok {
			continue
		}
		rest := strings.TrimPrefix(target, name)
		entries := []string{"src" + rest, "." + rest}
		if rest == "" {
			for _, field := range gjson.GetMany(r.read(path.Join(dir, "package.json")), "source", `exports.\.`, "module", "main") {
				entries = append(entries, cmp.Or(field.Str, "."))
			}
		}
		for _, entry := range entries {
			if found := r.nodeFile(path.Join(dir, entry)); found != "" {
				return found
			}
		}
	}
	return ""
}

// ambient finds a global that a declaration file provides.
func (r *Resolver) ambient(source *index.Source, name string) []value {
	ranked, likely := index.Declaring(r.files.Files(), source.Language, name)
	ranked = slices.DeleteFunc(ranked[:likely], func(f *index.File) bool { return !strings.HasSuffix(f.Path, ".d.ts") })
	return r.firstOf(r.preferred(ranked, source), func(other *index.Source) []value {
		if other.MarksExports() {
			return nil
		}
		return r.topLevel(other, name)
	})
}
