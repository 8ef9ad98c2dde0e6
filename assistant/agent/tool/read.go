package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/support/marker"
	"aiserve/extractors"
)

type pathArguments struct {
	Path string
	Line int
}

type symbolArguments struct{ Symbol string }

const maxLineTokens = 500

// page collects lines until it is full.
type page struct {
	strings.Builder
	left int
}

func (e Env) page() *page { return &page{left: e.Limit - 50} }

func (p *page) add(line string) bool {
	if len(line) > maxLineTokens {
		line = gather.Clip(line, min(maxLineTokens, p.left))
	}
	if p.left -= tokens.Estimate(line) + 1; p.left < 0 {
		return false
	}
	p.WriteString(line + "\n")
	return true
}

// lines returns as many of all as fit, and says how many did not.
func (e Env) lines(all []string, none string) Plan {
	out := e.page()
	for i, line := range all {
		if !out.add(line) {
			return Plan{Result: out.String() + marker.MoreLines(len(all)-i)}
		}
	}
	if len(all) == 0 {
		return Plan{Result: none}
	}
	return Plan{Result: out.String()}
}

func (e Env) load(name string) (*index.Source, error) {
	resolved, err := e.Resolve(name, false)
	if err != nil {
		return nil, err
	}
	source, err := e.Files.Load(resolved)
	if err == nil {
		e.Masker.Learn(source.Text)
	}
	return source, named(name, err)
}

func readFile(_ context.Context, env Env, arguments pathArguments) (Plan, error) {
	source, err := env.load(arguments.Path)
	if err != nil {
		return Plan{}, err
	}
	out, first := env.page(), max(arguments.Line, 1)
	if first > source.LineCount() {
		return Plan{}, fmt.Errorf("%s has %d lines", source.Path, source.LineCount())
	}
	next := first - 1
	for next < source.LineCount() && out.add(source.LineText(next)) {
		next++
	}
	if rest := source.LineCount() - next; rest > 0 {
		out.WriteString(marker.ReadOn(rest, next+1))
	}
	return Plan{Result: fmt.Sprintf("%s, lines %d-%d:\n%s", source.Path, first, next, out), Read: map[string]string{source.Path: Digest(source.Text)}}, nil
}

func listDir(_ context.Context, env Env, arguments pathArguments) (Plan, error) {
	dir, err := env.Resolve(arguments.Path, true)
	if err != nil {
		return Plan{}, err
	}
	entries, err := env.Files.List(dir)
	var names []string
	for _, entry := range entries {
		if names = append(names, entry.Path); entry.IsDir() {
			names[len(names)-1] += "/"
		}
	}
	return env.lines(names, "The folder is empty."), named(dir, err)
}

func outline(_ context.Context, env Env, arguments pathArguments) (Plan, error) {
	source, err := env.load(arguments.Path)
	if err != nil {
		return Plan{}, err
	}
	var runs []extractors.Lines
	for symbol := range source.All() {
		runs = append(runs, source.Signature(symbol)...)
	}
	var lines []string
	for _, run := range extractors.Merge(runs) {
		for line := run.First; line <= run.Last; line++ {
			lines = append(lines, fmt.Sprintf("%d: %s", line+1, source.LineText(line)))
		}
	}
	return env.lines(lines, "No declarations were found."), nil
}

func (e Env) declarations(symbol string) ([]resolve.Declaration, *resolve.Resolver, error) {
	const maxNamesakes = 5
	resolver := resolve.New(e.Files)
	found := resolver.Named(symbol, maxNamesakes)
	if len(found) == 0 {
		return nil, nil, fmt.Errorf("the workspace declares nothing by the name %q", symbol)
	}
	return found, resolver, nil
}

func definition(_ context.Context, env Env, arguments symbolArguments) (Plan, error) {
	found, _, err := env.declarations(arguments.Symbol)
	var lines []string
	for _, declaration := range found {
		source := declaration.Source
		env.Masker.Learn(source.Text)
		for _, run := range source.Whole(declaration.Symbol) {
			lines = append(lines, fmt.Sprintf("%s:%d", source.Path, run.First+1))
			lines = append(lines, strings.Split(source.TextOf(source.SpanOf(run)), "\n")...)
		}
	}
	return env.lines(lines, ""), err
}

func references(_ context.Context, env Env, arguments symbolArguments) (Plan, error) {
	const most = 40
	found, resolver, err := env.declarations(arguments.Symbol)
	var lines []string
	for _, declaration := range found {
		lines = append(lines, fmt.Sprintf("The nearest uses of %s (%s), one for each declaration; search finds every mention:", declaration.FullName(), declaration.Source.Path))
		for _, call := range slices.Concat(resolver.Callers(declaration, false, most), resolver.Callers(declaration, true, most)) {
			line := call.Source.Line(call.At.Start)
			lines = append(lines, fmt.Sprintf("%s:%d: %s", call.Source.Path, line+1, strings.TrimSpace(call.Source.LineText(line))))
		}
	}
	return env.lines(lines, ""), err
}
