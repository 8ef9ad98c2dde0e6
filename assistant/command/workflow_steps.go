package command

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"aiserve/assistant/agent"
	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/agent/rewrite"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	"aiserve/assistant/command/workflow"
	"aiserve/assistant/event"
	"aiserve/assistant/gate"
	"aiserve/assistant/session"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
	"aiserve/extractors"
)

// workflowExecutor performs a workflow's steps. Like everything else, they reach the model through
// the agent, and files and commands through the gate.
type workflowExecutor struct {
	env  *Env
	name string
	step *session.ToolCall      // the step that is running; nil before the first
	read map[string]*tool.Draft // each file as it was read, so that a write merges with later changes
}

func (w *workflowExecutor) Announce(progress string) {
	w.step.SetStatus(event.Done)
	w.step = w.env.Session.UI.StartStep("step", progress)
}

func (w *workflowExecutor) Perform(ctx context.Context, action workflow.Action) (string, error) {
	w.env.Session.Reload()
	output, err := w.perform(ctx, action)
	w.step.SetStatus(gate.StatusOf(err))
	return output, err
}

func (w *workflowExecutor) perform(ctx context.Context, action workflow.Action) (string, error) {
	files, err := w.env.files(ctx)
	if err != nil {
		return "", err
	}
	switch text := action.Text; action.Type {
	case workflow.ReadFile:
		return w.readFile(files, text["path"])
	case workflow.WriteFile:
		return "", w.writeFile(ctx, files, text["path"], text["content"])
	case workflow.AICall:
		return w.askModel(ctx, action)
	case workflow.Edit:
		return w.editFile(ctx, files, action)
	case workflow.ExtractCode:
		return extractCode(text["from"], strings.ToLower(text["language"]))
	case workflow.Run:
		return w.runCommand(ctx, action)
	case workflow.SQL:
		output, failed, err := runSQL(ctx, w.env, text["query"], text["database"])
		if failed {
			err = workflow.Failf("%s", textutil.Brief(output, 2*textutil.TitleLength))
		}
		return output, err
	default:
		w.env.Session.UI.Say(text["text"])
		return "", nil
	}
}

func (w *workflowExecutor) readFile(files tool.Env, written string) (string, error) {
	name, err := files.Resolve(written, false)
	if err != nil {
		return "", err
	}
	text, err := files.Files.Read(name)
	if err != nil {
		return "", workflow.Failf("%s: %w", written, err)
	}
	files.Masker.Learn(text)
	if draft, err := files.Draft(name); err == nil { // else it cannot be written either
		w.read[name], text = draft, draft.Text
	}
	return text, nil
}

func (w *workflowExecutor) writeFile(ctx context.Context, files tool.Env, name, content string) (err error) {
	draft, err := files.Draft(name)
	if err != nil {
		return err
	}
	earlier, warning := w.read[draft.Path], ""
	delete(w.read, draft.Path)
	if earlier == nil {
		earlier, draft.Anew = draft, isProse(draft.Path)
	}
	// A report that quotes a placeholder must not come to hold the secret.
	if content = workspace.Decode(content); isProse(draft.Path) {
		content = restoreOwn(files.Masker, earlier.Text+draft.Text, content)
	} else if content, err = files.Unmask(earlier, content); err != nil {
		return err
	}
	if content != earlier.Text {
		draft = earlier
	} else if content != draft.Text {
		warning = " It takes back what has changed there since the workflow read it."
	}
	draft.Text = content
	return saveDrafts(ctx, w.env, warning, draft)
}

func isProse(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".txt", ".rst", ".log"}, strings.ToLower(path.Ext(name)))
}

// restoreOwn puts back only the secrets that a file holds already.
func restoreOwn(masker *redact.Masker, file, text string) string {
	masked, pieces := masker.Mask(file), strings.Split(text, redact.Prefix)
	for i, piece := range pieces[1:] {
		digits := piece[:len(piece)-len(strings.TrimLeft(piece, "0123456789abcdef"))]
		if pieces[i+1] = redact.Prefix + piece; strings.Contains(masked, redact.Prefix+digits) {
			pieces[i+1], _ = masker.Restore(pieces[i+1]) // one that is unknown stays
		}
	}
	return strings.Join(pieces, "")
}

// request has no earlier turns, and only the workflow's author can mention code in it.
func (w *workflowExecutor) request(action workflow.Action) agent.Request {
	request := w.env.withoutSelection(action.Text["prompt"], agent.MentionsOnly)
	request.Title, request.Model = fmt.Sprintf("%s, step %s", w.name, action.Number), action.Text["model"]
	request.Kind, request.History = agent.WorkflowStep, agent.Standalone
	request.Code.MentionsIn = action.Authored
	request.Code.Editor = w.env.Session.EditorNow() // The question must see what earlier steps have done.
	if !action.Tools {
		request.Tools = agent.NoTools
	}
	return request
}

func (w *workflowExecutor) askModel(ctx context.Context, action workflow.Action) (string, error) {
	if strings.TrimSpace(action.Text["prompt"]) == "" {
		return "", errors.New("the prompt is empty")
	}
	result, err := w.env.askForWhole(ctx, w.request(action))
	if err != nil {
		return "", err
	}
	return result.Answer, nil
}

// editFile is /edit with the whole of a file selected.
func (w *workflowExecutor) editFile(ctx context.Context, files tool.Env, action workflow.Action) (string, error) {
	draft, err := files.Draft(action.Text["path"])
	if err != nil {
		return "", err
	}
	if !files.Files.IsFile(draft.Path) {
		return "", workflow.Failf("%s: %w", draft.Path, fs.ErrNotExist)
	}
	delete(w.read, draft.Path)
	request := w.request(action)
	instruction, _, _ := strings.Cut(request.Text, "\n\n") // what follows is often a command's output
	request.Text = prompt.Text("edit") + "\n\n" + request.Text
	request.Code.Location = workspace.WholeFile(workspace.URIOf(files.Files.Abs(draft.Path)))
	request.Rewrite = &agent.Rewrite{Instruction: instruction, Aim: func(files tool.Env, focus *gather.Focus) (*rewrite.Target, error) {
		return rewrite.AtSpan(files, focus, extractors.Span{End: len(focus.Text)})
	}}
	result, err := w.env.askForWhole(ctx, request)
	switch {
	case err != nil:
		return "", err
	case result.Edits == agent.EditNotApplied:
		return "", errors.New("the edit was not applied")
	case result.Edits == agent.NoEdit:
		return result.Answer, workflow.Failf("the reply did not change %s", draft.Path)
	}
	return result.Answer, nil
}

func (w *workflowExecutor) runCommand(ctx context.Context, action workflow.Action) (string, error) {
	command := gate.Command{Line: action.Script.Line, Network: action.Network}
	for _, variable := range action.Environment {
		restored, _ := w.env.Session.Masker().Restore(variable) // The command may write the value over the secret itself.
		command.Variables = append(command.Variables, restored)
	}
	result, err := runShell(ctx, w.env, command)
	if err == nil && result.Failed {
		err = workflow.Failf("%s", result.Ending)
	}
	return strings.TrimRight(result.Output, "\n"), err
}

func (w *workflowExecutor) Files(ctx context.Context, pattern string, limit int) (names []string, err error) {
	view, err := w.env.Session.View()
	if err != nil {
		return nil, err
	}
	pattern = path.Clean(pattern)
	top, _ := doublestar.SplitPattern(pattern)
	if !filepath.IsLocal(top) {
		return nil, fmt.Errorf("%s: %w", pattern, workspace.ErrOutside)
	}
	for entries := range index.Walk(view, top, func() bool { return len(names) > limit || ctx.Err() != nil }) {
		for _, entry := range entries {
			if doublestar.MatchUnvalidated(pattern, entry.Path) {
				names = append(names, entry.Path)
			}
		}
	}
	return names, ctx.Err()
}
