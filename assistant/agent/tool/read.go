package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/support/marker"
	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

type pathArguments struct {
	Path string `json:"path" jsonschema:"From the workspace root"`
}

type symbolArguments struct {
	Symbol string `json:"symbol" jsonschema:"Name, Type.Name, or library.Name"`
}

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

// lines returns as many of all as fit, and says how many did not. The notes follow in any case.
func (e Env) lines(all []string, none string, notes ...string) Plan {
	out, footer := e.page(), ""
	for _, note := range notes {
		if note != "" {
			footer += "\n" + marker.Note(note)
		}
	}
	out.left -= tokens.Estimate(footer)
	for i, line := range all {
		if !out.add(line) {
			return Plan{Result: out.String() + marker.MoreLines(len(all)-i) + " Narrow the call to get them." + footer}
		}
	}
	if len(all) == 0 {
		return Plan{Result: none + footer}
	}
	return Plan{Result: out.String() + strings.TrimPrefix(footer, "\n")}
}

// withEncodingNotes tells the model and the user which of the files that a result quotes are not UTF-8.
func (e Env) withEncodingNotes(plan Plan, names ...string) Plan {
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if workspace.LossyFile(e.Files.Abs(name), plan.Result) {
			plan.Notices = append(plan.Notices, workspace.NotUTF8(name))
		}
	}
	for _, notice := range plan.Notices {
		plan.Result = marker.Note(notice) + "\n" + plan.Result
	}
	return plan
}

func (e Env) load(name string) (*index.Source, error) {
	resolved, err := e.resolveReadable(name, false)
	if err != nil {
		return nil, err
	}
	source, err := e.Files.Load(resolved)
	if err == nil {
		e.Masker.Learn(source.Text)
	}
	return source, named(name, err)
}

type listArguments struct {
	pathArguments
	Pattern string `json:"pattern,omitempty" jsonschema:"Such as *.go or src/**/*.ts"`
}

func listDir(ctx context.Context, env Env, arguments listArguments) (Plan, error) {
	dir, err := env.resolveReadable(arguments.Path, true)
	if err != nil {
		return Plan{}, err
	}
	if arguments.Pattern != "" {
		return env.listMatching(ctx, dir, arguments.Pattern)
	}
	if env.Files.ThroughLibraries(dir) {
		return env.listLibrary(dir)
	}
	entries, err := env.Files.Entries(dir)
	var names []string
	var skipped index.Skipped
	for _, entry := range entries {
		switch reason := index.Unreadable(entry); {
		case reason != nil:
			skipped.Add(entry.Path, reason)
		case entry.IsDir():
			names = append(names, entry.Path+"/")
		default:
			names = append(names, entry.Path)
		}
	}
	if len(entries) == 0 {
		return Plan{Result: "The folder is empty."}, named(dir, err)
	}
	return env.lines(names, "The folder holds nothing that can be listed.", skipped.Note("Not listed")), named(dir, err)
}

func outline(_ context.Context, env Env, arguments pathArguments) (Plan, error) {
	name, _ := env.splitLines(arguments.Path)
	source, err := env.load(name)
	if err != nil {
		return Plan{}, err
	}
	if source.Language == nil {
		return Plan{}, fmt.Errorf("%s is in no language that can be outlined: read it instead", source.Path)
	}
	if len(source.Text) > extractors.MaxParseBytes {
		return Plan{}, fmt.Errorf("%s is too large to be outlined: search it instead", source.Path)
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
	return env.withEncodingNotes(env.lines(lines, "No declarations were found."), source.Path), nil
}
