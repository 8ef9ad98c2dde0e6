package preset

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"aiserve/assistant/llm/model"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestEveryLineOfTheCatalogueIsSound(t *testing.T) {
	for line := range strings.Lines(builtIn) {
		if name, data, _ := strings.Cut(line, " "); name != "#" {
			var facts Facts
			decoder := json.NewDecoder(strings.NewReader(data))
			decoder.DisallowUnknownFields()
			OK(t, decoder.Decode(&facts))
			if provider, _, _ := strings.Cut(name, "/"); !Named(provider).Hosted() || facts.Window < 1024 {
				t.Error(line)
			}
		}
	}
}

func TestEveryDefaultModelHasAPrice(t *testing.T) {
	for _, each := range All {
		for _, name := range each.Defaults {
			if facts := (Catalogue{}).Facts(each, name); facts.Price == nil || facts.Retired != "" && facts.Retired <= dateOf(builtIn) {
				t.Errorf("%s/%s has none, or is retired", each.Name, name)
			}
		}
	}
}

func TestALongRequestHasItsTiersPrice(t *testing.T) {
	facts := Facts{Price: &Price{Input: 1, Output: 2}, Tiers: []Tier{{Over: 1000, Price: Price{Input: 10, Output: 20}}}}
	for input, want := range map[int]string{1000: "0.00300", 1001: "0.03001"} {
		dollars, _ := facts.Cost(model.Usage{Input: input, Output: 1000})
		Equal(t, fmt.Sprintf("%.5f", dollars), want)
	}
}

func TestAnEffortIsFittedToTheModel(t *testing.T) {
	for name, test := range map[string]struct {
		facts        Facts
		wanted, want string
	}{
		"nothing is known":    {Facts{}, "max", "max"},
		"it takes no effort":  {Facts{NoEffort: true}, "high", ""},
		"below the lowest":    {Facts{Efforts: []string{"none", "low", "high"}}, "minimal", "low"},
		"none is offered":     {Facts{Efforts: []string{"none", "low", "high"}}, "none", "none"},
		"between two":         {Facts{Efforts: []string{"low", "high"}}, "medium", "low"},
		"none is not offered": {Facts{Efforts: []string{"low", "high"}}, "none", "low"},
		"it has a switch":     {Facts{Efforts: []string{"high", "max"}, Toggle: true}, "none", "none"},
		"it takes a budget":   {Facts{Budget: true}, "max", "high"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			Equal(t, test.facts.Effort(test.wanted), test.want)
		})
	}
}
