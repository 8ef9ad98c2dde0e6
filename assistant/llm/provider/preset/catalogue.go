package preset

import (
	_ "embed"
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"aiserve/assistant/llm/model"
)

// These have a line for each model: PRESET/MODEL, a space, and its Facts. A look-up parses one line.
var (
	//go:embed catalogue.txt
	catalogue string
	//go:embed additions.txt
	additions string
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
	Toggle        bool     `json:"toggle,omitzero"` // its reasoning can be turned off
	Budget        bool     `json:"budget,omitzero"` // its reasoning can be given a number of tokens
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

var snapshotDate = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-20\d\d-?\d\d-?\d\d$`) })

// Facts looks a model up. A dated snapshot with no line of its own has the facts of its model.
func (p Preset) Facts(name string) (facts Facts) {
	for _, lines := range []string{catalogue, additions} {
		if _, rest, found := strings.Cut(lines, "\n"+p.Name+"/"+name+" "); found {
			line, _, _ := strings.Cut(rest, "\n")
			_ = json.Unmarshal([]byte(line), &facts) // a test parses every line
			return facts
		}
	}
	if undated := snapshotDate().ReplaceAllString(name, ""); undated != name {
		return p.Facts(undated)
	}
	return facts
}

// Models lists the provider's models that the catalogue has, the newest first.
func (p Preset) Models() (names []string) {
	for line := range strings.Lines(additions + catalogue) {
		if rest, ok := strings.CutPrefix(line, p.Name+"/"); ok {
			name, _, _ := strings.Cut(rest, " ")
			names = append(names, name)
		}
	}
	return names
}
