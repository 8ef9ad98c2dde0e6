package preset

import (
	"time"

	"aiserve/assistant/llm/model"
)

// Facts is what is known of one model. The zero value means that nothing is known.
type Facts struct {
	Window        int      `json:"window,omitzero"`
	Output        int      `json:"output,omitzero"`
	Price         *Price   `json:"price,omitzero"`
	Tiers         []Tier   `json:"tiers,omitzero"` // in ascending order
	NoImages      bool     `json:"noImages,omitzero"`
	NoTemperature bool     `json:"noTemperature,omitzero"`
	NoEffort      bool     `json:"noEffort,omitzero"` // it does not reason, or its effort cannot be set
	Efforts       []string `json:"efforts,omitzero"`
	Toggle        bool     `json:"toggle,omitzero"`  // its reasoning can be turned off
	Budget        bool     `json:"budget,omitzero"`  // its reasoning can be given a number of tokens
	Retired       string   `json:"retired,omitzero"` // the day from which its provider no longer offers it
}

// IsRetired reports whether the model's day has come.
func (f Facts) IsRetired() bool {
	return f.Retired != "" && f.Retired <= time.Now().Format(time.DateOnly)
}

// Price is in US dollars for a million tokens.
type Price struct {
	Input   float64 `json:"in"`
	Output  float64 `json:"out"`
	Cached  float64 `json:"cached"`
	Written float64 `json:"written"`
}

// Tier is the price of a request whose input is over a size.
type Tier struct {
	Over int `json:"over"`
	Price
}

// Effort is the nearest to wanted that the model takes, or "" if it takes none.
func (f Facts) Effort(wanted string) string {
	switch {
	case wanted == "" || f.NoEffort:
		return ""
	case wanted == model.NoEffort && f.Toggle || len(f.Efforts) == 0 && !f.Budget:
		return wanted
	case len(f.Efforts) == 0:
		return model.NearestEffort(wanted, []string{"low", "medium", "high"})
	}
	return model.NearestEffort(wanted, f.Efforts)
}

// Cost is what one call costs, in US dollars.
func (f Facts) Cost(usage model.Usage) (dollars float64, known bool) {
	if f.Price == nil {
		return 0, false
	}
	price := *f.Price
	for _, tier := range f.Tiers {
		if usage.Input > tier.Over {
			price = tier.Price
		}
	}
	fresh := max(usage.Input-usage.Cached-usage.Written, 0)
	return (float64(fresh)*price.Input + float64(usage.Cached)*price.Cached + float64(usage.Written)*price.Written +
		float64(usage.Output)*price.Output) / 1e6, true
}
