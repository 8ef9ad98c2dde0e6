package assistant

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
	"aiserve/assistant/config"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/support/spelling"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// DryRun is the word with which /workflow only checks a file, and lists its steps.
const DryRun = "--dry-run"

// workflow checks the whole of a workflow, and then runs it as one turn.
func (t *running) workflow(ctx context.Context, argument string) (string, error) {
	w, dry, err := t.loadWorkflow(argument)
	switch {
	case err != nil:
		return "", err
	case dry:
		return t.assistant.Mask(fmt.Sprintf("%s has no faults. Nothing was run. Its steps:\n\n%s\n", textutil.Brief(w.Name, textutil.TitleLength), textutil.Fenced("", strings.TrimSuffix(w.Plan(), "\n")))), nil
	case t.mode() == config.ReadOnly && slices.ContainsFunc(w.All(), (*workflow.Step).HasEffect):
		return "", errReadOnly
	}
	if err := w.Run(ctx, &performer{running: t, name: w.Name, read: map[string]*tool.Draft{}}); err != nil {
		return "", fmt.Errorf("the workflow stopped at %w", err)
	}
	t.outcome.Finish = model.Stop
	t.notice("The workflow %s has finished.", textutil.Brief(w.Name, textutil.TitleLength))
	return "", nil
}

func (t *running) loadWorkflow(argument string) (w *workflow.Workflow, dry bool, err error) {
	all, err := words(argument)
	if err != nil {
		return nil, false, err
	}
	dry, all = slices.Contains(all, DryRun), slices.DeleteFunc(all, func(word string) bool { return word == DryRun })
	if len(all) == 0 {
		return nil, false, badTurn("write /workflow FILE [NAME=VALUE]... [%s]", DryRun)
	}
	given := workflow.Values{}
	for _, word := range all[1:] {
		name, value, assigned := strings.Cut(word, "=")
		if !assigned || name == "" {
			return nil, false, badTurn("%.40q is neither NAME=VALUE nor %s (put a value in quotes if it holds spaces)", word, DryRun)
		}
		given[name] = value
	}
	name, text, err := t.readWorkflow(all[0])
	if err == nil {
		w, err = workflow.Parse(name, text, given)
	}
	if _, faulty := errors.AsType[*workflow.Faults](err); faulty {
		return nil, false, badTurn("no step was run, since the workflow has faults:\n%w", err)
	} else if err != nil {
		return nil, false, badTurn("%w", err)
	}
	return w, dry, nil
}

func isYAML(name string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(name)))
}

// readWorkflow reads a file, with its unsaved changes, or one of the workflows that have names.
func (t *running) readWorkflow(wanted string) (name, text string, err error) {
	view, err := t.assistant.view(t.now(), t.code.root)
	if err != nil {
		return "", "", err
	}
	path := wanted
	if !isYAML(wanted) {
		if path, err = t.workflowNamed(wanted); err != nil {
			return "", "", err
		}
	} else if !filepath.IsAbs(path) {
		path = view.Abs(wanted)
	}
	// Its faults quote it, so it must not be a link to something else, or a private file.
	name, inside := workspace.Relative(view.Root, workspace.RealPath(path))
	switch document := view.Buffer(name); {
	case !isYAML(workspace.RealPath(path)) || inside && view.Confidential(name, false):
		return "", "", fmt.Errorf("%s is private, or a link to a file of another kind", wanted)
	case inside && document != nil && document.Unsaved():
		return name, workspace.Decode(document.Text), nil
	case !inside:
		name = path
	}
	if text, err = workspace.ReadText(path); err != nil {
		return "", "", fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return name, text, nil
}

func (t *running) workflowNamed(wanted string) (path string, err error) {
	var names []string
	for _, base := range []string{t.assistant.Sources().ConfigDir(), filepath.Join(t.code.root, ".aiserve")} {
		entries, _ := os.ReadDir(filepath.Join(base, "workflows")) // most people have no such folder
		for _, entry := range entries {
			name := strings.ToLower(strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name())))
			if !isYAML(entry.Name()) || !filepath.IsAbs(base) {
				continue
			} else if names = append(names, name); name == strings.ToLower(wanted) {
				return filepath.Join(base, "workflows", entry.Name()), nil
			}
		}
	}
	if len(names) == 0 {
		return "", fmt.Errorf("%q is no workflow: give a file whose name ends in .yaml", wanted)
	}
	return "", fmt.Errorf("there is no workflow %q%s", wanted, spelling.Hint(wanted, names))
}
