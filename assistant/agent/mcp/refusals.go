package mcp

import (
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/support/textutil"
)

// maxRefusals is how many of its tools a model may refuse one by one, at the cost of a request each.
const maxRefusals = 4

// toolPosition finds a tool's index in the errors of Anthropic (tools.3.custom), Gemini (function_declarations[3]) and others (tools[3]).
var toolPosition = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:tools\[0\]\.)?(?:function_?[dD]eclarations|\btools)[.\[](\d{1,4})\b`)
})

// refusals remembers the tools that each model's server has refused. Its zero value is ready.
type refusals struct {
	mu      sync.Mutex
	byModel map[string][]string
}

// of returns a test for the tools that a model has refused.
func (r *refusals) of(model string) func(name string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	names := r.byModel[model]
	return func(name string) bool { return slices.Contains(names, name) }
}

// add remembers the culprits, or all the suspects once a model has refused several. It returns the names that it has added.
func (r *refusals) add(model string, culprits, suspects []string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byModel == nil {
		r.byModel = map[string][]string{}
	}
	if len(r.byModel[model]) >= maxRefusals {
		culprits = suspects
	}
	r.byModel[model] = slices.Concat(r.byModel[model], culprits)
	return culprits
}

// DeferRefused reports whether a model's server has refused a request for the definition of an MCP tool.
// That tool is then left to the search, where its schema is only text. sent lists the request's tools.
func (s *Servers) DeferRefused(modelID string, sent []tool.Tool, failure error) bool {
	refusal, ok := errors.AsType[*model.ServerError](failure)
	if !ok || !concernsDefinitions(refusal) {
		return false
	}
	var suspects []string
	for _, each := range sent {
		if each.External && each.Name != findTool && each.Name != callTool {
			suspects = append(suspects, each.Name)
		}
	}
	culprits := suspects
	if name := toolNamedIn(refusal.Message, sent); slices.Contains(suspects, name) {
		culprits = []string{name}
	} else if name != "" || len(suspects) == 0 {
		return false
	}
	deferred := s.pool.refusals.add(modelID, culprits, suspects)
	s.session.UI.Notice("The model now reaches %s through a search, since %v", textutil.SomeOf(deferred), failure)
	return true
}

func concernsDefinitions(refusal *model.ServerError) bool {
	statuses := []int{http.StatusOK, http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError}
	if !slices.Contains(statuses, refusal.Status) || refusal.Overflowed() || refusal.Mentions("tool call", "tool_use", "tool_call") {
		return false
	}
	return refusal.Mentions("schema", "grammar", "function.parameters", "function_parameters", "'tools': array too long") || toolPosition().MatchString(refusal.Message)
}

// toolNamedIn returns the tool that an error points at by its position or its name, or "".
func toolNamedIn(message string, sent []tool.Tool) (name string) {
	if match := toolPosition().FindStringSubmatch(message); match != nil {
		if index, _ := strconv.Atoi(match[1]); index < len(sent) { // The pattern admits only numbers.
			return sent[index].Name
		}
	}
	for _, each := range sent {
		// The names of aiserve's own tools are ordinary words, so they count only in quotes.
		if found := each.External && strings.Contains(message, each.Name) || strings.Contains(message, "'"+each.Name+"'"); found && len(each.Name) > len(name) {
			name = each.Name
		}
	}
	return name
}
