package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/workspace"
)

// ProposedFile is one file of an edit, for a front end that has a diff view. Like the edit that
// the editor is sent afterwards, it is not masked.
type ProposedFile struct {
	Path    string        `json:"path"`
	Before  string        `json:"before"`
	After   string        `json:"after"`
	Creates bool          `json:"creates,omitzero"`
	Hunks   []edit.Extent `json:"hunks"`
}

// Event is the approval for a front end that draws it, and picks hunks in a view of its own.
func (a Approval) Event(id int) Event {
	event := Event{Type: ApprovalEvent, Approval: id, Text: a.Question}
	event.Choices = slices.DeleteFunc(slices.Clone(a.Choices), func(c string) bool { return c == choiceFiles || c == choiceHunks })
	for _, c := range a.Edit {
		event.Files = append(event.Files, ProposedFile{c.Path, workspace.Decode(c.Before), workspace.Decode(c.After), c.Creates, c.Extents()})
	}
	return event
}

// choose returns the part of set that the user accepts.
func (t *running) choose(ctx context.Context, set edit.Set, warning string) edit.Set {
	choices := []string{choiceApply}
	if len(set) > 1 {
		choices = append(choices, choiceFiles)
	}
	if slices.ContainsFunc(set, func(c edit.Change) bool { return c.Hunks() > 1 }) {
		choices = append(choices, choiceHunks)
	}
	question := fmt.Sprintf("Apply the edit to %s?%s", exactly(strings.Join(set.Paths(), ", ")), warning)
	switch decision := t.decide(ctx, Approval{question, append(choices, choiceDiscard), set, warning == ""}); {
	case decision.Choice == choiceFiles || decision.Choice == choiceHunks:
		if hunks := t.pick(ctx, set, decision.Choice == choiceHunks); ctx.Err() == nil {
			return set.Only(hunks)
		}
	case decision.Choice == choiceApply && decision.Hunks != nil:
		return set.Only(decision.Hunks)
	case decision.Choice == choiceApply:
		return set
	}
	return nil
}

// pick asks about each file, or each hunk.
func (t *running) pick(ctx context.Context, set edit.Set, singly bool) map[string][]int {
	wants := func(part edit.Change, question string) bool {
		t.showEdit(edit.Set{part})
		return t.approve(ctx, question, choiceApply, choiceSkip) == choiceApply
	}
	chosen := map[string][]int{}
	for _, change := range set {
		whole := !singly && wants(change, "Apply the edit to "+exactly(change.Path)+"?")
		hunks := change.Hunks()
		for i := range hunks {
			if whole || singly && wants(change.Only(i), fmt.Sprintf("Apply hunk %d of %d in %s?", i+1, hunks, exactly(change.Path))) {
				chosen[change.Path] = append(chosen[change.Path], i)
			}
		}
	}
	return chosen
}
