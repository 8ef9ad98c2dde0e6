package tool

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"aiserve/assistant/code/resolve"
	"aiserve/assistant/support/marker"
	"aiserve/assistant/support/textutil"
	"aiserve/extractors"
)

// maxUnlikely is how many of a long run of unlikely doubts the first page shows.
const maxUnlikely = 25

type declarationArguments struct {
	symbolArguments
	Path string `json:"path,omitempty" jsonschema:"Its file, if the name is ambiguous"`
}

type referencesArguments struct {
	declarationArguments
	Skip int `json:"skip,omitempty"`
}

// survey finds every mention of a symbol's name, and the declarations that the symbol may mean.
func (e Env) survey(ctx context.Context, resolver *resolve.Resolver, arguments declarationArguments) (s *resolve.Survey, found []resolve.Declaration, err error) {
	symbol := arguments.name()
	path, lines := e.splitLines(arguments.Path)
	if path != "" {
		if path, err = e.resolveReadable(path, false); err != nil {
			return nil, nil, err
		}
	}
	holder, name := resolve.SplitName(symbol)
	if s, err = resolver.Survey(ctx, name); err != nil {
		return nil, nil, err
	}
	if found = s.Declarations(holder, path); len(found) > 0 {
		return s, startingIn(lines, found), nil
	}
	found, _, err = e.declarations(ctx, resolver, symbol)
	if err == nil && path != "" && !e.Files.InLibrary(path) {
		err = fmt.Errorf("%s does not declare %s, but %s does", path, symbol, found[0].Source.Path)
	}
	return s, found, err
}

// startingIn narrows declarations to those that start in some lines, if any do. Nothing else tells apart the members of a union's types.
func startingIn(lines *extractors.Lines, found []resolve.Declaration) []resolve.Declaration {
	within := slices.DeleteFunc(slices.Clone(found), func(d resolve.Declaration) bool {
		line := d.Source.Line(d.Start)
		return lines == nil || line < lines.First || line > lines.Last
	})
	if len(within) == 0 {
		return found
	}
	return within
}

func references(ctx context.Context, env Env, arguments referencesArguments) (Plan, error) {
	survey, found, err := env.survey(ctx, resolve.New(env.Files), arguments.declarationArguments)
	if err != nil {
		return Plan{}, err
	}
	var lines, quoted []string
	firstPage := math.MaxInt // how many lines it holds at most
	if len(found) > 1 {
		lines = append(lines, ambiguity(arguments.name(), found))
	}
	for _, declaration := range found {
		usages := slices.DeleteFunc(survey.Usages(declaration), func(u resolve.Usage) bool {
			return u.Kind == resolve.Documents || u.Kind == resolve.Declares && u.Source == declaration.Source && declaration.Contains(u.At)
		})
		certain, doubtful := splitByDoubt(usages)
		lines = append(lines, fmt.Sprintf("%s has %s:", titleOf(declaration), countUses(certain)))
		lines = append(lines, env.quote(certain)...)
		if len(doubtful) > 0 {
			lines = append(lines, fmt.Sprintf("%d more may be uses:", len(doubtful)))
			if likely := sortByLikelihood(doubtful, certain, declaration); len(doubtful)-likely > 2*maxUnlikely && arguments.Skip <= 0 {
				firstPage = min(firstPage, len(lines)+likely+maxUnlikely)
			}
			lines = append(lines, env.quote(doubtful)...)
		}
		for _, usage := range usages {
			quoted = append(quoted, usage.Source.Path)
		}
	}
	if arguments.Skip >= len(lines) {
		return Plan{}, fmt.Errorf(`the whole list has %s, so "skip": %d leaves none`, textutil.Count(len(lines), "line"), arguments.Skip)
	}
	coverage := env.coverage(survey, found[0])
	if len(quoted) == 0 {
		coverage = "No use could be confirmed. " + env.mentions(ctx, arguments.name())
	}
	coverage = marker.Note(coverage)
	out := env.page()
	out.left -= len(coverage) / 2
	for i := max(arguments.Skip, 0); i < len(lines); i++ {
		if i == firstPage || !out.add(lines[i]) {
			coverage = fmt.Sprintf("%s Call again with \"skip\": %d to get them.\n%s", marker.MoreLines(len(lines)-i), i, coverage)
			break
		}
	}
	return env.withEncodingNotes(Plan{Result: out.String() + coverage}, quoted...), nil
}

// ambiguity names each declaration that a symbol may mean.
func ambiguity(symbol string, found []resolve.Declaration) string {
	var titles []string
	for _, declaration := range found {
		titles = append(titles, titleOf(declaration))
	}
	return fmt.Sprintf(`%s may mean %s: write Type.Name, or give "path" as FILE:LINE`, symbol, textutil.SomeOf(titles))
}

func splitByDoubt(usages []resolve.Usage) (certain, doubtful []resolve.Usage) {
	for _, usage := range usages {
		if usage.Doubt == "" {
			certain = append(certain, usage)
		} else {
			doubtful = append(doubtful, usage)
		}
	}
	return certain, doubtful
}

func titleOf(d resolve.Declaration) string {
	return fmt.Sprintf("%s (%s:%d)", d.Title(), d.Source.Path, d.Source.Line(d.Start)+1)
}

func placeOf(u resolve.Usage) string {
	return fmt.Sprintf("%s:%d", u.Source.Path, u.Source.Line(u.At.Start)+1)
}

// countUses gives a total such as "3 uses in 2 files, and 1 declaration".
func countUses(usages []resolve.Usage) string {
	uses, declarations, files := 0, 0, map[string]bool{}
	for _, usage := range usages {
		if usage.Kind == resolve.Declares {
			declarations++
		} else if usage.Kind != resolve.Documents {
			uses++
			files[usage.Source.Path] = true
		}
	}
	total := textutil.Count(uses, "use") + " in " + textutil.Count(len(files), "file")
	if declarations > 0 {
		total += ", and " + textutil.Count(declarations, "declaration")
	}
	return total
}

// quote shows each line that holds a usage, once.
func (e Env) quote(usages []resolve.Usage) (lines []string) {
	for i, usage := range usages {
		if i == 0 || usage.Source != usages[i-1].Source {
			e.Masker.Learn(usage.Source.Text)
		}
		line := placeOf(usage) + ": " + e.Masker.Mask(strings.TrimSpace(usage.Source.LineText(usage.Source.Line(usage.At.Start))))
		if usage.Doubt != "" {
			line += " " + marker.Note(usage.Doubt)
		}
		lines = append(lines, line)
	}
	return slices.Compact(lines)
}

// coverage says where a survey did not look.
func (e Env) coverage(survey *resolve.Survey, target resolve.Declaration) string {
	note := "Not checked: comments, strings, withheld and very large files, dependencies, and untracked hidden folders."
	if others := survey.OtherFiles(target); len(others) > 0 {
		note += " The name also occurs in " + textutil.SomeOf(others) + "."
	}
	if e.Files.Partial() {
		note += " Some files have not been indexed."
	}
	return note
}
