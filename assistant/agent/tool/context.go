package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/support/marker"
	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// ContextTool is the name of the tool that gives another agent the code that a question would send.
const ContextTool = "context"

// Lookups returns the tools that are offered to other agents. None has an effect.
func Lookups() []Tool { return slices.Clone(lookups()) }

var lookups = sync.OnceValue(func() []Tool {
	const description = "Get the code needed to understand or change something, in one call and far fewer tokens than whole files. " +
		"With path and line: the declaration there, and the types and functions that it uses. For its callers, use references. " +
		"With only a question: the code that its words point to."
	shared := slices.DeleteFunc(Builtin(), func(each Tool) bool {
		return !slices.Contains([]string{"definition", "references", "outline"}, each.Name)
	})
	return append([]Tool{Define(ContextTool, description, gatherContext)}, shared...)
})

type contextArguments struct {
	Path     string `json:"path,omitempty" jsonschema:"A file, from the workspace root"`
	Line     *int   `json:"line,omitempty" jsonschema:"A line in the declaration, from 1. With none, the whole file is meant"`
	Question string `json:"question,omitempty" jsonschema:"What you want to know. It may name code as @file, @file:10-20, @folder or @Symbol"`
}

func gatherContext(ctx context.Context, env Env, arguments contextArguments) (Plan, error) {
	request := gather.Request{Question: arguments.Question, Budget: env.Limit, Purpose: gather.LookingUp}
	switch {
	case arguments.Path != "":
		focus, err := env.focusAt(arguments.Path, arguments.Line)
		if err != nil {
			return Plan{}, err
		}
		request.Focus, request.Bare = focus, true
	case arguments.Line != nil:
		return Plan{}, errors.New(`"line" needs a "path"`)
	case strings.TrimSpace(arguments.Question) == "":
		return Plan{}, errors.New(`give a "path" or a "question"`)
	}
	found := gather.Gather(ctx, env.Files, env.Masker, request)
	var complaints []string
	for _, word := range found.Unknown {
		complaints = append(complaints, fmt.Sprintf("@%.200s was not found.%s", word, didYouMean(cmp.Or(env.similarSymbol(word), env.similarFile(word)))))
	}
	if len(complaints) > 0 && arguments.Path == "" && len(complaints) == len(strings.Fields(arguments.Question)) {
		return Plan{}, errors.New(strings.Join(complaints, " ")) // Code that matches the slip would pass for what was meant.
	}
	if len(found.Slices) == 0 {
		found.Text = "No code was found for that. Name a file or a symbol.\n"
	}
	if len(complaints) > 0 {
		found.Text = marker.Note(strings.Join(complaints, " ")) + "\n" + found.Text
	}
	if env.Files.Partial() {
		found.Notices = append(found.Notices, "Some files have not been indexed.")
	}
	for _, notice := range found.Notices {
		found.Text += marker.Note(notice) + "\n"
	}
	return Plan{Result: found.Text}, nil
}

// focusAt is a cursor on a line, a selection of the lines that end the path, or else of the whole file.
func (e Env) focusAt(written string, line *int) (*gather.Focus, error) {
	written, lines := e.splitLines(written)
	if line != nil {
		lines = &extractors.Lines{First: *line - 1, Last: *line - 1}
	}
	name, err := e.Resolve(written, false)
	if err != nil {
		return nil, err
	}
	if e.Files.IsFolder(name) {
		return nil, fmt.Errorf("%s is a folder: name it in the question, as @%s", name, name)
	}
	source, err := e.load(name)
	if err != nil {
		return nil, err
	}
	location := workspace.WholeFile(workspace.URIOf(e.Files.Abs(name)))
	if lines != nil {
		if lines.First < 0 || lines.First >= source.LineCount() {
			return nil, fmt.Errorf("%s has lines 1 to %d, so there is no line %d", name, source.LineCount(), lines.First+1)
		}
		cursor := workspace.Position{Line: lines.First}
		location.Range = workspace.Range{Start: cursor, End: cursor}
		if lines.Last > lines.First {
			location.Range.End = workspace.Position{Line: lines.Last + 1}
		}
	}
	return gather.Locate(e.Files, *location)
}
