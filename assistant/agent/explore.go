package agent

import (
	"context"
	"errors"
	"strings"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/gate"
	"aiserve/assistant/llm/model"
)

const exploreTool = "explore"

type exploreArguments struct {
	Question string `json:"question" jsonschema:"Complete in itself"`
}

// newExploreTool returns the tool that hands a question to a sub-agent. That is another loop, which
// can only read and has a log of its own, so its steps stay out of this loop's window.
func newExploreTool(deps Deps) tool.Tool {
	const description = "Have a read-only assistant answer a question that needs many searches or reads. You get only its answer."
	explore := tool.Define(exploreTool, description, func(ctx context.Context, _ tool.Env, arguments exploreArguments) (tool.Plan, error) {
		if strings.TrimSpace(arguments.Question) == "" {
			return tool.Plan{}, errors.New(`"question" is missing`)
		}
		s := deps.Session.Temporary()
		request := Request{Text: prompt.Text("explore") + "\n\n" + arguments.Question, History: Standalone, Tools: ReadingTools}
		request.Code = Code{Editor: s.EditorNow(), Search: MentionsOnly}
		result, err := Run(ctx, request, Deps{Session: s, Gate: gate.New(s), LLM: deps.LLM})
		if err == nil && result.Finish != model.Stop {
			result.Answer += "\n(The assistant was stopped, so this is incomplete.)"
		}
		return tool.Plan{Result: result.Answer}, err
	})
	explore.Optional = true
	return explore
}
