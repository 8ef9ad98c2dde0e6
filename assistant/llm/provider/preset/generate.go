//go:build ignore

// This program turns models.dev's api.json, on its standard input, into catalogue.txt.
package main

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider/preset"
)

func main() {
	data, err := io.ReadAll(os.Stdin)
	if err != nil || len(os.Args) != 2 || !gjson.ValidBytes(data) {
		log.Fatal("usage: go run generate.go DATE <api.json >catalogue.txt")
	}
	fmt.Printf("# From models.dev as of %s. Copyright (c) 2025 models.dev, under the MIT License (LICENSE.models.dev).\n", os.Args[1])
	fmt.Println("# To renew: curl -s https://models.dev/api.json | go run generate.go $(date +%F) >new && mv new catalogue.txt")
	for _, provider := range preset.All {
		if provider.Catalogue == "" {
			continue
		}
		models := slices.DeleteFunc(gjson.GetBytes(data, provider.Catalogue+".models.@values").Array(), unfit)
		if len(models) == 0 {
			log.Fatalf("there are no models of %s: has the format changed?", provider.Catalogue)
		}
		slices.SortFunc(models, func(a, b gjson.Result) int {
			return cmp.Or(strings.Compare(b.Get("release_date").Str, a.Get("release_date").Str), strings.Compare(a.Get("id").Str, b.Get("id").Str))
		})
		for _, each := range models {
			fmt.Printf("%s/%s %s\n", provider.Name, each.Get("id").Str, model.Encode(factsOf(provider, each)))
		}
	}
}

func unfit(m gjson.Result) bool {
	return !m.Get("tool_call").Bool() || m.Get("status").Str == "deprecated" || m.Get("modalities.output|@ugly").Raw != `["text"]`
}

func factsOf(provider preset.Preset, m gjson.Result) preset.Facts {
	option := func(kind string) gjson.Result { return m.Get(`reasoning_options.#(type=="` + kind + `")`) }
	facts := preset.Facts{
		Window: model.Count(m, "limit.input", "limit.context"), Output: model.Count(m, "limit.output"),
		NoImages: !strings.Contains(m.Get("modalities.input").Raw, `"image`), NoTemperature: m.Get("temperature").Type == gjson.False,
		Budget: option("budget_tokens").Exists(),
	}
	facts.Toggle = option("toggle").Exists() || facts.Budget && provider.Format == preset.Messages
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
			facts.Tiers = append(facts.Tiers, preset.Tier{Over: model.Count(tier, "tier.size"), Price: priceOf(tier)})
		}
		slices.SortFunc(facts.Tiers, func(a, b preset.Tier) int { return a.Over - b.Over })
	}
	return facts
}

func priceOf(cost gjson.Result) preset.Price {
	input := cost.Get("input").Num
	return preset.Price{Input: input, Output: cost.Get("output").Num, Cached: cmp.Or(cost.Get("cache_read").Num, input), Written: max(cost.Get("cache_write").Num, input)}
}
