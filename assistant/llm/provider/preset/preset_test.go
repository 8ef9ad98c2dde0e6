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
	for line := range strings.Lines(catalogue + additions) {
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
		if each.Model != "" && each.Facts(each.Model).Price == nil {
			t.Errorf("%s/%s has none, so a budget would not count it", each.Name, each.Model)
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
	for _, test := range []struct {
		facts        Facts
		wanted, want string
	}{
		{Facts{}, "max", "max"},
		{Facts{NoEffort: true}, "high", ""},
		{Facts{Efforts: []string{"none", "low", "high"}}, "minimal", "low"},
		{Facts{Efforts: []string{"none", "low", "high"}}, "none", "none"},
		{Facts{Efforts: []string{"low", "high"}}, "medium", "low"},
		{Facts{Efforts: []string{"low", "high"}}, "none", "low"},
		{Facts{Efforts: []string{"high", "max"}, Toggle: true}, "none", "none"},
		{Facts{Budget: true}, "max", "high"},
	} {
		Equal(t, test.facts.Effort(test.wanted), test.want)
	}
}
