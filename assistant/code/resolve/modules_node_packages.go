package resolve

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// installedModule finds an import path in node_modules, or returns nil. As in TypeScript, any
// declaration file comes before JavaScript, so @types is tried before a package with no types of its own.
func (n *nodeModules) installedModule(from, target string) *module {
	name, subpath := splitPackage(target)
	types := "@types/" + strings.Replace(strings.TrimPrefix(name, "@"), "/", "__", 1)
	script := ""
	if !strings.HasPrefix(target, nodeScheme) {
		for _, dir := range slices.Concat(n.installedPackages(from, name), n.installedPackages(from, types)) {
			file := n.packageFile(dir, subpath)
			if isTypeScript(file) {
				return &module{file: file, namespace: target}
			} else if script == "" {
				script = file
			}
		}
	}
	if builtin := n.nodeBuiltin(from, target); builtin != nil {
		return builtin
	}
	return fileModule(script)
}

// splitPackage divides an import path into a package's name and a subpath such as "." or "./utils".
func splitPackage(target string) (name, subpath string) {
	parts, length := strings.Split(target, "/"), 1
	if strings.HasPrefix(target, "@") && len(parts) > 1 {
		length = 2
	}
	name = strings.Join(parts[:length], "/")
	return name, "." + target[len(name):]
}

func isTypeScript(file string) bool {
	return slices.Contains([]string{".ts", ".tsx", ".mts", ".cts"}, path.Ext(file))
}

// installedPackages returns the real folder of the nearest package of this name, if there is one.
func (n *nodeModules) installedPackages(from, name string) []string {
	libraries := n.files.Libraries()
	importer, inside := n.workspacePath(from)
	if libraries == nil || !inside || name == "" {
		return nil
	}
	for _, modules := range libraries.NodeModules(importer) {
		if dir := libraries.RealFolder(path.Join(modules, name)); dir != "" {
			return []string{n.absPath(dir)}
		}
	}
	return nil
}

// packageFile finds the file that a package offers at a subpath, or "".
func (n *nodeModules) packageFile(dir, subpath string) (script string) {
	manifest := gjson.Parse(n.read(path.Join(dir, "package.json")))
	entries := exportedFiles(manifest.Get("exports"), subpath)
	if subpath != "." { // the folder may have a manifest of its own
		manifest = gjson.Parse(n.read(path.Join(dir, subpath, "package.json")))
	}
	for _, field := range []string{"types", "typings", "main", "module"} {
		if entry := manifest.Get(field).Str; entry != "" {
			entries = append(entries, path.Join(subpath, entry))
		}
	}
	for _, entry := range append(entries, subpath+"/index", subpath) {
		if file := n.sourceFile(path.Join(dir, entry)); isTypeScript(file) {
			return file
		} else if script == "" {
			script = file
		}
	}
	return script
}

// exportedFiles lists the files that the exports or the imports of a package.json give for a subpath.
func exportedFiles(exports gjson.Result, subpath string) (files []string) {
	bySubpath, longest := false, 0
	for pattern, target := range exports.Map() {
		if !strings.HasPrefix(pattern, ".") && !strings.HasPrefix(pattern, "#") {
			continue
		}
		bySubpath = true
		middle, matches := matchStar(pattern, subpath)
		if !matches {
			continue
		}
		if pattern == subpath {
			return conditionalFiles(target)
		}
		if len(pattern) > longest {
			files, longest = conditionalFiles(target), len(pattern)
			for i, file := range files {
				files[i] = strings.ReplaceAll(file, "*", middle)
			}
		}
	}
	if !bySubpath && subpath == "." {
		return conditionalFiles(exports)
	}
	return files
}

// conditionalFiles lists the files of one export under the conditions that TypeScript may apply, the likeliest first.
func conditionalFiles(target gjson.Result) (files []string) {
	switch {
	case target.Type == gjson.String:
		return []string{target.Str}
	case target.IsArray():
		for _, choice := range target.Array() {
			files = append(files, conditionalFiles(choice)...)
		}
	case target.IsObject():
		for _, condition := range []string{"types", "import", "default", "node", "require"} {
			files = append(files, conditionalFiles(target.Get(condition))...)
		}
	}
	return files
}

// extent is the folder of the package that holds a module.
func (n *nodeModules) extent(m *module) string {
	for dir := range ancestors(m.file) {
		if gjson.Get(n.read(path.Join(dir, "package.json")), "name").Exists() {
			return dir
		}
	}
	return m.file
}
