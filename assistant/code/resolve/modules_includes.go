package resolve

import (
	"cmp"
	"path"
	"runtime"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// maxIncludes bounds how many headers are read in following one file's includes.
const maxIncludes = 500

// includes is the module system of C and C++. A file sees all that its headers include in turn.
// Those are found by reading the #include lines alone, so only a header that holds a name is parsed.
type includes struct {
	filePaths
	direct   map[string][]string        // the files that each file includes
	closures map[string]map[string]bool // for each file, the files that it sees
}

func newIncludes(base baseModules) *includes {
	return &includes{filePaths{base}, map[string][]string{}, map[string]map[string]bool{}}
}

// member finds nothing, because sibling has searched every header.
func (*includes) member(*module, string) []value { return nil }

// sibling finds a name in the headers that source sees. It goes on past a macro, which may only
// rename a declaration in another header, and past a function that other headers may overload.
func (c *includes) sibling(source *index.Source, name string) (found []value) {
	r := c.resolver
	ranked, likely := index.Declaring(r.filesInReach(extractors.Workspace, source), source.Language, name)
	for _, file := range c.visible(ranked, source) {
		onlyMacros := !slices.ContainsFunc(found, func(v value) bool { return !v.isMacro() })
		overloaded := !onlyMacros && found[0].is(extractors.Function) && source.Language.Traits.Overloads != 0 && slices.Contains(ranked[:likely], file)
		if !onlyMacros && !overloaded || len(found) > 0 && c.foreign(file) {
			continue
		}
		if header := c.files.Source(file.Path); header != nil && header != source {
			found = append(found, r.topLevel(header, name)...)
		}
	}
	// A macro with the name of another header's type is a stand-in for builds that lack that header.
	if i := slices.IndexFunc(found, func(v value) bool { return v.is(extractors.Type) }); i >= 0 {
		header := found[i].Source
		found = slices.DeleteFunc(found, func(v value) bool { return v.isMacro() && v.Source != header })
	}
	return found
}

// global finds a name that no header of source declares, as when a build generates the headers.
func (c *includes) global(source *index.Source, name string) []value {
	return slices.DeleteFunc(c.resolver.inAnyFile(source, name), func(v value) bool { return index.IsTest(v.Source.Path) && !index.IsTest(source.Path) })
}

func (c *includes) visibleFirst(files []*index.File, likely int, from *index.Source) []*index.File {
	visible := c.visible(files, from)
	others := slices.DeleteFunc(slices.Clone(files[:likely]), func(f *index.File) bool { return slices.Contains(visible, f) })
	return append(visible, c.prefer(others, from)...)
}

// visible keeps the files that from sees. A header also sees what the file in question has included.
func (c *includes) visible(files []*index.File, from *index.Source) []*index.File {
	own, origin := c.closure(from.Path), c.closure(cmp.Or(c.resolver.origin, from).Path)
	files = c.ownPlatformFirst(slices.DeleteFunc(slices.Clone(files), func(f *index.File) bool { return !own[f.Path] && !origin[f.Path] }))
	return files[:min(len(files), maxCandidates)]
}

func (c *includes) prefer(files []*index.File, from *index.Source) []*index.File {
	return c.ownPlatformFirst(c.filePaths.prefer(files, from))
}

// closure returns the workspace paths of the files that file includes, directly or not.
func (c *includes) closure(file string) map[string]bool {
	if c.closures[file] == nil {
		seen := map[string]bool{file: true}
		for queue := []string{file}; len(queue) > 0 && len(seen) < maxIncludes; queue = queue[1:] {
			for _, header := range c.includedBy(queue[0]) {
				if !seen[header] {
					seen[header], queue = true, append(queue, header)
				}
			}
		}
		c.closures[file] = seen
	}
	return c.closures[file]
}

func (c *includes) includedBy(file string) []string {
	headers, known := c.direct[file]
	if known {
		return headers
	}
	at := c.absPath(file)
	for line := range strings.Lines(c.read(at)) {
		directive, isDirective := strings.CutPrefix(strings.TrimSpace(line), "#")
		target, isInclude := strings.CutPrefix(strings.TrimSpace(directive), "include")
		if !isDirective || !isInclude {
			continue
		}
		target = strings.TrimLeft(target, " \t\"<")
		if header, inside := c.workspacePath(c.includedFile(at, target[:max(0, strings.IndexAny(target, `">`))])); inside {
			headers = append(headers, header)
		}
	}
	c.direct[file] = headers
	return headers
}

// platforms gives the systems that a word in a path stands for.
var platforms = map[string][]string{
	"win": {"windows"}, "win32": {"windows"}, "win64": {"windows"}, "windows": {"windows"}, "msvc": {"windows"},
	"unix": {"linux", "darwin", "bsd"}, "posix": {"linux", "darwin", "bsd"}, "linux": {"linux"}, "android": {"android"},
	"darwin": {"darwin"}, "mac": {"darwin"}, "macos": {"darwin"}, "osx": {"darwin"}, "apple": {"darwin"},
	"bsd": {"bsd"}, "freebsd": {"bsd"}, "openbsd": {"bsd"}, "netbsd": {"bsd"},
	"aix": {"aix"}, "sunos": {"solaris"}, "solaris": {"solaris"}, "os390": {"zos"},
}

// platformsOf returns the systems that a file is written for, by the last word in its path that names any.
func platformsOf(file string) []string {
	words := strings.FieldsFunc(strings.ToLower(strings.TrimSuffix(file, path.Ext(file))), func(c rune) bool { return strings.ContainsRune("/_-.", c) })
	for _, word := range slices.Backward(words) {
		if systems := platforms[word]; systems != nil {
			return systems
		}
	}
	return nil
}

// foreign reports whether a file is another platform's twin. The platform is that of the file in
// question, or else this machine's.
func (c *includes) foreign(file *index.File) bool {
	platform := runtime.GOOS
	if origin := c.resolver.origin; origin != nil {
		if systems := platformsOf(origin.Path); systems != nil && !slices.Contains(systems, platform) {
			platform = systems[0]
		}
	}
	systems := platformsOf(file.Path)
	return systems != nil && !slices.Contains(systems, platform)
}

// ownPlatformFirst moves the foreign files to the end.
func (c *includes) ownPlatformFirst(files []*index.File) []*index.File {
	var own, foreign []*index.File
	for _, file := range files {
		if c.foreign(file) {
			foreign = append(foreign, file)
		} else {
			own = append(own, file)
		}
	}
	return append(own, foreign...)
}
