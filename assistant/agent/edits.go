package agent

import (
	"context"
	"errors"
	"fmt"

	"aiserve/assistant/agent/rewrite"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/gate"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/support/textutil"
	"aiserve/extractors"
)

const (
	maxRepairs      = 2
	maxFailedChecks = 3
)

// editTracker follows the model's edits for one question. It proposes a rewrite, asks for repairs, and runs the check command.
type editTracker struct {
	Deps
	target  *rewrite.Target // nil unless the reply's code block will replace code
	outcome EditOutcome

	proposedByTool bool // the model has used a tool to edit since it was last spoken to
	applied        int  // how many edits have been applied
	checked        int  // how many edits had been applied at the last check
	repairs        int
	failedChecks   int
}

// record notes how the gate has ended an edit.
func (e *editTracker) record(err error) {
	if err != nil {
		e.outcome = EditNotApplied
		return
	}
	e.applied++
	e.repairs = 0 // In a long task, each edit has its own chances.
	e.outcome = max(e.outcome, EditApplied)
}

// proposeRewrite proposes the reply's code block, if the question asked for one. It returns
// feedback for a model that may try again, or "".
func (e *editTracker) proposeRewrite(ctx context.Context, reply string, limit int) (feedback string) {
	if e.target == nil || e.proposedByTool {
		return ""
	}
	s := e.Session
	set, next, err := e.editFrom(reply)
	proposed := gate.Edit{Changes: set}
	if e.insists(err) {
		proposed.Warning, err = tool.AsWarning(err)
	}
	switch {
	case errors.Is(err, edit.ErrNoCode):
		s.UI.Notice("Nothing was changed: %v.", err)
		return ""
	case err != nil && e.mayRepair(set, err):
		return fmt.Sprintf("That cannot be applied: %v. Reply again with the complete replacement, in one fenced code block.", err)
	case err != nil:
		s.AppendNote("(Your last edit could not be applied.)")
		return ""
	}
	if notice := next.RestoredNotice(); notice != "" {
		s.UI.Notice("%s", notice)
	}
	if len(set) == 0 {
		s.UI.Notice("Nothing was changed: the reply holds the same code.")
		return ""
	}
	err = e.Gate.Offer(ctx, proposed, limit)
	e.record(err)
	if err == nil {
		e.target, next.OnlyAdds = next, false // A failed check may call for more than adding.
	}
	return ""
}

// insists reports whether the model still removes code after its last chance to repair. The user then decides.
func (e *editTracker) insists(fault error) bool {
	return tool.IsRemoval(fault) && e.repairs >= maxRepairs
}

// editFrom returns the edit that a reply makes, and the target as it is after that edit.
func (e *editTracker) editFrom(reply string) (edit.Set, *rewrite.Target, error) {
	masker, language := e.Session.Masker(), e.target.Draft.Language
	code, err := edit.Payload(reply, masker.Mask(e.target.Old()), func(name string) bool {
		return language == nil && name != "diff" || language.Related(extractors.Detect("x."+name, name, ""))
	})
	if err != nil {
		return nil, nil, err
	}
	set, next, err := e.target.Replace(tool.Env{Masker: masker}, code)
	if err == nil {
		err = e.target.CheckScope(next)
	}
	return set, next, err
}

// mayRepair counts an edit that cannot be used, and reports whether the model may try again.
// After the last try it tells the user, and keeps the edit if there is one.
func (e *editTracker) mayRepair(set edit.Set, fault error) bool {
	ui := e.Session.UI
	e.repairs++
	switch {
	case e.repairs <= maxRepairs:
		ui.Notice("The edit cannot be applied: %v. The model is asked to repair it.", fault)
		return true
	case len(set) == 0:
		ui.Notice("Nothing was changed: %v.", fault)
	default:
		e.Gate.KeepProposal(set)
		e.outcome = EditNotApplied
		ui.Notice("Nothing was changed: %v. If the code is right after all, /apply applies it.", fault)
	}
	return false
}

// runCheck runs the check command if there are new edits. It returns feedback for the model, or "".
func (e *editTracker) runCheck(ctx context.Context, limit int) (feedback string) {
	s := e.Session
	line := s.Settings().Check
	if e.checked == e.applied || line == "" || s.Code != s.Home {
		return ""
	}
	e.checked = e.applied
	result, err := e.Gate.Execute(ctx, gate.Plan{
		Effect: gate.Command{Line: line, Configured: true, OutputLimit: limit}, Call: s.UI.StartStep("check", line),
	})
	if err != nil && !errors.Is(err, gate.ErrRefused) {
		s.UI.Notice("The check could not run: %v.", err)
	}
	if err != nil || !result.Failed {
		return ""
	}
	report := fmt.Sprintf("After that edit, `%s` fails:\n%s\n", line, textutil.Fenced("", result.Text))
	e.failedChecks++
	switch {
	case e.failedChecks == maxFailedChecks:
		s.AppendNote(report)
		s.UI.Notice("The check still fails after %d edits, so the model was not asked again.", maxFailedChecks)
		return ""
	case e.target != nil:
		return report + "Mend it." + e.target.Instruction()
	}
	return report + "Mend it, or say why it is not the edit's fault."
}
