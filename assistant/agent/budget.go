package agent

import (
	"cmp"
	"slices"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/config"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
)

// Budget divides a model's window for a conversation.
func Budget(s *session.Session, endpoint provider.Endpoint) prompt.Budget {
	return budgetFor(s.Settings(), s.Log(), endpoint)
}

// budgetFor corrects the budget by how the server has counted the last request. With no window,
// as when there is no model, only the settings limit the budget.
func budgetFor(settings config.Settings, log []history.Entry, endpoint provider.Endpoint) prompt.Budget {
	const unlimited = 1 << 24
	budget := prompt.NewBudget(cmp.Or(endpoint.Window, unlimited), endpoint.MaxTokens, settings.ContextTokens)
	for _, entry := range slices.Backward(log) {
		if answer, ok := entry.(*history.Answer); ok && answer.Spent.Calls > answer.Spent.Estimated && answer.Endpoint == endpoint.ID() {
			budget = budget.Corrected(answer.Estimate, answer.Spent.Input)
			break
		}
	}
	if settings.ContextTokensSet {
		budget.Extended = budget.Context
	}
	return budget
}

// ConfiguredEndpoint has the limits from the settings. It stands in for the model where no server may be called.
func ConfiguredEndpoint(s *session.Session) provider.Endpoint {
	settings := s.Settings()
	return provider.Endpoint{Window: settings.ContextWindow, MaxTokens: settings.MaxTokens}
}

// NextRequestTokens estimates what goes with the next question: the conversation and aiserve's own tools.
func NextRequestTokens(deps Deps, endpoint provider.Endpoint) (total int) {
	s := deps.Session
	tools := ownTools(deps, Request{}, endpoint)
	total = tokensOfTools(tools)
	summary, recent := history.Summarised(s.Log())
	budget := Budget(s, endpoint)
	room := budget.Input - total
	past := prompt.Past{System: systemPrompt(s, homeRules(s, s.Editor), tools, budget.Rules), Summary: summary.Text}
	past.Turns = prompt.Trim(prompt.Carried(recent, endpoint.Window), room-past.Tokens())
	return total + tokens.OfMessages(prompt.Fit(past.Messages(endpoint.ID(), endpoint.RefusesImages()), room))
}
