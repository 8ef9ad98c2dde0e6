// Package preset holds what is known of providers and their models before any is asked.
package preset

import (
	"slices"
	"strings"
)

// Preset is one provider, or one kind of server that users run themselves.
type Preset struct {
	Name, Title string
	BaseURL     string
	LaterURL    string // where newer versions listen
	Format      Format
	Dialect     Dialect
	Fill        Fill
	Engine      bool // it runs models itself, so it is looked for on this computer and is free
	Tidy        bool // its calls and its reasoning never arrive as part of the text

	KeyVariable, URLVariable string
	Defaults                 []string // the first that is still offered is the default model
	Families                 []string // prefixes of model names that only this provider has
	Window                   int      // for a model that is not in the catalogue
	Catalogue                string   // its name at models.dev
}

// Format is a wire format.
type Format string

// The formats.
const (
	Chat      Format = "chat"
	Responses Format = "responses"
	Messages  Format = "anthropic"
	Ollama    Format = "ollama"
)

// Fill is a kind of endpoint for fill-in-the-middle.
type Fill string

// The kinds of fill-in-the-middle.
const (
	NoFill          Fill = "none"
	LlamaFill       Fill = "llamacpp"
	OllamaFill      Fill = "ollama"
	DeepSeekFill    Fill = "deepseek"
	MistralFill     Fill = "mistral"
	CompletionsFill Fill = "completions" // OpenAI's old endpoint, with a suffix
)

// Dialect is how a server departs from plain Chat Completions.
type Dialect struct {
	CompletionTokens   bool   // the output limit is max_completion_tokens
	NoStreamOptions    bool   // it rejects them, and reports usage anyway
	ShortIDs           bool   // a call's id is nine letters and digits
	NeedsReasoning     bool   // every message with calls has reasoning_content, whoever made them
	UnsignedCallExtra  string // the extra_content to send with a call that another model made
	Switch             Switch
	EmptyOverflow      bool   // a request that is too long gets an empty stream
	CacheControlPrefix string // models whose names start with this cache only what is marked
}

// Switch is a field that turns reasoning on and off, on servers that do not take the effort "none".
type Switch string

// The switches.
const (
	Thinking       Switch = "thinking"
	EnableThinking Switch = "enable_thinking"
	Template       Switch = "chat_template_kwargs" // enable_thinking, for the model's own template
)

// The presets that code refers to.
const (
	OpenAI     = "openai"
	Azure      = "azure"
	OpenRouter = "openrouter"
	OllamaApp  = "ollama"
	LlamaCpp   = "llamacpp"
	LMStudio   = "lmstudio"
	VLLM       = "vllm"
)

// All lists the presets, in the order of automatic choice.
var All = []Preset{
	{
		Name: OpenAI, Title: "OpenAI", Tidy: true, BaseURL: "https://api.openai.com/v1", Format: Responses, Dialect: Dialect{CompletionTokens: true},
		KeyVariable: "OPENAI_API_KEY", URLVariable: "OPENAI_BASE_URL",
		Defaults: []string{"gpt-5.4-mini", "gpt-6.1-terra", "gpt-5.6-terra"}, Families: []string{"gpt-4", "gpt-5", "gpt-6", "ft:gpt-"}, Window: 128000, Catalogue: "openai",
	},
	{
		Name: "anthropic", Title: "Anthropic", Tidy: true, BaseURL: "https://api.anthropic.com/v1", Format: Messages,
		KeyVariable: "ANTHROPIC_API_KEY", URLVariable: "ANTHROPIC_BASE_URL",
		Defaults: []string{"claude-sonnet-5-5", "claude-sonnet-5-6", "claude-sonnet-5"}, Families: []string{"claude"}, Window: 200000, Catalogue: "anthropic",
	},
	{
		Name: "gemini", Title: "Gemini", Tidy: true, BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai", Format: Chat,
		Dialect:     Dialect{UnsignedCallExtra: `{"google":{"thought_signature":"skip_thought_signature_validator"}}`},
		KeyVariable: "GEMINI_API_KEY", Defaults: []string{"gemini-3.5-flash", "gemini-3.8-flash", "gemini-flash-latest"}, Families: []string{"gemini-"}, Window: 128000, Catalogue: "google",
	},
	{
		Name: "deepseek", Title: "DeepSeek", BaseURL: "https://api.deepseek.com/v1", Format: Chat, Fill: DeepSeekFill,
		Dialect:     Dialect{NeedsReasoning: true, Switch: Thinking},
		KeyVariable: "DEEPSEEK_API_KEY", Defaults: []string{"deepseek-flash", "deepseek-v4-pro"}, Window: 128000, Catalogue: "deepseek",
	},
	{
		Name: "qwen", Title: "Qwen (DashScope)", BaseURL: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", Format: Chat,
		Dialect:     Dialect{Switch: EnableThinking},
		KeyVariable: "DASHSCOPE_API_KEY", Defaults: []string{"qwen3.7-plus", "qwen3.8-flash", "qwen3.8-max"}, Catalogue: "alibaba",
	},
	{
		Name: "moonshot", Title: "Moonshot", BaseURL: "https://api.moonshot.ai/v1", Format: Chat,
		Dialect:     Dialect{NeedsReasoning: true, Switch: Thinking},
		KeyVariable: "MOONSHOT_API_KEY", Defaults: []string{"kimi-k2.6", "kimi-k2.7-code", "kimi-k3"}, Window: 128000, Catalogue: "moonshotai",
	},
	{
		Name: "mistral", Title: "Mistral", BaseURL: "https://api.mistral.ai/v1", Format: Chat, Fill: MistralFill,
		Dialect:     Dialect{NoStreamOptions: true, ShortIDs: true},
		KeyVariable: "MISTRAL_API_KEY", Defaults: []string{"mistral-medium-latest", "mistral-large-4", "mistral-large-latest"},
		Catalogue: "mistral",
	},
	{
		Name: OpenRouter, Title: "OpenRouter", BaseURL: "https://openrouter.ai/api/v1", Format: Chat, Dialect: Dialect{CacheControlPrefix: "anthropic/"},
		KeyVariable: "OPENROUTER_API_KEY", Defaults: []string{"openai/gpt-5.4-mini", "anthropic/claude-sonnet-5"}, Catalogue: "openrouter",
	},
	{
		// It has no catalogue, since a deployment's name says nothing of its model.
		Name: Azure, Title: "Azure OpenAI", Format: Responses, Dialect: Dialect{CompletionTokens: true},
		KeyVariable: "AZURE_OPENAI_API_KEY", URLVariable: "AZURE_OPENAI_ENDPOINT", Window: 128000,
	},
	{Name: OllamaApp, Title: "Ollama", BaseURL: "http://127.0.0.1:11434/v1", Format: Ollama, Fill: OllamaFill, Engine: true},
	{
		Name: LlamaCpp, Title: "llama.cpp", BaseURL: "http://127.0.0.1:8080/v1", LaterURL: "http://127.0.0.1:9931/v1", Format: Chat, Fill: LlamaFill, Engine: true,
		Dialect: Dialect{Switch: Template},
	},
	{Name: LMStudio, Title: "LM Studio", BaseURL: "http://127.0.0.1:1234/v1", Format: Chat, Dialect: Dialect{EmptyOverflow: true}, Engine: true},
	{Name: VLLM, Title: "vLLM", BaseURL: "http://127.0.0.1:8000/v1", Format: Chat, Dialect: Dialect{Switch: Template}, Engine: true},
}

// Named finds a preset. It returns the zero value, a server of no known kind, if there is none.
func Named(name string) Preset { return first(func(p Preset) bool { return p.Name == name }) }

// At finds the hosted provider at an address. It returns the zero value if there is none.
func At(address string) Preset {
	return first(func(p Preset) bool {
		return !p.Engine && address != "" && (p.BaseURL == address || p.BaseURL == address+"/v1")
	})
}

func first(suits func(Preset) bool) Preset {
	if i := slices.IndexFunc(All, suits); i >= 0 {
		return All[i]
	}
	return Preset{}
}

// Hosted reports whether the preset is a company's service.
func (p Preset) Hosted() bool { return p.Name != "" && !p.Engine }

// Address adds the path that users of Anthropic and Azure are used to leaving out.
func (p Preset) Address(base string) string {
	switch {
	case base == "" || strings.HasSuffix(base, "/v1"):
		return base
	case p.Name == Azure:
		return strings.TrimSuffix(base, "/openai") + "/openai/v1"
	case p.Format == Messages || p.Engine:
		return base + "/v1"
	}
	return base
}

// Names lists the presets' names.
func Names() (names []string) {
	for _, each := range All {
		names = append(names, each.Name)
	}
	return names
}
