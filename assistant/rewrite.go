package assistant

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"aiserve/assistant/agent/rewrite"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/session/history"
	"aiserve/extractors"
)

const maxRepairs = 2

// useRewrite proposes the reply's code block, if the turn asked for one. It returns what to tell
// a model that may try again, or "".
func (t *running) useRewrite(ctx context.Context, reply string) (feedback string) {
	x := t.exchange
	if x.target == nil || x.proposed {
		return ""
	}
	language := x.target.Draft.Language
	code, err := edit.Payload(reply, t.assistant.Mask(x.target.Old()), func(name string) bool {
		named := extractors.Detect("x."+name, name, "")
		return language == nil && name != "diff" || language.Related(named)
	})
	var set edit.Set
	var next *rewrite.Target
	if err == nil {
		set, next, err = x.target.Replace(tool.Env{Masker: t.assistant.masker()}, code)
	}
	if err == nil {
		err = x.target.CheckScope(next)
	}
	switch {
	case errors.Is(err, edit.ErrNoCode):
		t.notice("Nothing was changed: %v.", err)
	case err != nil && t.mayRepair(set, err):
		return fmt.Sprintf("That cannot be applied: %v. Reply again with the complete replacement, in one fenced code block.", err)
	case err != nil:
		t.tell(history.Note, "(Your last edit could not be applied.)")
	case len(set) == 0:
		t.notice("Nothing was changed: the reply holds the same code.")
	case t.offer(ctx, set, "") == nil:
		x.target, next.OnlyAdds = next, false // a failed check may call for more
	}
	return ""
}

// offer proposes an edit that no tool call made, and notes for the model what became of it.
func (t *running) offer(ctx context.Context, set edit.Set, warning string) error {
	outcome, err := t.carryOut(ctx, tool.Plan{Edit: set}, warning)
	if err != nil {
		outcome = err.Error()
	}
	t.tell(history.Note, t.capped(fmt.Sprintf("(About your code for %s: %s)", strings.Join(set.Paths(), ", "), outcome)))
	return err
}

// mayRepair counts a try at an edit. After the last it tells the user, and keeps the edit if there is one.
func (t *running) mayRepair(set edit.Set, fault error) bool {
	if t.exchange.repairs++; t.exchange.repairs <= maxRepairs {
		t.notice("The edit cannot be applied: %v. The model is asked to repair it.", fault)
		return true
	}
	if len(set) == 0 {
		t.notice("Nothing was changed: %v.", fault)
		return false
	}
	t.showEdit(set)
	t.keep(history.Proposal, set)
	t.notice("Nothing was changed: %v. If the code is right after all, /apply applies it.", fault)
	return false
}
