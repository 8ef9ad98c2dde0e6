package mcp

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/support/identifier"
	"aiserve/assistant/support/spelling"
	"aiserve/assistant/support/textutil"
)

const (
	findTool = "find_mcp_tools"
	callTool = "call_mcp_tool"

	maxDescribed = 5    // tools in one result
	maxNamesSize = 1500 // tokens of names that go with every request
)

// stopWords would otherwise decide between names such as create-a-comment and post-page.
var stopWords = []string{"a", "an", "the", "as", "by", "for", "from", "in", "of", "on", "to", "with"}

type findArguments struct {
	Query string `json:"query" jsonschema:"A tool's name, or words for what you need"`
}

type callArguments struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments" jsonschema:"A JSON object with the tool's parameters"`
}

// searchTools returns the two tools through which the model finds and calls the deferred ones. What it finds
// is a result, and no new definition. So the request's prefix stays cached, and an old result can be dropped to make room.
func searchTools(sets []toolset, room int) []tool.Tool {
	var deferred []tool.Tool
	for _, set := range sets {
		deferred = append(deferred, set.tools...)
	}
	call := tool.Define[callArguments](callTool, "Call a tool that "+findTool+" has described.", nil)
	call.HasEffect, call.Deferred = true, deferred
	call.Prepare = func(ctx context.Context, env tool.Env, arguments string) (tool.Plan, error) {
		return prepareDeferred(ctx, env, deferred, arguments)
	}
	find := tool.Define(findTool, "Get the parameters of more tools. ", func(_ context.Context, env tool.Env, arguments findArguments) (tool.Plan, error) {
		return tool.Plan{Result: describeMatches(deferred, arguments.Query, env.Limit)}, nil
	})
	find.Description += overview(sets, min(room-tokens.OfTool(find.Tool)-tokens.OfTool(call.Tool), maxNamesSize))
	return []tool.Tool{find, call}
}

// overview names the deferred tools if that takes at most limit tokens, and otherwise counts them.
func overview(sets []toolset, limit int) string {
	var names, counts []string
	for _, set := range sets {
		names = append(names, namesOf(set.tools)...)
		counts = append(counts, fmt.Sprintf("%s (%s)", set.server, textutil.Count(len(set.tools), "tool")))
	}
	if listed := "They are: " + strings.Join(names, ", "); tokens.Estimate(listed) <= limit {
		return listed
	}
	return "They come from: " + textutil.SomeOf(counts)
}

// prepareDeferred takes the inner arguments as a string, which is all that every provider can declare, or as the object that many models write.
func prepareDeferred(ctx context.Context, env tool.Env, deferred []tool.Tool, arguments string) (tool.Plan, error) {
	if !gjson.Valid(arguments) {
		return tool.Plan{}, fmt.Errorf("the arguments %.200s are not valid JSON", arguments)
	}
	name := gjson.Get(arguments, "name").Str
	index := indexOfTool(deferred, name)
	if index >= 0 {
		return deferred[index].Prepare(ctx, env, gjson.Get(arguments, "arguments").String())
	}
	if nearest := spelling.Nearest(name, namesOf(deferred)); nearest != "" {
		return tool.Plan{}, fmt.Errorf("there is no tool %.80q: did you mean %s?", name, nearest)
	}
	return tool.Plan{}, fmt.Errorf("there is no tool %.80q here: look for it with %s", name, findTool)
}

// describeMatches gives the definitions of the best matches in at most limit tokens, and the names of the next ones.
func describeMatches(deferred []tool.Tool, query string, limit int) string {
	matches := rank(deferred, query)
	if len(matches) == 0 {
		return "No tool matches. There are: " + strings.Join(namesOf(deferred), ", ")
	}
	const namesSize = 150
	text := fmt.Sprintf("Call these with %s.\n\n%s", callTool, definitionWithin(matches[0].Tool, limit-namesSize))
	described := 1
	for _, each := range matches[1:min(len(matches), maxDescribed)] {
		longer := text + "\n\n" + definition(each.Tool)
		if tokens.Estimate(longer) > limit-namesSize {
			break
		}
		text, described = longer, described+1
	}
	if described < len(matches) {
		text += "\n\nMore matches: " + textutil.SomeOf(namesOf(matches[described:]))
	}
	return text
}

func definition(t model.Tool) string {
	return fmt.Sprintf("%s: %s\nParameters: %s", t.Name, t.Description, encode(t.Parameters))
}

// definitionWithin leaves out a schema's deepest levels until the definition fits.
func definitionWithin(t model.Tool, limit int) string {
	if tokens.Estimate(definition(t)) > limit {
		t.Description, _ = tokens.Shorten(t.Description, limit/4)
	}
	for depth := maxSchemaDepth - 1; depth > 0 && tokens.Estimate(definition(t)) > limit; depth-- {
		t.Parameters = portableSchema(t.Parameters, depth, strings.TrimSpace)
	}
	return definition(t)
}

// rank returns the tools that the query names, or else those that share its words, best first.
// A rare word counts for more, and so does a word in a tool's name or in the start of its description.
func rank(tools []tool.Tool, query string) (matches []tool.Tool) {
	const nameWeight, summaryWeight = 3, 2.5
	for _, word := range distinct(strings.FieldsFunc(query, func(r rune) bool { return unicode.IsSpace(r) || r == ',' })) {
		if index := indexOfTool(tools, word); index >= 0 {
			matches = append(matches, tools[index])
		}
	}
	if len(matches) > 0 {
		return matches
	}
	weights := map[string]map[string]float64{} // by word, then by tool
	for _, word := range wordsOf(query) {
		weights[word] = map[string]float64{}
	}
	for _, each := range tools {
		note := func(text string, weight float64) {
			for _, word := range wordsOf(text) {
				if weights[word] != nil {
					weights[word][each.Name] = weight
				}
			}
		}
		note(each.Description, 1)
		note(textutil.Brief(each.Description, textutil.TitleLength), summaryWeight)
		note(each.Name, nameWeight)
	}
	scores := map[string]float64{}
	for _, word := range distinct(wordsOf(query)) {
		for name, weight := range weights[word] {
			scores[name] += weight * math.Log(1+float64(len(tools))/float64(len(weights[word])))
		}
	}
	matches = slices.DeleteFunc(slices.Clone(tools), func(each tool.Tool) bool { return scores[each.Name] == 0 })
	slices.SortStableFunc(matches, func(a, b tool.Tool) int {
		return cmp.Or(cmp.Compare(scores[b.Name], scores[a.Name]), cmp.Compare(len(a.Name), len(b.Name)))
	})
	return matches
}

// wordsOf returns words in lower case and without the s of a plural. Each Chinese character is a word.
func wordsOf(text string) (words []string) {
	splitter := identifier.Splitter{MinAcronym: 2, IsLetter: func(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Han, r) }}
	for _, word := range splitter.Words(text) {
		if word = strings.ToLower(word); !slices.Contains(stopWords, word) {
			words = append(words, strings.TrimSuffix(word, "s"))
		}
	}
	for _, r := range text {
		if unicode.Is(unicode.Han, r) {
			words = append(words, string(r))
		}
	}
	return words
}

func namesOf(tools []tool.Tool) (names []string) {
	for _, each := range tools {
		names = append(names, each.Name)
	}
	return names
}
