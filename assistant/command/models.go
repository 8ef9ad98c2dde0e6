package command

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"aiserve/assistant/agent"
	"aiserve/assistant/event"
	"aiserve/assistant/llm"
	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
)

func setModel(ctx context.Context, env *Env, name string) (Result, error) {
	if err := env.Session.SettingsError(); err != nil {
		return Result{}, err
	}
	if name == "" {
		return listModels(env.LLM.Choices(ctx, env.Session.ModelName()))
	}
	if n, err := strconv.Atoi(name); err == nil {
		choices := env.LLM.Choices(ctx, env.Session.ModelName())
		if n < 1 || n > len(choices) {
			return Result{}, event.BadRequest("there is no number %d in the list of /model, which ends at %d", n, len(choices))
		}
		name = choices[n-1].Name
	} else if strings.EqualFold(name, "default") {
		name = ""
	}
	endpoint, err := switchModel(ctx, env, name)
	if err != nil {
		return Result{}, err
	}
	return reply("This conversation goes on with %s.\n", describeModel(endpoint))
}

func listModels(choices []llm.Choice) (Result, error) {
	if len(choices) == 0 {
		return Result{}, provider.ErrNoModel
	}
	var out strings.Builder
	for i, choice := range choices {
		fmt.Fprintf(&out, "%d. `%s`: %s", i+1, choice.Name, choice.Detail)
		if choice.Current {
			out.WriteString(" (this one)")
		}
		out.WriteString("\n")
	}
	return Result{Text: out.String()}, nil
}

// switchModel refuses a name that its server does not list, unless the user has configured that name.
func switchModel(ctx context.Context, env *Env, name string) (provider.Endpoint, error) {
	s := env.Session
	endpoint, err := env.LLM.Find(ctx, name)
	if err != nil || name == s.ModelName() {
		return endpoint, err
	}
	if _, configured := s.Settings().Models[name]; !configured && name != "" && name != s.Settings().Model {
		offers, _ := endpoint.Models(ctx) // Not every server has a list.
		if len(offers) > 0 && !endpoint.Offered(offers) {
			return endpoint, event.BadRequest("there is no model %.80q. %s (/model lists all)", name, endpoint.Describe(offers))
		}
	}
	s.Append(&history.Model{Header: s.Header(name)})
	return endpoint, nil
}

func describeModel(e provider.Endpoint) string {
	return fmt.Sprintf("%s at %s, with a window of %s tokens", e.Label, e.BaseURL, ledger.Count(e.Window))
}

func compact(ctx context.Context, env *Env, focus string) (Result, error) {
	s := env.Session
	s.LoadAll()
	_, turns := history.Summarised(s.Log())
	if len(turns) == 0 {
		return reply("There are no turns to summarise.\n")
	}
	endpoint, err := env.endpoint(ctx)
	if err == nil {
		err = agent.Compact(ctx, env.Deps, turns, agent.Budget(s, endpoint), focus)
	}
	if err != nil {
		return Result{}, fmt.Errorf("nothing was summarised: %w", err)
	}
	return reply("From here on, the model gets this in the place of the earlier turns, which stay in the history:\n\n%s\n", history.Last[history.Summary](s.Log()).Text)
}

func showUsage(_ context.Context, env *Env, argument string) (Result, error) {
	days, _ := strconv.Atoi(cmp.Or(argument, strconv.Itoa(llm.UsageDays))) // What is no number gives zero, which is refused.
	report, budgets, err := env.LLM.Usage(days)
	if err != nil {
		return Result{}, err
	}
	text := textutil.Fenced("text", strings.TrimSuffix(report.String(), "\n")) + "\n"
	for _, line := range budgets {
		text += "\n" + line + "\n"
	}
	return Result{Text: text}, nil
}

func showInfo(ctx context.Context, env *Env, _ string) (Result, error) {
	s := env.Session
	log, err := s.Home.History.EntriesToCount(s.ID)
	if err != nil {
		return Result{}, err
	}
	turns := history.Turns(log)
	var spent ledger.Spent
	messages := len(turns)
	for _, turn := range turns {
		answer := turn.Answer()
		spent = spent.Plus(answer.Spent)
		if answer.Text != "" {
			messages++
		}
	}
	endpoint, err := env.endpoint(ctx)
	described := describeModel(endpoint)
	if err != nil {
		described = "none (" + err.Error() + ")"
	}
	_, recent := history.Summarised(log)
	return reply("- Conversation: %s\n- Turns: %d, of which %d are summarised\n- Messages: %d, and the system prompt\n"+
		"- Tokens: about %s go with the next question; so far %v\n- Model: %s\n",
		s.ID, len(turns), len(turns)-len(recent), messages, ledger.Count(agent.NextRequestTokens(env.Deps, endpoint)), spent, described)
}
