package assistant

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/config"
	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace"
)

func modelCommands() []Command {
	return []Command{
		{Name: "model", Arguments: "[NAME|NUMBER|default]", Summary: "List the models, or go on with another", run: (*running).setModel},
		{Name: "image", Arguments: "PATH [QUESTION]", Summary: "Ask about an image, or attach it to the next question", run: (*running).attachImage},
		{Name: "compact", Arguments: "[FOCUS]", Summary: "Send a summary in the place of the turns so far", run: (*running).compactNow},
		{Name: "usage", Arguments: "[DAYS]", Summary: "Show tokens and cost by day, model and workspace", run: (*running).showUsage},
		{Name: "info", Summary: "Show this conversation's turns, messages, tokens and model", run: (*running).info},
	}
}

// ModelChoice is a model that a conversation can switch to.
type ModelChoice struct {
	Name    string `json:"name"`
	Detail  string `json:"detail"`
	Current bool   `json:"current,omitzero"`
}

// Models lists what a conversation, which may be "", can switch to. location may be nil.
func (a *Assistant) Models(ctx context.Context, editor workspace.Editor, location *workspace.Location, conversation string) ([]ModelChoice, error) {
	home, entries, _ := a.find(editor, a.Home(editor, location), conversation) // with none, the settings' model is current
	settings, err := a.Sources().Load(home.root)
	if err != nil {
		return nil, err
	}
	return a.choices(ctx, settings, history.Last(entries, history.Model).Text), nil
}

func (a *Assistant) choices(ctx context.Context, settings config.Settings, chosen string) []ModelChoice {
	choices := []ModelChoice{}
	current, err := a.finder.Find(ctx, settings, chosen)
	for _, each := range a.finder.Choices(ctx, settings) {
		choices = append(choices, ModelChoice{each.Name, each.Detail, err == nil && each.Name == current.Label})
	}
	if err == nil && !slices.ContainsFunc(choices, func(c ModelChoice) bool { return c.Current }) {
		choices = append(choices, ModelChoice{current.Label, current.BaseURL, true})
	}
	return choices
}

// chosenModel is the conversation's own, or "" for the settings'.
func (t *running) chosenModel() string { return history.Last(t.entries, history.Model).Text }

func (t *running) endpoint(ctx context.Context) (provider.Endpoint, error) {
	if t.failure != nil {
		return provider.Endpoint{}, t.failure
	}
	return t.line.find(ctx, t.chosenModel())
}

func (t *running) setModel(ctx context.Context, name string) (string, error) {
	if t.failure != nil {
		return "", t.failure
	} else if name == "" {
		return listChoices(t.assistant.choices(ctx, t.settings, t.chosenModel()))
	}
	if n, err := strconv.Atoi(name); err == nil {
		choices := t.assistant.choices(ctx, t.settings, t.chosenModel())
		if n < 1 || n > len(choices) {
			return "", badTurn("there is no number %d in the list of /model, which ends at %d", n, len(choices))
		}
		name = choices[n-1].Name
	} else if strings.EqualFold(name, "default") {
		name = ""
	}
	endpoint, err := t.switchModel(ctx, name)
	return fmt.Sprintf("This conversation goes on with %s.\n", describeModel(endpoint)), err
}

func listChoices(choices []ModelChoice) (string, error) {
	if len(choices) == 0 {
		return "", provider.ErrNoModel
	}
	var out strings.Builder
	for i, choice := range choices {
		fmt.Fprintf(&out, "%d. `%s`: %s%s\n", i+1, choice.Name, choice.Detail, map[bool]string{true: " (this one)"}[choice.Current])
	}
	return out.String(), nil
}

// switchModel refuses a name that its server does not list, unless the user has configured it.
func (t *running) switchModel(ctx context.Context, name string) (provider.Endpoint, error) {
	endpoint, err := t.line.find(ctx, name)
	if err != nil || name == t.chosenModel() {
		return endpoint, err
	}
	if _, named := t.settings.Models[name]; !named && name != "" && name != t.settings.Model {
		if offers, _ := endpoint.Models(ctx); len(offers) > 0 && !endpoint.Offered(offers) { // not every server has a list
			return endpoint, badTurn("there is no model %.80q. %s (/model lists all)", name, endpoint.Describe(offers))
		}
	}
	t.tell(history.Model, name)
	return endpoint, nil
}

func describeModel(e provider.Endpoint) string {
	return fmt.Sprintf("%s at %s, with a window of %s tokens", e.Label, e.BaseURL, ledger.Count(e.Window))
}

func (t *running) info(ctx context.Context, _ string) (string, error) {
	t.loadWhole()
	turns := history.Turns(t.entries)
	var spent ledger.Spent
	messages := 0
	for _, turn := range turns {
		answer := turn.Answer()
		if spent, messages = spent.Plus(answer.Spent), messages+1; answer.Text != "" {
			messages++
		}
	}
	endpoint, err := t.endpoint(ctx)
	described := describeModel(endpoint)
	if err != nil {
		described = "none (" + t.assistant.Mask(err.Error()) + ")"
	}
	summary, recent := history.Summarised(t.entries)
	budget := t.budget(endpoint)
	past := prompt.Past{System: t.system(budget.Rules), Summary: summary.Text}
	past.Turns = prompt.Trim(prompt.Carried(recent, endpoint.Window), budget.Input-past.Tokens())
	return fmt.Sprintf("- Conversation: %s\n- Turns: %d, of which %d are summarised\n- Messages: %d, and the system prompt\n"+
		"- Tokens: about %s go with the next question; so far %v\n- Model: %s\n",
		t.outcome.Conversation, len(turns), len(turns)-len(recent), messages, ledger.Count(past.Tokens()), spent, described), nil
}
