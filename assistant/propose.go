package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/config"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace"
)

// propose is the one path of an edit: show it, have it approved, apply it and remember it. One
// that is not applied is kept, for /apply.
func (t *running) propose(ctx context.Context, set edit.Set, warning string) (string, error) {
	if gather.SecretsAdded(t.showEdit(set)) < 0 {
		warning += " It removes a secret, which /undo cannot bring back after a restart."
	}
	if slices.ContainsFunc(set.Paths(), sensitive) {
		warning += " It changes what is ignored, or what runs by itself."
	}
	accepted := set
	if t.mode() != config.AcceptEdits || warning != "" {
		accepted = t.choose(ctx, set, warning)
	}
	landed, err := edit.Set(nil), errRefused
	if len(accepted) > 0 {
		landed, err = t.land(ctx, accepted)
	}
	if err != nil {
		t.keep(history.Proposal, set)
		t.notice("Nothing was changed: %v. The proposal is kept for /apply.", err)
		return "", fmt.Errorf("the edit was not applied: %w", err)
	}
	t.keep(history.Edit, landed)
	if t.exchange != nil {
		t.exchange.edited = true
		clear(t.exchange.calls)
	}
	t.notice("Changed %s. /undo takes it back.", strings.Join(accepted.Paths(), ", "))
	if !slices.Equal(accepted, set) {
		return "The user accepted only this part of the edit:\n" + accepted.Diff(t.shown), nil
	}
	return "The edit was applied.", nil
}

func sensitive(name string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(name), "/"), func(part string) bool {
		return slices.Contains([]string{".gitignore", ".husky", ".githooks", ".vscode", ".zed", ".nvim.lua", ".nvimrc", ".exrc", ".dir-locals.el", ".helix"}, part)
	})
}

func (t *running) shown(diff string) string { return t.assistant.Mask(workspace.Decode(diff)) }

func (t *running) showEdit(set edit.Set) (diff string) {
	for _, change := range set {
		t.assistant.masker().Learn(change.Before)
	}
	diff = set.Diff(t.shown)
	t.host.Emit(Event{Type: EditEvent, Diff: diff, Paths: set.Paths()})
	return diff
}

// save proposes drafts that are no model's direct reply, and so cannot be sent back for repair.
func (t *running) save(ctx context.Context, warning string, drafts ...*tool.Draft) error {
	set, err := tool.Finish(drafts...)
	doubt, err := asWarning(err)
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	} else if len(set) == 0 {
		t.notice("Nothing was changed: %s holds that text already.", drafts[0].Path)
		return nil
	}
	return t.offer(ctx, set, warning+doubt)
}
