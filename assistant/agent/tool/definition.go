package tool

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/code/resolve"
	"aiserve/assistant/support/marker"
	"aiserve/assistant/support/textutil"
	"aiserve/extractors"
)

// maxNamesakes is how many declarations of one name are shown.
const maxNamesakes = 5

// declarations also returns a note on those that it may have left out.
func (e Env) declarations(ctx context.Context, resolver *resolve.Resolver, symbol string) (found []resolve.Declaration, note string, err error) {
	found = resolver.Named(symbol, maxNamesakes+1)
	if len(found) == 0 {
		found = resolve.InLibraries(e.Files, symbol)
	}
	if len(found) == 0 && strings.Contains(symbol, ".") {
		found = resolver.AsUsed(symbol)
	}
	switch {
	case len(found) == 0:
		return nil, "", fmt.Errorf("the indexed code declares nothing by the name %q.%s %s", symbol, didYouMean(e.similarSymbol(symbol)), e.mentions(ctx, symbol))
	case len(found) > maxNamesakes:
		return found[:maxNamesakes], "More declarations have this name: write Type.Name, or " + e.advice("use search.", "search for its text."), nil
	case e.Files.Partial():
		return found, "Some files have not been indexed.", nil
	}
	return found, "", nil
}

// mentions searches for a symbol's name as text. The index passes over many kinds of file, so
// that it found nothing does not show that there is nothing.
func (e Env) mentions(ctx context.Context, symbol string) string {
	name := symbol[strings.LastIndexAny(symbol, ".:")+1:]
	p, err := compile(searchArguments{Query: name})
	if err != nil {
		return "Write Name or Type.Name."
	}
	result := e.find(ctx, p, ".")
	summary := "No file that was searched holds that text."
	if files := result.files(); len(files) > 0 {
		summary = "The text occurs in " + textutil.SomeOf(files) + e.advice(": search shows where.", ".")
	} else if result.stopped {
		summary = "A search for that text ran out of time."
	}
	return strings.TrimSpace(summary + " " + result.skipped.Note("Not searched"))
}

func definition(ctx context.Context, env Env, arguments symbolArguments) (Plan, error) {
	found, note, err := env.declarations(ctx, resolve.New(env.Files), arguments.name())
	var lines, quoted []string
	var omitted string
	for _, declaration := range found {
		source := declaration.Source
		env.Masker.Learn(source.Text)
		quoted = append(quoted, source.Path)
		runs, what := essentials(declaration)
		omitted = cmp.Or(omitted, what)
		for i, run := range runs {
			if i == 0 {
				lines = append(lines, fmt.Sprintf("%s:%d", source.Path, run.First+1))
			} else {
				lines = append(lines, marker.NextLine(run.First+1))
			}
			lines = append(lines, strings.Split(source.TextOf(source.SpanOf(run)), "\n")...)
		}
	}
	if omitted != "" {
		omitted = "Left out: " + omitted + env.advice(". read_file gives them.", ". Read the file for them.")
	}
	return env.withEncodingNotes(env.lines(lines, "", omitted, note), quoted...), err
}

// essentials is a declaration without the later paragraphs of long comments, or only the outline of a
// long type. It also says what it has left out, if anything.
func essentials(d resolve.Declaration) (runs []extractors.Lines, omitted string) {
	const longComment, longType = 12, 150 // lines
	source := d.Source
	if d.Kind == extractors.Type && len(d.Members) > 0 && source.LinesOf(d.Span).Count() > longType {
		return source.Interface(d.Symbol), "the comments and bodies of members"
	}
	hidden := map[int]bool{}
	for _, symbol := range append([]*extractors.Symbol{d.Symbol}, d.Members...) {
		comment, summary := source.Comment(symbol), source.Summary(symbol)
		// The last line stays, since it may close the comment.
		for line := comment.First; line < comment.Last && comment.Count() > longComment; line++ {
			hidden[line] = !slices.ContainsFunc(summary, func(run extractors.Lines) bool { return run.First <= line && line <= run.Last })
		}
	}
	for _, run := range source.Whole(d.Symbol) {
		for line := run.First; line <= run.Last; line++ {
			if hidden[line] {
				omitted = "the later paragraphs of long comments"
			} else {
				runs = append(runs, extractors.Lines{First: line, Last: line})
			}
		}
	}
	return extractors.Merge(runs), omitted
}
