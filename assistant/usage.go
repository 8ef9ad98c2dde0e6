package assistant

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
)

// warningShare is the part of a daily budget at which the user is told.
const warningShare = 0.8

// checkBudget refuses a call once a daily budget is used up, and warns before that.
func (l *line) checkBudget(endpoint provider.Endpoint) error {
	dollars := l.settings.DailyBudget
	if price, known := endpoint.Cost(model.Usage{Input: 1, Output: 1}); known && price == 0 {
		dollars = 0
	} else if !known && dollars > 0 && l.settings.DailyTokens == 0 {
		l.notice("unpriced", fmt.Sprintf("The price of %s is unknown, so daily_budget cannot count it: set its price, or daily_tokens.", endpoint.Label))
	}
	if dollars == 0 && l.settings.DailyTokens == 0 {
		return nil
	}
	rows, err := l.assistant.ledger.Since(ledger.Day(time.Now()))
	if err != nil {
		return fmt.Errorf("today's usage cannot be read, so the budget could not be kept: %w (mend or move that file, or unset the budget)", err)
	}
	for _, budget := range budgets(ledger.Total(rows), dollars, l.settings.DailyTokens) {
		if budget.share >= warningShare {
			l.notice(budget.key, budget.String())
		}
		if budget.share >= 1 {
			return fmt.Errorf("today's budget is used up, with %s: raise %s, or wait until tomorrow", budget.amounts, budget.key)
		}
	}
	return nil
}

// dailyBudget is one limit, and how much of it is used.
type dailyBudget struct {
	key, amounts string
	share        float64
}

func (b dailyBudget) String() string {
	return fmt.Sprintf("Today %d%% of %s is used: %s.", int(b.share*100), b.key, b.amounts)
}

func budgets(today ledger.Spent, dollars float64, tokens int) (set []dailyBudget) {
	if dollars > 0 {
		set = append(set, dailyBudget{"daily_budget", ledger.Dollars(today.Cost) + " of " + ledger.Dollars(dollars), today.Cost / dollars})
	}
	if tokens > 0 {
		set = append(set, dailyBudget{"daily_tokens", ledger.Count(today.Tokens()) + " of " + ledger.Count(tokens) + " tokens", float64(today.Tokens()) / float64(tokens)})
	}
	return set
}

// UsageDays is how far back a report goes unless the user says.
const UsageDays = 30

// Usage reports on the last days, today included, in all workspaces.
func (a *Assistant) Usage(days int) (ledger.Report, error) {
	const mostDays = 36500
	if days < 1 || days > mostDays {
		return ledger.Report{}, badTurn("the days must be a number from 1 to %d", mostDays)
	}
	since := ledger.Day(time.Now().AddDate(0, 0, 1-days))
	rows, err := a.ledger.Since(since)
	return ledger.NewReport(since, rows), err
}

func (t *running) showUsage(_ context.Context, argument string) (string, error) {
	days, _ := strconv.Atoi(cmp.Or(argument, strconv.Itoa(UsageDays))) // zero is refused
	report, err := t.assistant.Usage(days)
	if err != nil {
		return "", err
	}
	text := textutil.Fenced("text", strings.TrimSuffix(report.String(), "\n")) + "\n"
	today, err := t.assistant.Usage(1)
	for _, budget := range budgets(today.Total, t.settings.DailyBudget, t.settings.DailyTokens) {
		text += fmt.Sprintf("\n%v\n", budget)
	}
	return text, err
}

// usageEvent sums up a turn from its answers.
func usageEvent(answer history.Entry) Event {
	event := Event{Type: UsageEvent, Usage: &answer.Spent.Usage, Model: answer.Model, Text: answer.Spent.String()}
	if answer.Spent.Unpriced == 0 {
		event.Cost = &answer.Spent.Cost
	}
	if answer.Reused && answer.Spent.Calls == 0 {
		event.Text = "from the answer cache, at no cost"
	}
	if answer.Model != "" {
		event.Text += " · " + answer.Model
	}
	return event
}
