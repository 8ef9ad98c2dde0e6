package resolve

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
)

// filePaths is the module system of the languages that name a file by its path, with
// require or source.
type filePaths struct{ baseModules }

func (p filePaths) locate(from, target string) *module {
	return fileModule(p.includedFile(from, target))
}

func (p filePaths) moduleName(file string) string { return p.stemOrFolder(file, "init") }

// includedFile looks for target beside the including file, then anywhere in the workspace, and
// last by a path that starts above the root.
func (p filePaths) includedFile(from, target string) string {
	if i := strings.LastIndexAny(target, "$)}"); i >= 0 { // "$(dirname "$0")/lib.sh"
		_, target, _ = strings.Cut(target[i:], "/")
	}
	endings := []string{"", path.Ext(from), "/init" + path.Ext(from)}
	if found := p.firstFile(path.Join(path.Dir(from), target), endings...); found != "" && found != from {
		return found
	}
	for _, ending := range endings {
		if found := p.nearestWithSuffix(from, strings.TrimLeft(path.Clean(target), "./")+ending); found != "" && found != from {
			return found
		}
	}
	for dir := range ancestors(p.root) {
		if base := path.Join(dir, target); p.inWorkspace(base) {
			if found := p.firstFile(base, endings...); found != "" && found != from {
				return found
			}
		}
	}
	return ""
}

// nearestWithSuffix finds, among all files whose path ends in suffix, the nearest to from.
func (p filePaths) nearestWithSuffix(from, suffix string) string {
	paths := p.withSuffix(suffix)
	if len(paths) == 0 {
		return ""
	}
	return slices.MinFunc(paths, func(a, b string) int { return cmp.Or(index.Distance(a, from)-index.Distance(b, from), len(a)-len(b)) })
}
