package assistant

import (
	"context"
	"errors"
	"slices"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session"
	"aiserve/assistant/support/recovery"
	"aiserve/assistant/workspace"
)

// maxLookupTokens bounds a result. Other agents warn about a larger one, or cut it.
const maxLookupTokens = 8000

// Lookups describes the tools that Lookup runs.
func Lookups() (definitions []model.Tool) {
	for _, each := range tool.Lookups() {
		definitions = append(definitions, each.Tool)
	}
	return definitions
}

// Lookup runs a tool that only reads, for another agent. It calls no model, and stores no conversation.
// arguments is a JSON object. The result and the error are masked.
func (a *Assistant) Lookup(ctx context.Context, editor workspace.Editor, name, arguments string) (string, error) {
	result, err := a.lookup(ctx, editor, name, arguments)
	return result, a.projects.Secrets.MaskError(err)
}

func (a *Assistant) lookup(ctx context.Context, editor workspace.Editor, name, arguments string) (_ string, err error) {
	defer recovery.Recover(&err)
	tools := tool.Lookups()
	at := slices.IndexFunc(tools, func(each tool.Tool) bool { return each.Name == name })
	if at < 0 {
		return "", event.BadRequest("there is no tool %.80q", name)
	}
	s, err := a.projects.Open(ctx, session.Place{Editor: editor}, event.Unattended{})
	if err != nil {
		return "", err
	}
	view, err := s.View()
	if err != nil {
		return "", err
	}
	if s.Settings().LocalOnly {
		return "", errors.New("this workspace has local_only on, and aiserve cannot tell where another agent's model runs")
	}
	// The other agent changes files between its calls, so the index catches up each time.
	env := tool.Env{Files: s.Code.Index.Snapshot(ctx, view), Masker: s.Masker(), Limit: maxLookupTokens, OtherAgent: true}
	if name == tool.ContextTool {
		env.Limit = s.Settings().ContextTokens
	}
	plan, err := tools[at].Prepare(ctx, env, arguments)
	return s.CapOutput(plan.Result, 2*env.Limit), err // The tool has kept to its limit, apart from its notes.
}
