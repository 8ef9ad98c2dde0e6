package rpc

import (
	"context"
	"slices"
	"sync"

	"aiserve/assistant/event"
	"aiserve/assistant/support/spelling"
	"aiserve/rpc/conn"
)

// Approvals holds the questions that wait for the user. Its zero value is ready.
type Approvals struct {
	mu      sync.Mutex
	waiting []*Waiting
	count   int
}

// Waiting is one such question.
type Waiting struct {
	event.Approval
	ID     int
	answer chan event.Decision
}

// Ask has show put a question to the user, and waits for its decision or the end of ctx.
func (a *Approvals) Ask(ctx context.Context, question event.Approval, show func(id int)) event.Decision {
	a.mu.Lock()
	a.count++
	own := &Waiting{question, a.count, make(chan event.Decision, 1)}
	a.waiting = append(a.waiting, own)
	a.mu.Unlock()
	defer a.Decide(own.ID, Answer{})
	show(own.ID)
	select {
	case decision := <-own.answer:
		return decision
	case <-ctx.Done():
		return event.Decision{}
	}
}

// Answer is a decision as a front end gives it. Its zero value means no.
type Answer struct {
	Choice  string           `json:"choice"` // the label of an option; any other label means no
	Hunks   map[string][]int `json:"hunks"`
	Reason  string           `json:"reason"`
	Unasked bool             `json:"-"`
}

// Decide answers a question, and reports whether it was still waiting.
func (a *Approvals) Decide(id int, answer Answer) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	i := slices.IndexFunc(a.waiting, func(w *Waiting) bool { return w.ID == id })
	if i >= 0 {
		a.waiting[i].answer <- event.Decision{Choice: a.waiting[i].ChoiceFor(answer.Choice), Hunks: answer.Hunks, Reason: answer.Reason, Unasked: answer.Unasked}
		a.waiting = slices.Delete(a.waiting, i, i+1)
	}
	return i >= 0
}

// All lists the questions that wait.
func (a *Approvals) All() []*Waiting {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.waiting)
}

type approveParams struct {
	Approval int `json:"approval"`
	Answer
}

func (s *Service) approve(params approveParams) (any, error) {
	for _, each := range s.Approvals.All() {
		if each.ID == params.Approval && params.Choice != "" && !slices.Contains(each.Labels(), params.Choice) {
			return nil, conn.InvalidParams("%.40q is not a choice%s", params.Choice, spelling.Hint(params.Choice, each.Labels()))
		}
	}
	if !s.Approvals.Decide(params.Approval, params.Answer) {
		return nil, conn.InvalidParams("approval %d is not waiting: it was answered, or its turn has ended", params.Approval)
	}
	return nil, nil
}

// drawnApprovals asks through a turn's own events.
type drawnApprovals struct {
	Effects
	approvals *Approvals
	outbox    *event.Outbox
}

func (d drawnApprovals) Approve(ctx context.Context, question event.Approval) event.Decision {
	return d.approvals.Ask(ctx, question, func(id int) { d.outbox.Emit(question.Request(id)) })
}
