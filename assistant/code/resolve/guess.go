package resolve

import (
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

const (
	maxGuessFiles = 4  // how many files are parsed for one guess
	commonName    = 10 // a name that more files than this declare is too common to guess by
)

// guess picks at most one method for a receiver of unknown type. It takes the only method whose type
// is named like the receiver. Failing that, it takes the only method among the file's neighbours,
// and last the only one in the workspace.
func (r *Resolver) guess(use extractors.Use, in *scope) []value {
	source, name := in.Source, use.Expr.Name
	if _, builtin := source.Language.Method(name); builtin || slices.ContainsFunc(r.operand(use.Expr.X, in), func(v value) bool { return !v.isMacro() }) {
		return nil
	}
	methodsIn := func(sources []*index.Source) (found []value) {
		for _, other := range sources {
			for _, symbol := range other.Named(name) {
				if symbol.Holder() != "" && symbol.Kind == extractors.Function && symbol != in.Symbol {
					found = append(found, value{Declaration: Declaration{other, symbol}, guess: true})
				}
			}
		}
		return found
	}
	ranked, likely := index.Declaring(r.files.Files(), source.Language, name)
	declaring := slices.DeleteFunc(ranked[:likely], func(f *index.File) bool { return index.IsTest(f.Path) && !index.IsTest(source.Path) })
	nearby := methodsIn(r.neighbours(source))

	if hint := receiverWord(source.Text[:use.Start]); hint != "" {
		alike := r.preferred(index.Naming(declaring, hint), source)
		for _, candidates := range [][]value{nearby, methodsIn(slices.Collect(r.sources(alike[:min(len(alike), maxGuessFiles)])))} {
			candidates = slices.DeleteFunc(slices.Clone(candidates), func(v value) bool { return !slices.Contains(index.Parts(v.Holder()), hint) })
			if len(candidates) == 1 {
				return candidates
			}
		}
	}
	if len(nearby) == 1 && len(declaring) <= commonName {
		return nearby
	}
	if len(declaring) <= maxGuessFiles {
		if all := methodsIn(slices.Collect(r.sources(declaring))); len(all) == 1 {
			return all
		}
	}
	return nil
}

// receiverWord is the stem of the last word of the name before a member: "session" for self.user_session.
func receiverWord(before string) string {
	before = strings.TrimRight(before[max(0, len(before)-80):], ".?!->:")
	parts := index.Parts(before[strings.LastIndexAny(before, " \t\n.([])=,")+1:])
	if len(parts) == 0 || len(parts[len(parts)-1]) < 3 {
		return ""
	}
	return parts[len(parts)-1]
}

// neighbours is a file, and the files of the types that it imports by name.
func (r *Resolver) neighbours(source *index.Source) []*index.Source {
	sources := []*index.Source{source}
	for _, item := range source.Imports {
		if r.fromLibrary(source, item) { // a guess is not worth parsing every library that the file imports
			continue
		}
		for _, v := range r.eval(item.Target, r.scopeOf(Declaration{Source: source})) {
			if v.is(extractors.Type) && !slices.Contains(sources, v.Source) {
				sources = append(sources, v.Source)
			}
		}
	}
	return sources
}
