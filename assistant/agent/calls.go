package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/event"
	"aiserve/assistant/gate"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/recovery"
	"aiserve/assistant/support/spelling"
	"aiserve/assistant/support/textutil"
)

const maxParallel = 4

// callRunner runs the model's tool calls for one question.
type callRunner struct {
	Deps
	edits   *editTracker
	repeats repeatDetector
	watch   diagnosticWatch
}

// pendingCall is a call that has been prepared, and has no result yet.
type pendingCall struct {
	model.Call
	progress *session.ToolCall
	plan     tool.Plan
	err      error
	endsStep bool
}

// run gives every call a result of at most limit tokens, in order. Neighbouring reads run side by
// side. A call with an effect is prepared only when all calls before it are done.
func (r *callRunner) run(ctx context.Context, calls []model.Call, tools []tool.Tool, limit int) (halt error) {
	for len(calls) > 0 && ctx.Err() == nil && halt == nil {
		reads := slices.IndexFunc(calls, func(call model.Call) bool {
			found, _ := r.find(tools, call.Name)
			return found.HasEffect || found.Name == exploreTool // A sub-agent uses the turn's model client, so it runs alone too.
		})
		if reads < 0 {
			reads = len(calls)
		}
		r.Gate.CheckJobs(ctx)
		if err := r.Session.LearnEnvFiles(ctx); err != nil {
			return err
		}
		batch := make([]pendingCall, min(max(reads, 1), maxParallel))
		var preparing sync.WaitGroup
		for i := range batch {
			pending := &batch[i]
			pending.Call, pending.progress = calls[i], r.Session.UI.StartCall(calls[i])
			if r.repeats.isStuck(pending.Call, i >= reads, r.Gate.Changes()) {
				halt = errRepeats(pending.Call)
				pending.err = errors.New("not done: you keep making this same call")
				continue
			}
			preparing.Go(func() { pending.plan, pending.err = r.prepare(ctx, tools, pending.Call, limit) })
		}
		preparing.Wait()
		for _, pending := range batch {
			calls = calls[1:]
			pending.endsStep = len(calls) == 0
			r.finish(ctx, pending, limit)
			if r.repeats.wasInVain(pending.Call) {
				halt = errRepeats(pending.Call)
			}
		}
	}
	return halt
}

func errRepeats(call model.Call) error {
	return haltError(fmt.Sprintf("The model was stopped, since it kept repeating the same call of %s.", call.Name))
}

func (r *callRunner) find(tools []tool.Tool, name string) (tool.Tool, error) {
	var names []string
	for _, each := range tools {
		if each.Name == name {
			return each, nil
		}
		if i := slices.IndexFunc(each.Deferred, func(deferred tool.Tool) bool { return deferred.Name == name }); i >= 0 {
			return each.Deferred[i], nil
		}
		names = append(names, each.Name)
	}
	builtin := slices.ContainsFunc(tool.Builtin(), func(each tool.Tool) bool { return each.Name == name })
	if err := r.Gate.CheckWritable(); err != nil && builtin {
		return tool.Tool{}, err
	}
	return tool.Tool{}, fmt.Errorf("there is no tool %.80q%s", name, spelling.Hint(name, names))
}

func (r *callRunner) prepare(ctx context.Context, tools []tool.Tool, call model.Call, limit int) (_ tool.Plan, err error) {
	defer recovery.Recover(&err)
	found, err := r.find(tools, call.Name)
	if err != nil {
		return tool.Plan{}, err
	}
	env, err := ToolEnv(ctx, r.Session, limit)
	if err != nil {
		return tool.Plan{}, err
	}
	env.KnowsWhole = func(path, digest string) bool { return knowsWhole(r.Session.Log(), path, digest) }
	plan, err := found.Prepare(ctx, env, call.Arguments)
	plan.Notices = append(plan.Notices, env.Files.IgnoreFileNotices()...)
	return plan, err
}

// finish has the gate carry out a call's effect, if it has one, and stores the call's result.
func (r *callRunner) finish(ctx context.Context, call pendingCall, limit int) {
	for _, notice := range call.plan.Notices {
		r.Session.UI.NoticeOn(notice, notice)
	}
	text, read, whole, err := call.plan.Result, call.plan.Read, call.plan.Whole, call.err
	proposed, isEdit := call.plan.Effect.(gate.Edit)
	if r.edits.insists(err) {
		proposed.Warning, err = tool.AsWarning(err)
		call.plan.Effect = proposed
	}
	if tool.IsDoubt(err) && !r.edits.mayRepair(proposed.Changes, err) {
		err = fmt.Errorf("%w. The user has been told; do not try this edit again", err)
	}
	if err == nil && call.plan.Effect != nil {
		text, err = r.execute(ctx, &call, limit)
		if isEdit {
			r.edits.record(err)
			read = digestsOf(proposed.Changes)
			for _, change := range proposed.Changes {
				if knowsWhole(r.Session.Log(), change.Path, digestOf(change.Path, change.Before)) {
					whole = append(whole, change.Path)
				}
			}
		}
	}
	if isEdit {
		r.edits.proposedByTool = true
	}
	result := &history.Result{CallID: call.ID}
	if err != nil {
		text = "Error: " + err.Error() + adviceOn(err)
		r.explainExternalFailure(call, err)
	} else {
		result.Read, result.Whole, result.Images, result.Shown = read, whole, call.plan.Images, call.plan.Shown
	}
	call.progress.End(gate.StatusOf(err), result.Shown)
	text = cmp.Or(text, "Done.")
	if call.endsStep {
		text = paragraphs(text, r.watch.news(ctx, r.Session, limit/4))
	}
	result.Header, result.Status = r.Session.Header(r.Session.CapOutput(text, limit)), call.progress.Status()
	result.Seconds = call.progress.Seconds()
	r.Session.Append(result)
	r.repeats.record(call.Call, result.Text)
}

// execute has the gate carry out a call's effect, and returns what the model is told of it. It adds the effect's images to the plan's.
func (r *callRunner) execute(ctx context.Context, call *pendingCall, limit int) (string, error) {
	s := r.Session
	editor, changes := s.EditorNow(), r.Gate.Changes()
	result, err := r.Gate.Execute(ctx, gate.Plan{Effect: call.plan.Effect, Call: call.progress, Doubt: doubtAbout(call.Call, call.progress)})
	call.plan.Images = append(call.plan.Images, result.Images...)
	text := strings.TrimSuffix(result.Text+"\n"+call.plan.Result, "\n")
	if r.Gate.Changes() == changes {
		return text, err
	}
	proposed, isEdit := call.plan.Effect.(gate.Edit)
	r.watch.changed(editor, s.Code.Root, proposed.Changes)
	if isEdit && err == nil && !call.plan.CoversUses {
		text = paragraphs(text, staleCallers(ctx, s, proposed.Changes, limit/2))
	}
	return text, err
}

// doubtAbout returns the question to ask before a call that the model may have written only as an example, or else "".
func doubtAbout(call model.Call, progress *session.ToolCall) string {
	if !call.AfterText {
		return ""
	}
	return fmt.Sprintf("The model wrote its call (%s) after other text, so it may be only an example. Make the call?", progress.Title())
}

// adviceOn tells the model how to go on after a refusal that it cannot ask anyone about.
func adviceOn(err error) string {
	switch {
	case !errors.Is(err, gate.ErrUnattended):
		return ""
	case errors.Is(err, gate.ErrUnconfirmed):
		return ". The call followed other text, so it may be only an example. If you mean to make it, reply with the call alone"
	}
	return ". The same request will be refused again: do what you can without it, and say what is left"
}

// explainExternalFailure shows the user why a server's tool has failed, since the cure is often theirs.
func (r *callRunner) explainExternalFailure(call pendingCall, err error) {
	const longest = 700
	if external, ok := call.plan.Effect.(gate.External); ok && gate.StatusOf(err) == event.Failed && !errors.Is(err, context.Canceled) {
		r.Session.UI.Notice("%s failed: %s", textutil.Verbatim(external.Name), textutil.Brief(r.Session.MaskOutput(err.Error()), longest))
	}
}

// paragraphs joins two texts, of which the second may be empty.
func paragraphs(first, second string) string {
	if second == "" {
		return first
	}
	return strings.TrimRight(first, "\n") + "\n\n" + second
}

// knowsWhole reports whether a result in the log has shown the model every line of the version of a file that has this digest.
func knowsWhole(log []history.Entry, path, digest string) bool {
	return slices.ContainsFunc(history.Since[history.Clear](log), func(entry history.Entry) bool {
		result, ok := entry.(*history.Result)
		return ok && result.Read[path] == digest && slices.Contains(result.Whole, path)
	})
}

// digestsOf describes the files as the model knows them after it has changed them.
func digestsOf(set edit.Set) map[string]string {
	digests := map[string]string{}
	for _, change := range set {
		digests[change.Path] = digestOf(change.Path, change.After)
	}
	return digests
}

func digestOf(path, raw string) string { return tool.Digest(edit.Readable(path, raw)) }
