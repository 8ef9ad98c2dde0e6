package assistant

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/agent/rewrite"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	"aiserve/assistant/command/workflow"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
	"aiserve/extractors"
)

// performer takes a workflow's steps the way that everything else goes: to the model through ask,
// and to files and commands through the gate.
type performer struct {
	*running
	name string
	read map[string]*tool.Draft // each file as it was read, so that a write merges with later changes
}

func (p *performer) Announce(progress string) {
	p.host.Emit(Event{Type: ToolEvent, Name: "step", Text: textutil.Brief(p.assistant.Mask(progress), 2*textutil.TitleLength)})
}

func (p *performer) Perform(ctx context.Context, action workflow.Action) (string, error) {
	roots := p.Editor.Roots
	p.Editor = p.now() // a question must see what earlier steps did
	p.Editor.Roots = roots
	env, err := p.toolEnv(ctx)
	if err != nil {
		return "", err
	}
	switch text := action.Text; action.Type {
	case workflow.ReadFile:
		return p.readFile(env, text["path"])
	case workflow.WriteFile:
		return "", p.writeFile(ctx, env, text["path"], text["content"])
	case workflow.AICall:
		return p.call(ctx, action)
	case workflow.Edit:
		return p.edit(ctx, env, action)
	case workflow.ExtractCode:
		return extractCode(text["from"], strings.ToLower(text["language"]))
	case workflow.Run:
		return p.command(ctx, action)
	case workflow.SQL:
		output, failed, err := p.runSQL(ctx, text["query"], text["database"])
		if failed {
			err = workflow.Failf("%s", textutil.Brief(output, 2*textutil.TitleLength))
		}
		return output, err
	default:
		p.say(p.assistant.Mask(text["text"]), true)
		return "", nil
	}
}

func (p *performer) readFile(env tool.Env, written string) (string, error) {
	name, err := env.Resolve(written, false)
	if err != nil {
		return "", err
	}
	text, err := env.Files.Read(name)
	if err != nil {
		return "", workflow.Failf("%s: %w", written, err)
	}
	env.Masker.Learn(text)
	if draft, err := env.Draft(name); err == nil { // else it cannot be written either
		p.read[name], text = draft, draft.Text
	}
	return text, nil
}

func (p *performer) writeFile(ctx context.Context, env tool.Env, name, content string) (err error) {
	draft, err := env.Draft(name)
	if err != nil {
		return err
	}
	earlier, warning := p.read[draft.Path], ""
	delete(p.read, draft.Path)
	if earlier == nil {
		earlier, draft.Anew = draft, isProse(draft.Path)
	}
	// A report that quotes a placeholder must not come to hold the secret.
	if content = workspace.Decode(content); isProse(draft.Path) {
		content = restoreOwn(env.Masker, earlier.Text+draft.Text, content)
	} else if content, err = env.Unmask(earlier, content); err != nil {
		return err
	}
	if content != earlier.Text {
		draft = earlier
	} else if content != draft.Text {
		warning = " It takes back what has changed there since the workflow read it."
	}
	draft.Text = content
	return p.save(ctx, warning, draft)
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

// question stands alone: it has no earlier turns, and only the workflow's author can mention code in it.
func (p *performer) question(action workflow.Action) question {
	return question{
		text: action.Text["prompt"], title: fmt.Sprintf("%s, step %s", p.name, action.Number), model: action.Text["model"],
		step: true, fresh: true, whole: true, noTools: !action.Tools, alone: true, gather: mentioning(action.Authored),
	}
}

func (p *performer) call(ctx context.Context, action workflow.Action) (string, error) {
	if strings.TrimSpace(action.Text["prompt"]) == "" {
		return "", errors.New("the prompt is empty")
	}
	return p.answerTo(ctx, p.question(action))
}

// answerTo returns a reply only if it is complete.
func (t *running) answerTo(ctx context.Context, q question) (string, error) {
	switch err := t.ask(ctx, q); {
	case err != nil:
		return "", err
	case t.outcome.Finish != model.Stop:
		t.outcome.Finish = ""
		return "", errors.New("the reply is incomplete, so it was not used")
	case strings.TrimSpace(t.lastAnswer) == "":
		return "", errors.New("the reply is empty")
	}
	return t.lastAnswer, nil
}

// edit is /edit with the whole of a file selected.
func (p *performer) edit(ctx context.Context, env tool.Env, action workflow.Action) (string, error) {
	draft, err := env.Draft(action.Text["path"])
	if err != nil {
		return "", err
	} else if !env.Files.IsFile(draft.Path) {
		return "", workflow.Failf("%s: %w", draft.Path, fs.ErrNotExist)
	}
	delete(p.read, draft.Path)
	defer func(was *workspace.Location) { p.Location = was }(p.Location)
	p.Location = &workspace.Location{URI: workspace.URIOf(env.Files.Abs(draft.Path))}
	p.Location.Range.End.Line = math.MaxInt32

	q := p.question(action)
	q.text, q.alone = prompt.Text("edit")+"\n\n"+q.text, false
	q.aim = func(env tool.Env, focus *gather.Focus) (*rewrite.Target, error) {
		return rewrite.AtSpan(env, focus, extractors.Span{End: len(focus.Text)})
	}
	reply, err := p.answerTo(ctx, q)
	outcome := history.Since(p.entries, history.Question)
	switch {
	case err != nil:
		return "", err
	case history.Last(outcome, history.Proposal).ID != "":
		return "", errors.New("the edit was not applied")
	case history.Last(outcome, history.Edit).ID == "":
		return reply, workflow.Failf("the reply did not change %s", draft.Path)
	}
	return reply, nil
}

// extractCode takes the one code block of a text. It never guesses between two.
func extractCode(text, language string) (string, error) {
	blocks := edit.Blocks(workspace.Decode(text))
	if len(blocks) > 0 && blocks[len(blocks)-1].Unclosed != "" {
		return "", workflow.Failf("a code block is not closed")
	}
	in := func(wanted string) []edit.Block {
		return slices.DeleteFunc(slices.Clone(blocks), func(b edit.Block) bool { return !sameLanguage(b, wanted) })
	}
	if language != "" && len(in(language)) > 0 {
		blocks = in(language)
	} else if language != "" {
		blocks = in("") // small models often name none
	}
	if len(blocks) != 1 {
		return "", workflow.Failf("one code block is needed, and the text has %d%s", len(blocks), strings.TrimSuffix(" in "+language, " in "))
	} else if strings.TrimSpace(blocks[0].Code) == "" {
		return "", workflow.Failf("the code block is empty")
	}
	return blocks[0].Code, nil
}

// sameLanguage knows that py is python, and sqlite is sql.
func sameLanguage(b edit.Block, name string) bool {
	other := edit.Block{Language: name}
	known := extractors.Detect("x."+name, name, "")
	return b.Language == name || isSQL(b) && isSQL(other) || isShell(b) && isShell(other) ||
		known != nil && known == extractors.Detect("x."+b.Language, b.Language, "")
}

func (p *performer) command(ctx context.Context, action workflow.Action) (string, error) {
	shell := tool.Shell{Line: action.Script.Line, Network: action.Network}
	for _, entry := range action.Environment {
		restored, _ := p.assistant.masker().Restore(entry) // the command may write it over the secret itself
		shell.Values = append(shell.Values, restored)
	}
	if !p.permitsShell(ctx, shell, false) {
		return "", errRefused
	}
	result, err := p.runShell(ctx, shell)
	if err == nil && result.Failed {
		err = workflow.Failf("%s", result.Ending)
	}
	return strings.TrimRight(result.Output, "\n"), err
}

func (p *performer) Files(ctx context.Context, pattern string, limit int) (names []string, err error) {
	view, err := p.assistant.view(p.now(), p.code.root)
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
