package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/config"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/spelling"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

const (
	maxRepeats     = 3 // of one call, with no edit in between
	maxParallel    = 4
	maxResultBytes = 90_000
)

// offeredTools lists what the model may call in this mode. MCP servers start here, on first need.
func (t *running) offeredTools(ctx context.Context, x *exchange) []tool.Tool {
	if t.assistant.refusals.has(x.endpoint, toolsFeature) || x.question.noTools || !t.settings.Tools || !t.inWorkspace() {
		return nil
	}
	if t.mode() == config.ReadOnly {
		return slices.DeleteFunc(tool.Builtin(), func(each tool.Tool) bool { return each.Effect })
	}
	foreign, problems := t.home.servers.Tools(ctx, t.settings.MCP, t.home.root, t.environment)
	for _, problem := range problems {
		t.noticeOnce(problem.Error())
	}
	return append(tool.Builtin(), foreign...)
}

// inWorkspace reports whether the turn's root is one that the user opened, or with none open, a
// project of its own. The folder around a stray file is not the model's to explore.
func (t *running) inWorkspace() bool {
	_, holdsHome := workspace.Relative(t.code.root, t.assistant.userHome())
	return slices.Contains(t.Editor.Roots, t.code.root) || len(t.Editor.Roots) == 0 && t.code.root != "" && !holdsHome
}

// environment is the user's, without secrets.
func (t *running) environment() []string { return sandbox.Scrub(os.Environ(), t.assistant.Mask) }

// toolEnv shows the workspace as it is at this moment, not as it was when the turn began.
func (t *running) toolEnv(ctx context.Context) (tool.Env, error) {
	view, err := t.assistant.view(t.now(), t.code.root)
	if err != nil {
		return tool.Env{}, err
	}
	return tool.Env{Files: t.code.index.Peek(ctx, view), Masker: t.assistant.masker(), Limit: t.resultLimit()}, nil
}

func (t *running) resultLimit() int {
	if t.exchange != nil {
		return t.exchange.budget.Result
	}
	return t.budget(t.configuredWindow()).Result / 4
}

type prepared struct {
	tool.Plan
	err error
}

// useTools gives every call a result, in order. Reads that stand together run side by side; an
// effect is prepared only when all before it has been done.
func (t *running) useTools(ctx context.Context, calls []model.Call) (halt error) {
	for len(calls) > 0 && ctx.Err() == nil && halt == nil {
		n := slices.IndexFunc(calls, func(call model.Call) bool { return t.toolFor(call).Effect })
		if n < 0 {
			n = len(calls)
		}
		batch := calls[:min(max(n, 1), maxParallel)]
		plans := make([]prepared, len(batch))
		var work sync.WaitGroup
		for i, call := range batch {
			key := model.Call{Name: call.Name, Arguments: gjson.Get(call.Arguments, `@pretty:{"sortKeys":true}`).Raw}
			if t.exchange.calls[key]++; t.exchange.calls[key] > maxRepeats {
				halt = halted(fmt.Sprintf("The model was stopped, since it kept repeating the same call of %s.", call.Name))
				plans[i].err = errors.New("not done: you have made this same call three times already")
				continue
			}
			t.host.Emit(Event{Type: ToolEvent, Name: call.Name, Text: t.assistant.Mask(subjectOf(call))})
			work.Go(func() { plans[i] = t.prepare(ctx, call) })
		}
		work.Wait()
		for i, call := range batch {
			t.answerCall(ctx, call, plans[i])
		}
		calls = calls[len(batch):]
	}
	return halt
}

func (t *running) toolFor(call model.Call) tool.Tool {
	var names []string
	for _, each := range t.exchange.tools {
		if names = append(names, each.Name); each.Name == call.Name {
			return each
		}
	}
	return tool.Tool{Prepare: func(context.Context, tool.Env, string) (tool.Plan, error) {
		if t.mode() == config.ReadOnly && slices.ContainsFunc(tool.Builtin(), func(each tool.Tool) bool { return each.Name == call.Name }) {
			return tool.Plan{}, errReadOnly
		}
		return tool.Plan{}, fmt.Errorf("there is no tool %.80q%s", call.Name, spelling.Hint(call.Name, names))
	}}
}

func (t *running) prepare(ctx context.Context, call model.Call) (p prepared) {
	defer survive(&p.err)
	env, err := t.toolEnv(ctx)
	if err != nil {
		return prepared{err: err}
	}
	p.Plan, p.err = t.toolFor(call).Prepare(ctx, env, call.Arguments)
	return p
}

func (t *running) answerCall(ctx context.Context, call model.Call, p prepared) {
	result := t.newEntry(history.Result)
	if _, broken := errors.AsType[*tool.SyntaxError](p.err); broken && !t.mayRepair(p.Edit, p.err) {
		p.err = fmt.Errorf("%w. The user has been told; do not try this edit again", p.err)
	}
	if p.err == nil {
		result.Read = p.Read
		p.Result, p.err = t.carryOut(ctx, p.Plan, "")
	}
	if result.CallID, result.Text = call.ID, p.Result; p.err != nil {
		result.Text = "Error: " + p.err.Error()
	}
	if len(p.Edit) > 0 {
		t.exchange.proposed = true
		result.Read = writtenBy(p.Edit, p.err)
	}
	result.Text = t.capped(cmp.Or(result.Text, "Done."))
	t.record(result)
}

// writtenBy notes that the model knows the files that it has changed.
func writtenBy(set edit.Set, failure error) map[string]string {
	digests := map[string]string{}
	for _, change := range set {
		if failure == nil {
			digests[change.Path] = tool.Digest(workspace.Decode(change.After))
		}
	}
	return digests
}

// capped masks a result before it cuts it, so that no secret is left in half.
func (t *running) capped(text string) string {
	text, limit := t.assistant.Mask(strings.ToValidUTF8(text, "\uFFFD")), t.resultLimit()
	for short, _ := prompt.Shorten(text, limit); ; short, _ = prompt.Shorten(short, limit) {
		if limit /= 2; len(short) <= maxResultBytes {
			return short
		}
	}
}

// subjectOf is what a call is about, in a few words.
func subjectOf(call model.Call) string {
	arguments := gjson.Parse(call.Arguments)
	for _, field := range []string{"command", "query", "symbol", "path", "edits.0.path"} {
		if subject := arguments.Get(field).Str; subject != "" {
			return textutil.Brief(subject, textutil.TitleLength)
		}
	}
	return ""
}
