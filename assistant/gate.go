package assistant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/config"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/session/history"
)

// Approval is a question for the user. The first choice is yes. Any answer that is not among
// the choices, such as a dismissal, is no.
type Approval struct {
	Question string // one line
	Choices  []string
	Edit     edit.Set // if it is about all of one
	Routine  bool     // it is an edit with no warning, or a command that is confined and has no network
}

// Decision is the answer to an approval.
type Decision struct {
	Choice string
	Hunks  map[string][]int // with yes to an edit: if not nil, only these hunks of these files
}

const (
	choiceApply   = "Apply"
	choiceFiles   = "Choose files"
	choiceHunks   = "Choose hunks"
	choiceDiscard = "Discard"
	choiceSkip    = "Skip"
	choiceRun     = "Run"
	choiceAlways  = "Always allow"
	choiceRefuse  = "Refuse"
)

var (
	errReadOnly = errors.New("the mode is read-only, so nothing can be changed or run (/mode approve allows it)")
	errRefused  = errors.New("approval was refused")
)

// carryOut is the one gate: no effect happens anywhere else. It returns what the model should
// be told. With a warning, the user is asked in any mode.
func (t *running) carryOut(ctx context.Context, plan tool.Plan, warning string) (string, error) {
	switch {
	case len(plan.Edit) == 0 && plan.Shell == nil && plan.Foreign == nil:
		return plan.Result, nil
	case t.mode() == config.ReadOnly:
		return "", errReadOnly
	case plan.Shell != nil:
		if !t.permitsShell(ctx, *plan.Shell, false) {
			return "", errRefused
		}
		result, err := t.runShell(ctx, *plan.Shell)
		return t.describe(result), err
	case plan.Foreign != nil:
		if !t.permitsForeign(ctx, *plan.Foreign) {
			return "", errRefused
		}
		return plan.Foreign.Do(ctx)
	}
	return t.propose(ctx, plan.Edit, warning)
}

func (t *running) decide(ctx context.Context, approval Approval) Decision {
	if ctx.Err() != nil {
		return Decision{}
	}
	t.flush()
	approval.Question = t.assistant.Mask(approval.Question)
	decision := t.host.Approve(ctx, approval)
	if ctx.Err() != nil || !slices.Contains(approval.Choices, decision.Choice) {
		return Decision{}
	}
	return decision
}

func (t *running) approve(ctx context.Context, question string, choices ...string) string {
	return t.decide(ctx, Approval{Question: question, Choices: choices}).Choice
}

// permits asks about an action, unless exactly that was always allowed. With no key it cannot be.
func (t *running) permits(ctx context.Context, approval Approval, key string) bool {
	sources := t.assistant.Sources()
	if approval.Choices = []string{choiceRun, choiceAlways, choiceRefuse}; key == "" {
		approval.Choices = []string{choiceRun, choiceRefuse}
	} else if sources.Allows(t.code.root, key) {
		return true
	}
	choice := t.decide(ctx, approval).Choice
	if choice == choiceAlways {
		if err := sources.Allow(t.code.root, key); err != nil {
			t.notice("That choice could not be remembered: %v.", err)
		}
	}
	return choice == choiceRun || choice == choiceAlways
}

func (t *running) permitsForeign(ctx context.Context, effect tool.Foreign) bool {
	question := effect.Title + ": " + exactly(effect.Detail)
	if effect.Verb != "" {
		return t.approve(ctx, question, effect.Verb, choiceRefuse) == effect.Verb
	}
	return t.permits(ctx, Approval{Question: question}, effect.Title+"\n"+effect.Detail)
}

// permitsShell decides about a command. One that the settings name needs no approval, if it can be confined.
func (t *running) permitsShell(ctx context.Context, shell tool.Shell, configured bool) bool {
	shown, key := exactly(shell.Line), strings.Join(append([]string{shell.Line}, shell.Values...), "\x00")
	for _, entry := range shell.Values {
		name, value, _ := strings.Cut(entry, "=")
		shown += fmt.Sprintf("; with %s=%q", name, t.assistant.Mask(value))
	}
	switch {
	case sandbox.Name() == "":
		return t.permits(ctx, Approval{Question: "Run with NO SANDBOX, with all your rights and the network: " + shown}, "")
	case shell.Network:
		return t.permits(ctx, Approval{Question: "Run in the sandbox, WITH THE NETWORK: " + shown}, "network\n"+key)
	}
	return configured || t.permits(ctx, Approval{Question: "Run in the sandbox: " + shown, Routine: true}, "sandbox\n"+key)
}

// exactly shows a command so that no line break or invisible character can hide a part of it.
func exactly(line string) string {
	if strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }) || strings.Contains(line, "  ") {
		return strings.ReplaceAll(strconv.Quote(line), "  ", ` \x20`)
	}
	return line
}

// mode is the conversation's own, if /mode has set one, and else the settings'.
func (t *running) mode() config.Mode {
	if chosen := history.Last(t.entries, history.Mode); chosen.Kind == history.Mode {
		return config.Mode(chosen.Text)
	}
	return t.settings.Mode
}

func (t *running) setMode(_ context.Context, name string) (string, error) {
	if name != "" {
		mode, err := config.ParseMode(name)
		if err != nil {
			return "", badTurn("the mode %w", err)
		}
		t.tell(history.Mode, string(mode))
	}
	return fmt.Sprintf("This conversation's mode is %s. The modes are read-only, approve and accept-edits.\n", t.mode()), nil
}
