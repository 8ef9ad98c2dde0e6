package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/command/workflow"
	"aiserve/assistant/event"
	"aiserve/assistant/gate"
	"aiserve/assistant/session"
	"aiserve/assistant/support/spelling"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

const dryRunFlag = "--dry-run"

// Workflow checks the whole of a workflow, and then runs it as one turn.
type Workflow struct {
	File      string   // a path, or a workflow's name
	Variables []string // NAME=VALUE
	DryRun    bool     // only check the file and list its steps
}

func (w Workflow) String() string {
	words := []string{"/workflow", quoteWord(w.File)}
	for _, variable := range w.Variables {
		words = append(words, quoteWord(variable))
	}
	if w.DryRun {
		words = append(words, dryRunFlag)
	}
	return strings.Join(words, " ")
}

func runWorkflow(ctx context.Context, env *Env, argument string) (Result, error) {
	words, err := splitWords(argument)
	if err != nil {
		return Result{}, err
	}
	dryRun := slices.Contains(words, dryRunFlag)
	words = slices.DeleteFunc(words, func(word string) bool { return word == dryRunFlag })
	if len(words) == 0 {
		return Result{}, event.BadRequest("write /workflow FILE [NAME=VALUE]... [%s]", dryRunFlag)
	}
	return Workflow{File: words[0], Variables: words[1:], DryRun: dryRun}.run(ctx, env)
}

func (w Workflow) run(ctx context.Context, env *Env) (Result, error) {
	parsed, err := w.load(env.Session)
	if err != nil {
		return Result{}, err
	}
	name := textutil.Brief(parsed.Name, textutil.TitleLength)
	if w.DryRun {
		return reply("%s has no faults. Nothing was run. Its steps:\n\n%s\n", name, textutil.Fenced("", strings.TrimSuffix(parsed.Plan(), "\n")))
	}
	if err := env.Gate.CheckWritable(); err != nil && slices.ContainsFunc(parsed.All(), (*workflow.Step).HasEffect) {
		return Result{}, err
	}
	executor := &workflowExecutor{env: env, name: parsed.Name, read: map[string]*tool.Draft{}}
	err = parsed.Run(ctx, executor)
	executor.step.SetStatus(gate.StatusOf(err))
	if err != nil {
		return Result{}, fmt.Errorf("the workflow stopped at %w", err)
	}
	env.Session.UI.Notice("The workflow %s has finished.", name)
	return Result{}, nil
}

func (w Workflow) load(s *session.Session) (parsed *workflow.Workflow, err error) {
	given := workflow.Values{}
	for _, variable := range w.Variables {
		name, value, assigned := strings.Cut(variable, "=")
		if !assigned || name == "" {
			return nil, event.BadRequest("%.40q is neither NAME=VALUE nor %s (put a value in quotes if it holds spaces)", variable, dryRunFlag)
		}
		given[name] = value
	}
	name, text, err := readWorkflow(s, w.File)
	if err == nil {
		parsed, err = workflow.Parse(name, text, given)
	}
	if _, faulty := errors.AsType[*workflow.Faults](err); faulty {
		return nil, event.BadRequest("no step was run, since the workflow has faults:\n%w", err)
	}
	if err != nil {
		return nil, event.BadRequest("%w", err)
	}
	return parsed, nil
}

func isYAML(name string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(name)))
}

// readWorkflow reads a file, with its unsaved changes, or one of the workflows that have names.
func readWorkflow(s *session.Session, wanted string) (name, text string, err error) {
	view, err := s.View()
	if err != nil {
		return "", "", err
	}
	path := wanted
	if !isYAML(wanted) {
		if path, err = findWorkflow(s, wanted); err != nil {
			return "", "", err
		}
	} else if !filepath.IsAbs(path) {
		path = view.Abs(wanted)
	}
	// Error messages quote the file, so it must not be a link to something else, or a private file.
	name, inside := workspace.Relative(view.Root, workspace.RealPath(path))
	switch document := view.Buffer(name); {
	case !isYAML(workspace.RealPath(path)) || inside && view.Confidential(name, false):
		return "", "", fmt.Errorf("%s is private, or a link to a file of another kind", wanted)
	case inside && document != nil && document.Unsaved():
		text, _ = view.MergedText(document) // In a conflict, the user's text wins.
		return name, workspace.Decode(text), nil
	case !inside:
		name = path
	}
	if text, err = workspace.ReadText(path); err != nil {
		return "", "", fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return name, text, nil
}

func findWorkflow(s *session.Session, wanted string) (path string, err error) {
	var names []string
	for _, base := range []string{s.Projects.Sources().ConfigDir(), filepath.Join(s.Code.Root, ".aiserve")} {
		entries, _ := os.ReadDir(filepath.Join(base, "workflows")) // Most people have no such folder.
		for _, entry := range entries {
			name := strings.ToLower(strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name())))
			if !isYAML(entry.Name()) || !filepath.IsAbs(base) {
				continue
			}
			if name == strings.ToLower(wanted) {
				return filepath.Join(base, "workflows", entry.Name()), nil
			}
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return "", fmt.Errorf("%q is no workflow: give a file whose name ends in .yaml", wanted)
	}
	return "", fmt.Errorf("there is no workflow %q%s", wanted, spelling.Hint(wanted, names))
}
