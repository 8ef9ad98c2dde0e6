package resolve

import (
	"iter"
	"path"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// For each caller that is wanted, a search parses this many files and checks this many uses.
const (
	filesPerCaller  = 2
	checksPerCaller = 5
)

// Call is a place that uses a declaration.
type Call struct {
	Declaration // the declaration that contains the use
	At          extractors.Span
}

// Callers returns up to limit declarations that use target, in tests or outside them, nearest
// first. Each is confirmed by resolving the use, so a namesake's callers never appear.
func (r *Resolver) Callers(target Declaration, inTests bool, limit int) (calls []Call) {
	checks := 0
	for source := range r.sources(r.callerFiles(target, inTests, filesPerCaller*limit)) {
		var last *extractors.Symbol
		for at := range Occurrences(source.Text, target.Name) {
			caller := source.Enclosing(at)
			if caller == nil && !inTests || caller == last && caller != nil || source == target.Source && target.Overlaps(at) ||
				inTests != (index.IsTest(source.Path) || inTestModule(caller)) {
				continue
			}
			checks++
			if checks > checksPerCaller*limit {
				return calls
			}
			if r.usesAt(source, at, target) {
				last = caller
				calls = append(calls, Call{Declaration{source, caller}, at})
				if len(calls) == limit {
					return calls
				}
			}
		}
	}
	return calls
}

func inTestModule(symbol *extractors.Symbol) bool {
	return symbol != nil && strings.HasPrefix(symbol.FullName(), "tests.")
}

func (r *Resolver) usesAt(source *index.Source, at extractors.Span, target Declaration) bool {
	for _, use := range source.Analyze(at).Uses {
		if use.Contains(at) && slices.ContainsFunc(r.eval(use.Expr, r.scopeOf(Declaration{source, source.Enclosing(at)})), func(v value) bool {
			return v.Symbol != nil && v.Name == target.Name && v.Holder() == target.Holder() && (v.Source == target.Source || !v.HasBody() && v.traits().Prototypes)
		}) {
			return true
		}
	}
	return false
}

// callerFiles picks the files to search for callers of target, the nearest first.
func (r *Resolver) callerFiles(target Declaration, inTests bool, limit int) []*index.File {
	home := target.Source
	files := index.Mentioning(r.files.Folder(path.Dir(home.Path)), target.Name)
	for _, file := range r.modulesOf(home.Language).possibleUsers(target) {
		if path.Dir(file.Path) != path.Dir(home.Path) {
			files = append(files, file)
		}
	}
	files = slices.DeleteFunc(files, func(f *index.File) bool {
		return !home.Language.Related(f.Language) || f.Path != home.Path && index.IsTest(f.Path) != inTests
	})
	distance := func(f *index.File) int {
		return index.Distance(f.Path, home.Path) - 100*btoi(f.Path == home.Path) -
			10*btoi(strings.Contains(path.Base(f.Path), strings.TrimSuffix(path.Base(home.Path), path.Ext(home.Path))))
	}
	slices.SortStableFunc(files, func(a, b *index.File) int { return distance(a) - distance(b) })
	return files[:min(len(files), limit)]
}

// Occurrences yields each place where name stands as a whole word, outside line comments.
func Occurrences(text, name string) iter.Seq[extractors.Span] {
	isWord := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] == '_' || text[i] >= '0' && text[i] <= '9' || text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z')
	}
	return func(yield func(extractors.Span) bool) {
		for end := 0; name != ""; {
			i := strings.Index(text[end:], name)
			if i < 0 {
				return
			}
			start := end + i
			end = start + len(name)
			line := strings.TrimLeft(text[strings.LastIndexByte(text[:start], '\n')+1:start], " \t")
			commented := strings.HasPrefix(line, "//") || strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "* ")
			if !isWord(start-1) && !isWord(end) && !commented && !yield(extractors.Span{Start: start, End: end}) {
				return
			}
		}
	}
}
