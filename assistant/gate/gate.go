// Package gate is the one place where effects happen. It checks the mode, asks the user, writes
// the journal, and then changes files, runs commands or calls out.
package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
)

// The reasons for which the gate refuses a plan.
var (
	ErrReadOnly = errors.New("the mode is read-only, so nothing can be changed or run (/mode approve allows it)")
	ErrRefused  = errors.New("approval was refused")

	ErrUnattended  = errors.New("this run is unattended and there is nobody to ask")
	ErrUnconfirmed = fmt.Errorf("%w for a call that may be only an example", ErrRefused)
)

// RefusalError is a refusal for which the user has given a reason.
type RefusalError struct {
	Reason string
	cause  error
}

func (e *RefusalError) Error() string { return e.cause.Error() + ". The user says: " + e.Reason }
func (e *RefusalError) Unwrap() error { return e.cause }

// Gate carries out the effects of one turn.
type Gate struct {
	session  *session.Session
	batch    string // marks the changes that this turn makes
	changes  int
	buffers  []string // the paths that it has changed in the editor
	root     string
	rootInfo fs.FileInfo // the folder that was at root when the turn began; may be nil
	jobs     *jobSet     // the conversation's
	allJobs  *Jobs

	sentBack []*history.Proposal // the edits of this turn that the user has refused with a reason
}

// New returns the gate of a session. It can start no job until Attend is called.
func New(s *session.Session) *Gate {
	info, _ := os.Stat(s.Code.Root) // A turn may have no folder.
	return &Gate{session: s, batch: rand.Text(), root: s.Code.Root, rootInfo: info, jobs: &jobSet{closed: true}, allJobs: new(Jobs)}
}

// Plan is an effect that someone wants.
type Plan struct {
	Effect Effect
	Call   *session.ToolCall // shows the effect's status to the user; may be nil
	Doubt  string            // if set, the user is asked in every mode: with this question, unless the effect has asked its own
}

// Effect is an Edit, a Move, an Undo, a Command, a JobRequest, a JobUndo, a Plugin, a Commit or an External.
type Effect interface {
	// authorize gets the user's approval where that is needed, and returns the part that may be done.
	authorize(ctx context.Context, g *Gate, approver *approver) (action, error)
}

// action does what has been authorized.
type action func(ctx context.Context, call *session.ToolCall) (Result, error)

// Result is what an effect has done.
type Result struct {
	Text   string        // a report for the model
	Images []model.Image // what an MCP server has sent with its text

	Output string // a command's own output, masked
	Ending string // how a command ended, such as "exit status 1"
	Failed bool   // a command did not succeed

	rewritten []sandbox.Rewrite
	displaced map[string]string // by name, the unsaved text of each file that a command has taken from under its buffer
}

// Execute carries out a plan, if the mode and the user allow it. It gives plan.Call its final status.
func (g *Gate) Execute(ctx context.Context, plan Plan) (result Result, err error) {
	defer func() { plan.Call.SetStatus(StatusOf(err)) }()
	if err := g.checkMode(plan.Effect); err != nil {
		return Result{}, err
	}
	asker := &approver{session: g.session, call: plan.Call}
	act, err := plan.Effect.authorize(ctx, g, asker)
	if err == nil && plan.Doubt != "" && !asker.asked {
		asker = &approver{session: g.session, call: plan.Call} // A yes to this gives the effect no more rights than it has unasked.
		if !asker.confirm(ctx, plan.Doubt, "Make the call", "Refuse") {
			err = ErrUnconfirmed
		}
	}
	if err != nil && ctx.Err() != nil {
		plan.Call.SetStatus(event.Failed) // The turn was stopped before anyone could refuse.
	}
	if err != nil && asker.reason != "" {
		err = &RefusalError{Reason: asker.reason, cause: err}
		g.session.Append(&history.Notice{Header: g.session.Header("Your reason: " + asker.reason)})
	} else if errors.Is(err, ErrRefused) && asker.nobodyAsked {
		err = fmt.Errorf("%w, because %w", err, ErrUnattended)
	}
	if err != nil {
		return Result{}, err
	}
	// The user may have changed the mode while the question was waiting.
	if err := g.checkMode(plan.Effect); err != nil {
		return Result{}, g.refuseLate(plan.Effect, err)
	}
	plan.Call.SetStatus(event.Running)
	g.CheckJobs(ctx)
	g.jobs.beginEffect()
	defer g.jobs.endEffect(context.WithoutCancel(ctx))
	return act(ctx, plan.Call)
}

// refuseLate says why an effect that was approved does not happen. An edit is kept.
func (g *Gate) refuseLate(effect Effect, cause error) error {
	s := g.session
	if e, ok := effect.(Edit); ok {
		return e.keepUnapplied(s, proposal(s, e.Changes).Diff, cause)
	}
	s.NoticeAndKeep(fmt.Sprintf("That was not done: %v.", cause))
	return cause
}

func (g *Gate) checkMode(effect Effect) error {
	g.session.Reload()
	if mild, ok := effect.(interface{ harmless() bool }); ok && mild.harmless() {
		return nil
	}
	return g.CheckWritable()
}

// CheckWritable returns ErrReadOnly if the mode forbids effects. Callers use it to give up early,
// before they spend a call of the model on a plan that Execute would refuse.
func (g *Gate) CheckWritable() error {
	if g.session.Mode() == config.ReadOnly {
		return ErrReadOnly
	}
	return nil
}

// checkRoot refuses to work in another folder that has taken the workspace's place during the turn.
func (g *Gate) checkRoot(root string) error {
	if root != g.root || g.rootInfo == nil {
		return nil
	}
	if now, err := os.Stat(root); err != nil || !os.SameFile(now, g.rootInfo) {
		return errors.New("the workspace's folder has been moved or deleted meanwhile")
	}
	return nil
}

// appliesEditsUnasked reports whether the mode lets an edit with no warning through.
func (g *Gate) appliesEditsUnasked() bool {
	mode := g.session.Mode()
	return mode == config.AcceptEdits || mode == config.Auto
}

// Changes counts the effects of this turn that have changed files.
func (g *Gate) Changes() int { return g.changes }

// StatusOf returns the final status of a tool call that ended with err.
func StatusOf(err error) event.ToolStatus {
	switch {
	case err == nil:
		return event.Done
	case errors.Is(err, ErrReadOnly) || errors.Is(err, ErrRefused):
		return event.Refused
	}
	return event.Failed
}
