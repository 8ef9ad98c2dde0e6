package llm

import (
	"errors"
	"fmt"
	"time"

	"aiserve/assistant/event"
	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/llm/provider/preset"
)

// warningShare is the part of a daily budget at which the user is told.
const warningShare = 0.8

// ErrBudgetSpent is wrapped by the refusal of a call that a daily budget rules out.
var ErrBudgetSpent = errors.New("today's budget is used up")

// assumedPrice is what daily_budget counts for a hosted model whose price is unknown. Few models cost more.
var assumedPrice = preset.Price{Input: 15, Output: 75, Cached: 1.5, Written: 18.75}

// assumedCost is what daily_budget counts for a call whose price is unknown.
func assumedCost(endpoint provider.Endpoint, usage model.Usage) float64 {
	if !endpoint.MayCharge() {
		return 0
	}
	dollars, _ := preset.Facts{Price: &assumedPrice}.Cost(usage)
	return dollars
}

// checkBudget refuses a call once a daily budget is used up, and warns before that.
func (c *Client) checkBudget(endpoint provider.Endpoint) error {
	settings := c.settings()
	dollars := settings.DailyBudget
	if price, known := endpoint.Cost(model.Usage{Input: 1, Output: 1}); known && price == 0 {
		dollars = 0
	} else if !known && dollars > 0 && endpoint.MayCharge() {
		c.notify("unpriced "+endpoint.Label, fmt.Sprintf("The price of %s is unknown, so daily_budget counts $%v for a million tokens in and $%v out: set its price, or run `aiserve models refresh`.",
			endpoint.Label, assumedPrice.Input, assumedPrice.Output))
	} else if !known && dollars > 0 && settings.DailyTokens == 0 {
		c.notify("unpriced", fmt.Sprintf("The price of %s is unknown, so daily_budget cannot count it: set its price, or daily_tokens.", endpoint.Label))
	}
	if dollars == 0 && settings.DailyTokens == 0 {
		return nil
	}
	rows, err := c.pool.ledger.Since(ledger.Day(time.Now()))
	if err != nil {
		return fmt.Errorf("today's usage cannot be read, so the budget could not be kept: %w (mend or move that file, or unset the budget)", err)
	}
	for _, budget := range budgets(ledger.Total(rows), dollars, settings.DailyTokens) {
		if budget.share >= warningShare {
			c.notify(budget.key, budget.String())
		}
		if budget.share >= 1 {
			return fmt.Errorf("%w, with %s: raise %s, or wait until tomorrow", ErrBudgetSpent, budget.amounts, budget.key)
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
		counted := today.Cost + today.Assumed
		amounts := ledger.Dollars(counted) + " of " + ledger.Dollars(dollars)
		if today.Assumed > 0 {
			amounts += " (" + ledger.Dollars(today.Assumed) + " of that at an assumed price)"
		}
		set = append(set, dailyBudget{"daily_budget", amounts, counted / dollars})
	}
	if tokens > 0 {
		set = append(set, dailyBudget{"daily_tokens", ledger.Count(today.Tokens()) + " of " + ledger.Count(tokens) + " tokens", float64(today.Tokens()) / float64(tokens)})
	}
	return set
}

// UsageDays is how far back a report goes unless the user says otherwise.
const UsageDays = 30

// Usage reports on the last days, today included, in all workspaces.
func (p *Pool) Usage(days int) (ledger.Report, error) {
	const mostDays = 36500
	if days < 1 || days > mostDays {
		return ledger.Report{}, event.BadRequest("the days must be a number from 1 to %d", mostDays)
	}
	since := ledger.Day(time.Now().AddDate(0, 0, 1-days))
	rows, err := p.ledger.Since(since)
	return ledger.NewReport(since, rows), err
}

// Usage is the pool's report, and a sentence on each daily budget that is set.
func (c *Client) Usage(days int) (report ledger.Report, budgetLines []string, err error) {
	if report, err = c.pool.Usage(days); err != nil {
		return report, nil, err
	}
	today, err := c.pool.Usage(1)
	settings := c.settings()
	for _, budget := range budgets(today.Total, settings.DailyBudget, settings.DailyTokens) {
		budgetLines = append(budgetLines, budget.String())
	}
	return report, budgetLines, err
}
