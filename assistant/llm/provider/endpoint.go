package provider

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"aiserve/assistant/config"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/anthropic"
	"aiserve/assistant/llm/model/ollama"
	"aiserve/assistant/llm/model/openai"
	"aiserve/assistant/llm/provider/preset"
)

const (
	remoteIdleTimeout = 5 * time.Minute
	localIdleTimeout  = 20 * time.Minute // a server on a CPU sends nothing while it reads a long prompt
)

// Endpoint is a model, with the settings for reaching its server.
type Endpoint struct {
	Label         string // the name under which Find returns it again
	BaseURL, Name string
	Window        int
	WindowKnown   bool
	Unloaded      bool // the server has yet to load the model, and only then knows its window
	IsDefault     bool // aiserve has chosen the model, since the user has named none
	CallsAsText   bool // its chat template offers tools, but has no form for their calls
	MaxTokens     int  // as configured, or 0

	preset    preset.Preset
	settings  config.NamedModel // the user's settings for it, and its key
	facts     preset.Facts      // what its server or the catalogue says. Shrink does not change facts.Window
	keySource string            // the setting that the key came from, or should come from

	ownTemperature bool    // the temperature was set for this model, and not for all
	habits         *habits // shared by all endpoints with this ID
}

// ID is the same for two endpoints exactly when one can be given the other's opaque fields.
func (e Endpoint) ID() string { return e.Name + " " + e.BaseURL + " " + string(e.format()) }

// Local reports whether the model runs on this computer.
func (e Endpoint) Local() bool { return !e.server().Remote }

// relayed reports whether the server is known to forward requests to a remote model, even if the server is local.
func (e Endpoint) relayed() bool {
	return e.settings.Remote || e.preset.Hosted() || strings.HasSuffix(strings.ToLower(e.Name), "-cloud") || strings.HasSuffix(strings.ToLower(e.Name), ":cloud")
}

// Cost is what one call costs, in US dollars. A server on this computer is free only if it is
// known to run its models itself: any other may be a gateway.
func (e Endpoint) Cost(usage model.Usage) (dollars float64, known bool) {
	if e.facts.Price == nil && e.preset.Engine && e.Local() {
		return 0, true
	}
	return e.facts.Cost(usage)
}

// MayCharge reports whether a model of unknown price is likely to have one: it runs elsewhere, and not on a server of the user's own.
func (e Endpoint) MayCharge() bool { return e.relayed() || !e.Local() && !e.preset.Engine }

// RefusesImages reports whether the model is known to take none.
func (e Endpoint) RefusesImages() bool { return e.facts.NoImages }

// Secrets lists what must be masked wherever it turns up. Some may be too short to be secrets.
func (e Endpoint) Secrets() []string {
	return slices.DeleteFunc(e.settings.Secrets(), func(secret string) bool { return secret == "" })
}

func (e Endpoint) format() preset.Format {
	return cmp.Or(e.settings.Format, e.preset.Format, preset.Chat)
}

func (e Endpoint) server() model.Server {
	header := map[string]string{}
	if e.format() == preset.Messages {
		header["Anthropic-Version"] = "2023-06-01"
	}
	switch key := e.settings.Key; {
	case key == "":
	case e.format() == preset.Messages:
		header["X-Api-Key"] = key
	default:
		header["Authorization"] = "Bearer " + key
	}
	maps.Copy(header, e.settings.Headers)
	server := model.Server{BaseURL: e.BaseURL, Header: header, Proxy: e.settings.Proxy, IdleTimeout: localIdleTimeout}
	if !server.Loopback() || e.relayed() {
		server.Remote, server.IdleTimeout = true, remoteIdleTimeout
	}
	return server
}

func (e Endpoint) wireFormat() model.Model {
	switch e.format() {
	case preset.Responses:
		return openai.Responses{Server: e.server(), Model: e.Name, Facts: e.facts}
	case preset.Messages:
		return anthropic.Messages{Server: e.server(), Model: e.Name, Facts: e.facts}
	case preset.Ollama:
		return ollama.Chat{Server: e.server(), Model: e.Name, Window: e.facts.Window}
	}
	return openai.Chat{Server: e.server(), Dialect: e.preset.Dialect, Model: e.Name, Facts: e.facts}
}
