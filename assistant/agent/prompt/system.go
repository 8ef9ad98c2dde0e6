// Package prompt derives each request's messages from the history, within the model's window.
package prompt

import (
	"embed"
	"strings"

	"aiserve/assistant/llm/tokens"
)

//go:embed text/*.md
var texts embed.FS

// Text returns a built-in prompt by its file's name.
func Text(name string) string {
	text, err := texts.ReadFile("text/" + name + ".md")
	if err != nil {
		panic(err) // names are constants, and a test reads each
	}
	return strings.TrimSpace(string(text))
}

// Rules is one layer of the system prompt.
type Rules struct{ Heading, Text string }

// System joins the role, the environment if there is one, and the layers of rules, weakest last.
// Together the rules get at most limit tokens, and cut names the layers that did not fit.
func System(environment string, layers []Rules, limit int) (system string, cut []string) {
	system = Text("role")
	if environment != "" && tokens.Estimate(environment) <= limit { // A tiny window needs its room for the question.
		system += "\n\n# Environment\n\n" + environment
	}
	for _, layer := range layers {
		text := strings.TrimSpace(layer.Text)
		kept := tokens.Head(text, limit)
		if len(kept) < len(text) {
			cut, kept = append(cut, layer.Heading), kept[:max(0, strings.LastIndexAny(kept, " \n"))]
		}
		if kept != "" {
			system += "\n\n# " + layer.Heading + "\n\n" + kept
			limit -= tokens.Estimate(kept)
		}
	}
	return system, cut
}
