// Package agent is the loop between the model and its tools. It builds each request from the
// conversation's log, and takes every effect through the gate.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"aiserve/assistant/agent/mcp"
	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/event"
	"aiserve/assistant/gate"
	"aiserve/assistant/llm"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
)

// Deps is what the loop works with.
type Deps struct {
	Session *session.Session
	Gate    *gate.Gate
	LLM     *llm.Client
	Servers *mcp.Servers
	Inboxes *Inboxes // brings the user's later messages; may be nil
}

// Result is how a question has ended.
type Result struct {
	Finish model.Finish
	Answer string // the last reply, as the model wrote it
	Edits  EditOutcome

	windowFull bool // it is what has cut the answer off
}

// EditOutcome says what became of the model's edits.
type EditOutcome int

// The outcomes of edits. With several edits, the highest outcome counts.
const (
	NoEdit EditOutcome = iota
	EditApplied
	EditNotApplied
)

// Run stores a question, then goes between the model and its tools until there is an answer. An
// error means that there is no answer at all. All the loop's state is its own, so Run may be
// called from inside another Run.
func Run(ctx context.Context, request Request, deps Deps) (Result, error) {
	s := deps.Session
	inbox := deps.Inboxes.openFor(s.ID)
	defer keepUnread(s, inbox)
	exchange, err := newExchange(ctx, request, deps)
	if err != nil {
		keepUnanswered(s, request, err)
		return Result{}, err
	}
	question := exchange.question
	s.Append(question)
	if question.Replaces != "" {
		s.UI.Emit(event.Rewind{Turn: question.Replaces, Question: question.Typed()})
	}
	exchange.announceContext()

	changes := deps.Gate.Changes()
	result, err := converse(ctx, exchange, inbox)
	if ctx.Err() != nil {
		result.Finish, err = model.Cancelled, nil
	}
	s.Flush()
	if target := exchange.target; target != nil && target.Elsewhere && result.Edits == EditApplied {
		s.UI.Emit(event.Open{Path: target.Draft.Path})
	}
	s.Projects.RefreshIndexes(request.Code.Editor)
	if halt, halted := errors.AsType[haltError](err); halted {
		s.NoticeEnding(halt.Error())
		result.Finish = model.Interrupted
		return result, nil
	}
	if err != nil && s.UI.Text() == "" {
		return result, err
	}
	if err == nil && result.Finish == model.Stop && strings.TrimSpace(result.Answer+s.UI.Text()) == "" {
		if result.Edits == NoEdit && deps.Gate.Changes() == changes {
			return result, errEmpty
		}
		s.UI.Notice("The model's reply was empty.")
	}
	reportEnding(s, result, err)
	if result.Finish == model.Stop {
		exchange.compactAfterAnswer(ctx)
	}
	return result, nil
}

// converse is the loop.
func converse(ctx context.Context, exchange *exchange, inbox *inbox) (result Result, err error) {
	s, maxSteps := exchange.Session, exchange.Session.Settings().MaxSteps
	edits := &editTracker{Deps: exchange.Deps, target: exchange.target}
	calls := &callRunner{Deps: exchange.Deps, edits: edits}
	defer func() { result.Edits = edits.outcome }()
	prepared := false
	for range maxSteps - 1 {
		exchange.condenseIfLong(ctx)
		if messages := inbox.take(); len(messages) > 0 {
			_ = s.LearnEnvFiles(context.WithoutCancel(ctx)) // Only cancelling fails it.
			text, _ := s.Shorten(strings.Join(messages, "\n\n"), exchange.budget.Question/2)
			s.Append(&history.Feedback{Header: s.Header(text), FromUser: true})
			for _, message := range messages { // A front end counts these, to know which are still waiting.
				s.UI.Emit(event.Steer{Text: message})
			}
		}
		reply, err := exchange.nextReply(ctx)
		result = Result{Finish: reply.Finish, Answer: reply.Text, windowFull: reply.WindowFull}
		if reply.UnreadCall == model.CallCutOff {
			exchange.reportCutCall()
		}
		if err != nil || reply.Finish != model.Stop {
			return result, err
		}
		limit := exchange.budget.Result
		if len(reply.Calls) > 0 {
			s.Reload()
			exchange.offerEffects(ctx)
			if err := calls.run(ctx, reply.Calls, exchange.tools, limit); err != nil {
				return result, err
			}
			if !prepared { // A model that has called one tool is likely to go on.
				prepared = true
				defer exchange.Gate.Prepare(ctx)()
			}
			exchange.sendRulesForCalls()
			exchange.refreshExternalTools(ctx)
			continue
		}
		feedback := edits.proposeRewrite(ctx, reply.Text, limit)
		if feedback == "" {
			feedback = exchange.feedbackOnUnreadCall(reply)
		}
		if feedback == "" {
			feedback = edits.runCheck(ctx, limit)
		}
		if ctx.Err() != nil || feedback == "" && inbox.closeIfEmpty() {
			return result, ctx.Err()
		}
		edits.proposedByTool = false
		if feedback != "" {
			s.Append(&history.Feedback{Header: s.Header(feedback)})
		}
	}
	s.Append(&history.Feedback{Header: s.Header(prompt.Text("laststep"))})
	exchange.tools = nil
	reply, err := exchange.nextReply(ctx)
	halt := haltError(fmt.Sprintf("The model was stopped after %d steps, which is the max_steps setting. Ask it to go on if it should.", maxSteps))
	return Result{Finish: reply.Finish, Answer: reply.Text}, cmp.Or[error](err, halt)
}

// keepUnread closes the inbox of a loop that has ended early. What the user sent goes with their next question.
func keepUnread(s *session.Session, inbox *inbox) {
	for !inbox.closeIfEmpty() {
		_ = s.LearnEnvFiles(context.Background()) // Only cancelling fails it.
		for _, text := range inbox.take() {
			s.AppendNote(text)
			s.NoticeAndKeep("The turn ended before the model got this, so it goes with your next question: " + text)
		}
	}
}

var errEmpty = errors.New("the model's reply was empty (ask again with /retry, or choose another model)")

// haltError says why aiserve itself has ended a turn.
type haltError string

func (h haltError) Error() string { return string(h) }

// reportEnding tells the user about an answer that is not complete.
func reportEnding(s *session.Session, result Result, failure error) {
	switch {
	case failure != nil:
		s.NoticeEnding(fmt.Sprintf("%s Cause: %v.", session.Ending(model.Interrupted), failure))
	case result.Finish == model.Length && result.windowFull:
		s.NoticeEnding("The answer was cut off because the model's window is full. /compact makes room, and then you can ask for the rest.")
	case result.Finish != model.Stop:
		s.UI.Notice("%s", session.Ending(result.Finish))
	}
}
