// Package agent is the loop between the model and its tools. It builds each request from the
// conversation's log, and takes every effect through the gate.
package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"aiserve/assistant/agent/mcp"
	"aiserve/assistant/event"
	"aiserve/assistant/gate"
	"aiserve/assistant/llm"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
)

// maxSteps is the most calls of the model for one question.
const maxSteps = 40

// Deps is what the loop works with.
type Deps struct {
	Session *session.Session
	Gate    *gate.Gate
	LLM     *llm.Client
	Servers *mcp.Servers
}

// Result is how a question has ended.
type Result struct {
	Finish model.Finish
	Answer string // the last reply, as the model wrote it
	Edits  EditOutcome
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
	exchange, err := newExchange(ctx, request, deps)
	if err != nil {
		return Result{}, err
	}
	question := exchange.question
	s.Append(question)
	if question.Replaces != "" {
		s.UI.Emit(event.Rewind{Turn: question.Replaces, Question: question.Typed()})
	}
	exchange.announceContext()

	result, err := converse(ctx, exchange)
	if ctx.Err() != nil {
		result.Finish, err = model.Cancelled, nil
	}
	s.Flush()
	s.Projects.RefreshIndexes(request.Code.Editor)
	if halt, halted := errors.AsType[haltError](err); halted {
		s.UI.Notice("%s", halt)
		result.Finish = model.Interrupted
		return result, nil
	}
	if err != nil && s.UI.Text() == "" {
		return result, err
	}
	reportEnding(s.UI, result.Finish, err)
	if result.Finish == model.Stop {
		exchange.compactAfterAnswer(ctx)
	}
	return result, nil
}

// converse is the loop.
func converse(ctx context.Context, exchange *exchange) (result Result, err error) {
	s := exchange.Session
	edits := &editTracker{Deps: exchange.Deps, target: exchange.target}
	calls := &callRunner{Deps: exchange.Deps, edits: edits, counts: map[model.Call]int{}}
	defer func() { result.Edits = edits.outcome }()
	for range maxSteps {
		reply, err := exchange.nextReply(ctx)
		result = Result{Finish: reply.Finish, Answer: reply.Text}
		if err != nil || reply.Finish != model.Stop {
			return result, err
		}
		limit := exchange.budget.Result
		if len(reply.Calls) > 0 {
			s.Reload()
			if err := calls.run(ctx, reply.Calls, exchange.tools, limit); err != nil {
				return result, err
			}
			continue
		}
		feedback := edits.proposeRewrite(ctx, reply.Text, limit)
		if feedback == "" {
			feedback = edits.runCheck(ctx, limit)
		}
		if feedback == "" || ctx.Err() != nil {
			return result, ctx.Err()
		}
		edits.proposedByTool = false
		s.Append(&history.Feedback{Header: s.Header(feedback)})
	}
	return result, haltError(fmt.Sprintf("The model was stopped after %d steps. Ask it to go on if it should.", maxSteps))
}

// haltError says why aiserve itself has ended a turn.
type haltError string

func (h haltError) Error() string { return string(h) }

// reportEnding tells the user about an answer that is not complete.
func reportEnding(ui *session.UI, finish model.Finish, failure error) {
	switch {
	case failure != nil:
		ui.Notice("%s Cause: %v.", session.Ending(model.Interrupted), failure)
	case finish != model.Stop:
		ui.Notice("%s", session.Ending(finish))
	case strings.TrimSpace(ui.Text()) == "":
		ui.Notice("The model's reply was empty.")
	}
}
