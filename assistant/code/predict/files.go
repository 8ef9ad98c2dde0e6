package predict

import (
	"math"
	"path"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/extractors"
)

// quota bounds the files that are read for one reason.
type quota struct{ files, bytes int }

// The quotas keep a prediction quick in a workspace of any size.
var (
	similarQuota      = quota{16, 400 << 10}
	siblingQuota      = quota{40, 700 << 10}
	editedQuota       = quota{6, 200 << 10}
	likelyModuleQuota = quota{10, 300 << 10}
	moduleQuota       = quota{3, 100 << 10}
	extensionQuota    = quota{4, 150 << 10}
	declarerQuota     = quota{1, 150 << 10}
	totalQuota        = quota{160, 3 << 20}
)

const (
	maxSearchedFiles = 2000
	maxSearchedWords = 32
	maxUnexplained   = 12
	// libraryDistance stands in for the folders between a file and a library, which say nothing.
	libraryDistance = 3
)

// loadedFile is a file whose declarations are candidates.
type loadedFile struct {
	*index.Source
	*summary
	candidates []candidate // one for each of the summary's declarations

	example     bool // its code counts as evidence of what is used
	usable      bool // the site may use its declarations
	own         bool // it holds the site
	sharesScope bool // the site sees its names with no import
	edited      bool // the user has changed it lately
	folder      string
	distance    int    // in folders
	module      string // the name that the site's file imports it by, if any
	unusedName  bool   // nothing uses that name yet

	libraryShare float64 // each declaration's even share of a library that is imported and not yet used
	imported     int     // how many of its declarations the site's file imports by name

	mass float32 // the sum of its candidates' probabilities
}

// load makes candidates of a file's declarations.
func (p *predictor) load(source *index.Source) *loadedFile {
	if file := p.fileOf[source]; file != nil {
		return file
	}
	file := &loadedFile{
		Source: source, summary: summaryOf(source.File), own: source == p.Source, edited: slices.Contains(p.Edited, source.Path),
		sharesScope: p.resolver.SharesScope(source, p.Source), folder: path.Dir(source.Path), distance: index.Distance(source.Path, p.Source.Path),
	}
	if p.files.InLibrary(source.Path) {
		file.distance = libraryDistance
	}
	file.usable = file.own || (p.inTests() || !index.IsTest(source.Path)) && p.resolver.InBuild(source)
	p.fileOf[source], p.loaded, p.loadedBytes = file, append(p.loaded, file), p.loadedBytes+len(source.Text)
	p.paths[source.Path] = true
	if !file.usable {
		return file
	}
	file.candidates = make([]candidate, len(file.declarations))
	for i := range file.declarations {
		c := &file.candidates[i]
		c.declared, c.file, c.position = &file.declarations[i], file, i
		c.Declaration = resolve.Declaration{Source: source, Symbol: c.symbol}
		if c.parent >= 0 {
			c.holder = &file.candidates[c.parent]
		}
		if c.Kind == extractors.Type {
			p.types[c.Name] = append(p.types[c.Name], c)
		}
		if c.symbol != p.Function || p.ForTests {
			p.candidates = append(p.candidates, c)
		}
	}
	return file
}

func (p *predictor) inTests() bool { return p.ForTests || index.IsTest(p.Source.Path) }

// loadSome loads the first of files that fit a quota, and also returns those that were loaded already.
func (p *predictor) loadSome(files []*index.File, limit quota) (loaded []*loadedFile) {
	var chosen []*index.File
	for _, file := range files {
		known := p.paths[file.Path]
		full := len(p.loaded)+len(chosen) >= totalQuota.files || p.loadedBytes >= totalQuota.bytes
		if limit.files > 0 && file.Size() <= limit.bytes && (known || !full && p.resolver.Usable(file, p.Source)) {
			chosen, limit = append(chosen, file), quota{limit.files - 1, limit.bytes - file.Size()}
		} else if known {
			chosen = append(chosen, file)
		}
	}
	for _, source := range p.files.Sources(chosen) {
		loaded = append(loaded, p.load(source))
	}
	return loaded
}

// loadNeighbours loads the files that serve as examples: those that share the most names with the
// site, those in its folder, and those that the user has changed.
func (p *predictor) loadNeighbours() {
	p.nearby = p.rankFiles(around(keep(p.files.Files(), p.inLanguage), p.Source.Path))
	folder := path.Dir(p.Source.Path)
	siblings := keep(p.nearby, func(f *index.File) bool { return path.Dir(f.Path) == folder && (p.inTests() || !index.IsTest(f.Path)) })
	edited := keep(p.nearby, func(f *index.File) bool { return slices.Contains(p.Edited, f.Path) })
	for _, file := range slices.Concat(p.loadSome(p.nearby, similarQuota), p.loadSome(edited, editedQuota), p.loadSome(siblings, siblingQuota)) {
		file.example = true
	}
}

func (p *predictor) inLanguage(file *index.File) bool {
	return p.Source.Language.Related(file.Language)
}

// around returns the files whose paths sort nearest to a path, which are those of the nearest folders.
func around(files []*index.File, name string) []*index.File {
	at, _ := slices.BinarySearchFunc(files, name, func(f *index.File, name string) int { return strings.Compare(f.Path, name) })
	first := max(0, min(at-maxSearchedFiles/2, len(files)-maxSearchedFiles))
	return files[first:min(len(files), first+maxSearchedFiles)]
}

// rankFiles sorts files by the rare names that they share with the site.
func (p *predictor) rankFiles(files []*index.File) []*index.File {
	scores, searched := make(map[*index.File]float64, len(files)), map[string]bool{}
	for _, name := range p.query.search {
		if searched[name] || len(searched) == maxSearchedWords {
			continue
		}
		searched[name] = true
		holders := index.Mentioning(files, name)
		rarity := math.Log(float64(len(files)+1) / float64(len(holders)+1))
		for _, file := range holders {
			scores[file] += rarity / (1 + float64(len(searched))/16)
		}
	}
	for _, file := range files {
		score := (scores[file] + 1) / math.Pow(float64(file.Size()+8000), 0.25) / (1 + float64(index.Distance(file.Path, p.Source.Path))/4)
		if index.IsTest(file.Path) != p.inTests() {
			score /= 2
		}
		scores[file] = score
	}
	return sortedBy(files, scores)
}

// loadModules loads some files of each imported module: first those that declare what the examples take from it.
func (p *predictor) loadModules(imports []resolve.Import) {
	taken := map[string][]access{}
	for _, each := range imports {
		if len(each.Files) > 1 {
			taken[each.Name] = nil
		}
	}
	for _, file := range p.loaded {
		for _, a := range file.accesses {
			if known, imported := taken[a.qualifier]; imported && file.example {
				taken[a.qualifier] = append(known, a)
			}
		}
	}
	var unlikely []resolve.Import
	for _, each := range imports {
		if name := hashOf(each.Name); p.query.unused[name] > 0 || p.query.variables[each.Name] || p.usage.of(name).likeHeading > 0.2 {
			p.loadModule(each, taken[each.Name], likelyModuleQuota)
		} else {
			unlikely = append(unlikely, each)
		}
	}
	for _, each := range unlikely {
		p.loadModule(each, taken[each.Name], moduleQuota)
	}
}

// loadUnusedLibraries must run before anything else looks into a library, since the time for libraries is short.
func (p *predictor) loadUnusedLibraries(imports []resolve.Import) {
	for _, each := range imports {
		if len(each.Files) == 0 || p.query.unused[hashOf(each.Name)] == 0 || !p.files.InLibrary(each.Files[0].Path) {
			continue
		}
		loaded, declarations := p.loadModule(each, nil, moduleQuota), 0
		for _, file := range loaded {
			declarations += len(file.candidates)
		}
		for _, file := range loaded {
			file.libraryShare = float64(len(loaded)) / float64(len(each.Files)*(declarations+1))
		}
	}
}

func (p *predictor) loadModule(module resolve.Import, taken []access, limit quota) []*loadedFile {
	files := keep(module.Files, func(f *index.File) bool { return len(module.Files) == 1 || !index.IsTest(f.Path) })
	loaded := p.loadSome(rankModuleFiles(files, module.Name, taken), limit)
	for _, file := range loaded {
		if module.Name == extractors.Everything {
			file.sharesScope = true
		} else {
			file.module, file.unusedName = module.Name, p.query.unused[hashOf(module.Name)] > 0
		}
	}
	return loaded
}

// rankModuleFiles puts first the files that declare what is taken from a module, and those that are named after it.
func rankModuleFiles(files []*index.File, module string, taken []access) []*index.File {
	counts := map[string]int{}
	for _, a := range taken {
		counts[a.name] += a.count
	}
	scores := map[*index.File]float64{}
	for name, count := range counts {
		ranked, declaring := index.Declaring(files, nil, name)
		for _, file := range ranked[:declaring] {
			scores[file] += float64(min(count, 8) * 60 / declaring) // whole numbers, so that the order of the map does not matter
		}
	}
	for _, file := range files {
		if strings.HasPrefix(path.Base(file.Path), module) {
			scores[file] += 100
		}
	}
	return sortedBy(files, scores)
}

// loadUnexplained looks for the declarations of the names that the site is likely to use, and that no candidate has.
func (p *predictor) loadUnexplained() {
	known := make(map[key]bool, len(p.candidates))
	for _, c := range p.candidates {
		known[c.name] = true
	}
	scores, names := map[string]float64{}, []string(nil)
	propose := func(name string, score float32) {
		if _, builtin := p.Source.Language.Method(name); !builtin && !known[hashOf(name)] && score > 0.1 {
			known[hashOf(name)], scores[name], names = true, float64(score), append(names, name)
		}
	}
	for _, name := range p.query.named {
		propose(name, 2+p.query.asked[hashOf(name)])
	}
	for _, file := range p.loaded {
		for _, a := range file.accesses {
			if file.example {
				used := p.usage.of(hashOf(a.name).asMember())
				propose(a.name, used.likeHeading+used.likeBody+used.adjacent+min(used.afterVariable, 4)/8)
			}
		}
	}
	found := 0
	for _, name := range first(sortedBy(names, scores), 4*maxUnexplained) {
		files := p.nearby
		if p.query.asked[hashOf(name)] > 0 {
			files = p.files.Files() // what the user names may be anywhere
		}
		ranked, declaring := index.Declaring(files, p.Source.Language, name)
		found += len(p.loadSome(keep(ranked[:declaring], p.worthLoading), declarerQuota))
		if found >= maxUnexplained {
			return
		}
	}
}

// worthLoading reports whether a file may offer declarations that are not candidates yet.
func (p *predictor) worthLoading(file *index.File) bool {
	return !p.paths[file.Path] && !index.IsTest(file.Path)
}
