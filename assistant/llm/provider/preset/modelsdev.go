package preset

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
)

// ModelsDev is the address of the data that a catalogue is made from.
const ModelsDev = "https://models.dev/api.json"

// FromModelsDev turns the api.json of models.dev into the text of a catalogue, and counts its models.
func FromModelsDev(data []byte, now time.Time) (text string, count int, err error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if !json.Valid(data) {
		return "", 0, errors.New("it is not JSON")
	}
	today := now.Format(time.DateOnly)
	var out strings.Builder
	fmt.Fprintf(&out, "%s%s, from models.dev. Copyright (c) 2025 models.dev, under the MIT License.\n", datePrefix, today)
	for _, provider := range All {
		if provider.Catalogue == "" {
			continue
		}
		models := slices.DeleteFunc(gjson.GetBytes(data, provider.Catalogue+".models.@values").Array(), unfit)
		slices.SortFunc(models, func(a, b gjson.Result) int {
			return cmp.Or(strings.Compare(b.Get("release_date").Str, a.Get("release_date").Str), strings.Compare(a.Get("id").Str, b.Get("id").Str))
		})
		for _, each := range models {
			facts := factsOf(provider, each)
			if each.Get("status").Str == "deprecated" {
				facts.Retired = today
			}
			fmt.Fprintf(&out, "%s/%s %s\n", provider.Name, each.Get("id").Str, model.Encode(facts))
		}
		count += len(models)
	}
	if count == 0 {
		return "", 0, errors.New("it has no model of a known provider in the format of models.dev's api.json")
	}
	return out.String(), count, nil
}

var modelName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.:/@~+-]{1,200}$`) })

// IsModelName reports whether a name from outside is safe to store and to show.
func IsModelName(name string) bool { return modelName().MatchString(name) }

func unfit(m gjson.Result) bool {
	const smallestWindow = 1024
	return !m.Get("tool_call").Bool() || m.Get("modalities.output|@ugly").Raw != `["text"]` ||
		!IsModelName(m.Get("id").Str) || model.Count(m, "limit.input", "limit.context") < smallestWindow
}

func factsOf(provider Preset, m gjson.Result) Facts {
	option := func(kind string) gjson.Result { return m.Get(`reasoning_options.#(type=="` + kind + `")`) }
	facts := Facts{
		Window: model.Count(m, "limit.input", "limit.context"), Output: model.Count(m, "limit.output"),
		NoImages: !strings.Contains(m.Get("modalities.input").Raw, `"image`), NoTemperature: m.Get("temperature").Type == gjson.False,
		Budget: option("budget_tokens").Exists(),
	}
	facts.Toggle = option("toggle").Exists() || facts.Budget && provider.Format == Messages
	for _, effort := range model.Efforts {
		if strings.Contains(option("effort").Get("values").Raw, `"`+effort+`"`) {
			facts.Efforts = append(facts.Efforts, effort)
		}
	}
	facts.NoEffort = !facts.Toggle && !facts.Budget && facts.Efforts == nil
	// A router's price depends on where it sends a request, and is listed as nothing.
	if cost := m.Get("cost"); cost.Get("input").Num > 0 || strings.HasSuffix(m.Get("id").Str, ":free") {
		facts.Price = new(priceOf(cost))
		for _, tier := range cost.Get("tiers").Array() {
			facts.Tiers = append(facts.Tiers, Tier{Over: model.Count(tier, "tier.size"), Price: priceOf(tier)})
		}
		slices.SortFunc(facts.Tiers, func(a, b Tier) int { return a.Over - b.Over })
	}
	return facts
}

// priceOf keeps each amount in a range in which no cost is negative or overflows.
func priceOf(cost gjson.Result) Price {
	const mostDollars = 1e6
	amount := func(name string) float64 { return min(max(cost.Get(name).Num, 0), mostDollars) }
	input := amount("input")
	return Price{Input: input, Output: amount("output"), Cached: cmp.Or(amount("cache_read"), input), Written: max(amount("cache_write"), input)}
}
