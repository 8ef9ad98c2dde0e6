package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
)

// approver asks the user about one plan.
type approver struct {
	session *session.Session
	call    *session.ToolCall
	asked   bool
	reason  string // that the user has given with a refusal

	nobodyAsked bool // the last refusal came because there was nobody to ask
}

func (a *approver) ask(ctx context.Context, approval event.Approval) event.Decision {
	a.call.SetStatus(event.Waiting)
	a.asked = true
	s := a.session
	if approval.Routine && s.Mode() != config.Auto {
		auto := event.Option{Choice: event.YesAndAuto, Label: approval.Options[0].Label + ", and switch to auto mode"}
		approval.Options = slices.Insert(approval.Options, len(approval.Options)-1, auto)
	}
	decision := s.Ask(ctx, approval)
	switch decision.Choice {
	case event.No:
		a.reason, a.nobodyAsked = strings.TrimSpace(decision.Reason), decision.Unasked
	case event.YesAndAuto:
		decision.Choice = event.Yes
		s.Append(&history.Mode{Header: s.Header(string(config.Auto))})
		s.UI.Notice("This conversation is now in auto mode. /mode approve switches back.")
	}
	return decision
}

// confirm asks a question that has only the answers yes and no.
func (a *approver) confirm(ctx context.Context, question, yes, no string) bool {
	return a.ask(ctx, event.Approval{Question: question, Options: event.YesOrNo(yes, no)}).Choice == event.Yes
}

// allow asks whether something may run, unless the user has always allowed the action with this key.
func (a *approver) allow(ctx context.Context, approval event.Approval, key string) bool {
	sources, root := a.session.Projects.Sources(), a.session.Code.Root
	if sources.Allows(root, key) {
		return true
	}
	approval.Options = []event.Option{{Choice: event.Yes, Label: "Run"}, {Choice: event.Always, Label: "Always allow"}, {Choice: event.No, Label: "Refuse"}}
	choice := a.ask(ctx, approval).Choice
	if choice == event.Always {
		if err := sources.Allow(root, key); err != nil {
			a.session.UI.Notice("That choice could not be remembered: %v.", err)
		}
	}
	return choice != event.No
}

// chooseChanges returns the part of set that the user accepts.
func (a *approver) chooseChanges(ctx context.Context, set edit.Set, warning string) edit.Set {
	options := []event.Option{{Choice: event.Yes, Label: "Apply"}}
	if len(set) > 1 {
		options = append(options, event.Option{Choice: event.ChooseFiles, Label: "Choose files"})
	}
	if slices.ContainsFunc(set, func(change edit.Change) bool { return change.Hunks() > 1 }) {
		options = append(options, event.Option{Choice: event.ChooseHunks, Label: "Choose hunks"})
	}
	decision := a.ask(ctx, event.Approval{
		Question: fmt.Sprintf("Apply the edit to %s?%s", textutil.Verbatim(strings.Join(set.Paths(), ", ")), warning),
		Options:  append(options, event.Option{Choice: event.No, Label: "Discard"}), Edit: set, Routine: warning == "",
	})
	var hunks map[string][]int
	switch decision.Choice {
	case event.ChooseFiles:
		hunks = a.chooseFiles(ctx, set)
	case event.ChooseHunks:
		hunks = a.chooseHunks(ctx, set)
	}
	switch {
	case decision.Choice == event.No || ctx.Err() != nil:
		return nil
	case hunks != nil:
		return set.Only(hunks)
	case decision.Hunks != nil:
		return set.OnlyBlocks(decision.Hunks)
	}
	return set
}

func (a *approver) chooseFiles(ctx context.Context, set edit.Set) map[string][]int {
	chosen := map[string][]int{}
	for _, change := range set {
		if a.acceptsPart(ctx, change, "Apply the edit to "+textutil.Verbatim(change.Path)+"?") {
			for i := range change.Hunks() {
				chosen[change.Path] = append(chosen[change.Path], i)
			}
		}
	}
	return chosen
}

func (a *approver) chooseHunks(ctx context.Context, set edit.Set) map[string][]int {
	chosen := map[string][]int{}
	for _, change := range set {
		count := change.Hunks()
		for i := range count {
			if a.acceptsPart(ctx, change.Only(i), fmt.Sprintf("Apply hunk %d of %d in %s?", i+1, count, textutil.Verbatim(change.Path))) {
				chosen[change.Path] = append(chosen[change.Path], i)
			}
		}
	}
	return chosen
}

func (a *approver) acceptsPart(ctx context.Context, part edit.Change, question string) bool {
	a.session.UI.Emit(proposal(a.session, edit.Set{part}))
	return a.confirm(ctx, question, "Apply", "Skip")
}
