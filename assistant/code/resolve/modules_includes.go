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
	direct   map[string][]string       // the files that each file includes
	closures map[string]map[string]int // for each file, the files that it sees
}

func newIncludes(base baseModules) *includes {
	return &includes{filePaths{base}, map[string][]string{}, map[string]map[string]int{}}
}

// member finds nothing, because sibling has searched every header.
func (*includes) member(*module, string) []value { return nil }

// sibling finds a name in the headers that source sees. Of twins, such as the headers of several
// back ends, it takes the first that is included.
func (c *includes) sibling(source *index.Source, name string) (found []value) {
	r := c.resolver
	ranked, likely := index.Declaring(r.filesInReach(extractors.Workspace, source), source.Language, name)
	for _, file := range c.visible(ranked, likely, source) {
		// A macro may only rename what another header declares, and another header may overload a function.
		renamed := len(found) > 0 && !slices.ContainsFunc(found, func(v value) bool { return !v.isMacro() || v.is(extractors.Function) })
		overloaded := len(found) > 0 && found[0].is(extractors.Function) && !found[0].isMacro() &&
			source.Language.Traits.Overloads != 0 && slices.Contains(ranked[:likely], file)
		if len(found) > 0 && (!renamed && !overloaded || c.foreign(file)) {
			continue
		}
		header := c.files.Source(file.Path)
		if header == nil || header == source {
			continue
		}
		more := r.topLevel(header, name)
		if len(found) > 0 {
			more = slices.DeleteFunc(more, value.isMacro)
		}
		if renamed && len(more) > 0 && more[0].is(extractors.Type) {
			return more // the macro is a stand-in, for builds that lack this header
		}
		found = append(found, more...)
	}
	return found
}

// global finds a name that no header of source declares, as when a build generates the headers.
func (c *includes) global(source *index.Source, name string) []value {
	return slices.DeleteFunc(c.resolver.inAnyFile(source, name), func(v value) bool { return index.IsTest(v.Source.Path) && !index.IsTest(source.Path) })
}

func (c *includes) visibleFirst(files []*index.File, likely int, from *index.Source) []*index.File {
	visible := c.visible(files, likely, from)
	others := slices.DeleteFunc(slices.Clone(files[:likely]), func(f *index.File) bool { return slices.Contains(visible, f) })
	return append(visible, c.prefer(others, from)...)
}

// visible keeps the files that from sees, the likely ones first, and then in order of inclusion. A header
// also sees what the file in question has included.
func (c *includes) visible(files []*index.File, likely int, from *index.Source) []*index.File {
	own, origin := c.closure(from.Path), c.closure(cmp.Or(c.resolver.origin, from).Path)
	position := func(f *index.File) int { return cmp.Or(own[f.Path], len(own)+origin[f.Path]) }
	var kept []*index.File
	for _, group := range [][]*index.File{files[:likely], files[likely:]} {
		group = slices.DeleteFunc(slices.Clone(group), func(f *index.File) bool { return own[f.Path] == 0 && origin[f.Path] == 0 })
		slices.SortFunc(group, func(a, b *index.File) int { return position(a) - position(b) })
		kept = append(kept, group...)
	}
	return c.ownPlatformFirst(kept)[:min(len(kept), maxCandidates)]
}

func (c *includes) prefer(files []*index.File, from *index.Source) []*index.File {
	return c.ownPlatformFirst(c.filePaths.prefer(files, from))
}

// closure numbers the files that file includes, directly or not, from 1. Its keys are workspace paths.
func (c *includes) closure(file string) map[string]int {
	if c.closures[file] == nil {
		seen := map[string]int{file: 1}
		for queue := []string{file}; len(queue) > 0 && len(seen) < maxIncludes; queue = queue[1:] {
			for _, header := range c.includedBy(queue[0]) {
				if seen[header] == 0 {
					seen[header], queue = len(seen)+1, append(queue, header)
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
