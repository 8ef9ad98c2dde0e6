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
	closures map[string]map[string]int // for each file, the files that it sees, numbered from 1, the nearest first
}

func newIncludes(base baseModules) *includes {
	return &includes{filePaths{base}, map[string][]string{}, map[string]map[string]int{}}
}

// member finds nothing, because sibling has searched every header.
func (*includes) member(*module, string) []value { return nil }

// sibling finds a name in the headers that source sees.
func (c *includes) sibling(source *index.Source, name string) []value {
	r, visible := c.resolver, c.closure(source.Path)
	files := slices.DeleteFunc(r.declarers(r.filesInReach(extractors.Workspace, source), source, name), func(f *index.File) bool { return visible[f.Path] == 0 })
	return r.findInFiles(files, func(header *index.Source) []value { return r.topLevel(header, name) })
}

// global finds a name that no header of source declares. A header may rely on what its includer has
// included, and a build may generate headers.
func (c *includes) global(source *index.Source, name string) []value {
	if origin := c.resolver.origin; origin != nil && origin != source {
		if found := c.sibling(origin, name); len(found) > 0 {
			return found
		}
	}
	return c.resolver.inAnyFile(source, name)
}

func (c *includes) visibleFirst(files []*index.File, likely int, from *index.Source) []*index.File {
	visible := c.closure(from.Path)
	var seen, unseen []*index.File
	for i, file := range files {
		if visible[file.Path] > 0 {
			seen = append(seen, file)
		} else if i < likely {
			unseen = append(unseen, file)
		}
	}
	return slices.Concat(c.ownPlatformFirst(seen), c.prefer(unseen, from))
}

func (c *includes) prefer(files []*index.File, from *index.Source) []*index.File {
	return c.ownPlatformFirst(c.filePaths.prefer(files, from))
}

// closure returns the workspace paths of the files that file includes, directly or not.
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

// ownPlatformFirst moves the twins for other platforms to the end, and returns files. The platform is that of
// the file in question, or else this machine's.
func (c *includes) ownPlatformFirst(files []*index.File) []*index.File {
	platform := runtime.GOOS
	if origin := c.resolver.origin; origin != nil {
		if systems := platformsOf(origin.Path); systems != nil && !slices.Contains(systems, platform) {
			platform = systems[0]
		}
	}
	foreign := func(file *index.File) int {
		systems := platformsOf(file.Path)
		return btoi(systems != nil && !slices.Contains(systems, platform))
	}
	slices.SortStableFunc(files, func(a, b *index.File) int { return cmp.Compare(foreign(a), foreign(b)) })
	return files
}
