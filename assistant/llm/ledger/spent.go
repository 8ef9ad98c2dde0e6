package ledger

import (
	"fmt"
	"strconv"

	"aiserve/assistant/llm/model"
)

// Spent is what some calls of a model have used.
type Spent struct {
	model.Usage
	Calls     int     `json:"calls"`
	Cost      float64 `json:"cost,omitzero"`      // in US dollars, of the calls whose price is known
	Unpriced  int     `json:"unpriced,omitzero"`  // calls whose price is not
	Estimated int     `json:"estimated,omitzero"` // calls whose server reported no usage, as after a stop
	Assumed   float64 `json:"assumed,omitzero"`   // in US dollars, what the budget counts for unpriced calls
}

// Plus returns the sum.
func (s Spent) Plus(other Spent) Spent {
	return Spent{s.Usage.Plus(other.Usage), s.Calls + other.Calls, s.Cost + other.Cost, s.Unpriced + other.Unpriced, s.Estimated + other.Estimated, s.Assumed + other.Assumed}
}

// Tokens counts those in and out.
func (s Spent) Tokens() int { return s.Input + s.Output }

// String describes the tokens and the cost in one line.
func (s Spent) String() string {
	text := Count(s.Input) + " in"
	if s.Estimated > 0 {
		text = "about " + text
	}
	if s.Cached > 0 {
		text += " (" + Count(s.Cached) + " cached)"
	}
	return text + ", " + Count(s.Output) + " out, " + s.Price()
}

// Price never shows an unknown cost as zero.
func (s Spent) Price() string {
	switch {
	case s.Unpriced == 0:
		return Dollars(s.Cost)
	case s.Cost == 0:
		return "cost unknown"
	}
	return Dollars(s.Cost) + " + unknown"
}

// Dollars writes an amount with enough digits that a small one is not zero.
func Dollars(amount float64) string {
	switch {
	case amount == 0 || amount >= 0.1:
		return fmt.Sprintf("$%.2f", amount)
	case amount < 0.0001:
		return "under $0.0001"
	}
	return fmt.Sprintf("$%.4f", amount)
}

// Count writes a number with commas between its thousands.
func Count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Count(n/1000), n%1000)
}
