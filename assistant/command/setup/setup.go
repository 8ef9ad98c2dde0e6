// Package setup turns a user's choice of provider, key and model into settings, for a guided first run.
package setup

import (
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/provider/preset"
)

// otherProvider is any OpenAI-compatible server.
const otherProvider = "other"

// Provider is somewhere that a model can come from.
type Provider struct {
	Name     string   `json:"name"`
	Title    string   `json:"title"`
	Model    string   `json:"model,omitempty"`    // the default
	Needs    []string `json:"needs"`              // what the user is asked for, in order
	Optional []string `json:"optional,omitempty"` // the needs that may be left empty
}

// Providers lists the hosted providers, and last any other server.
func Providers() (providers []Provider) {
	everything := []string{"url", "key", "model"}
	for _, each := range preset.All {
		switch {
		case !each.Hosted():
		case each.BaseURL == "":
			providers = append(providers, Provider{Name: each.Name, Title: each.Title, Needs: everything})
		default:
			providers = append(providers, Provider{Name: each.Name, Title: each.Title, Model: each.Defaults[0], Needs: []string{"key"}})
		}
	}
	return append(providers, Provider{Name: otherProvider, Title: "Another OpenAI-compatible server", Needs: everything, Optional: []string{"key", "model"}})
}

// Choice is what the user has picked. With no provider, Model names a model that is ready to use.
type Choice struct {
	Provider string `json:"provider"`
	URL      string `json:"url"`
	Key      string `json:"key"`
	Model    string `json:"model"`
}

// Plan is what a choice would store, and the settings with which to try it first.
type Plan struct {
	Update   config.Update
	Settings config.Settings // its Model is the chosen one
}

// Prepare checks a choice for the workspace at root. It refuses one whose key would go to another
// server than the chosen one, or whose server would get another key, because of a stronger setting.
func Prepare(sources config.Sources, root string, choice Choice) (Plan, error) {
	choice = Choice{choice.Provider, strings.TrimSpace(choice.URL), strings.TrimSpace(choice.Key), strings.TrimSpace(choice.Model)}
	update, model, err := choice.update()
	if err != nil {
		return Plan{}, err
	}
	if sources, err = sources.With(update); err != nil {
		return Plan{}, err
	}
	settings, err := sources.Load(root)
	if err != nil {
		return Plan{}, err
	}
	settings.Model = model
	return Plan{update, settings}, choice.checkInForce(settings)
}

// update returns what to store apart from the model, and the name under which the model is found.
func (c *Choice) update() (update config.Update, model string, err error) {
	update = config.Update{Settings: map[string]string{}, Variables: map[string]string{}}
	provider := preset.Named(c.Provider)
	if c.URL != "" || c.Provider == otherProvider || provider.Hosted() && provider.BaseURL == "" {
		if c.URL, err = config.ParseAddress(c.URL); err != nil {
			return update, "", event.BadRequest("the server's URL %w", err)
		}
	}
	if c.Key != "" || provider.Hosted() {
		if _, err := config.ParseKey(c.Key); err != nil {
			return update, "", event.BadRequest("the key %w", err)
		}
	}
	switch {
	case c.Provider == "" && c.Model != "":
		return update, c.Model, nil
	case c.Provider == otherProvider:
		update.Settings["base_url"], update.Variables["AISERVE_API_KEY"] = c.URL, c.Key
		return update, c.Model, nil
	case !provider.Hosted():
		return update, "", event.BadRequest("choose a model, or one of the providers that aiserve/setup lists")
	case c.URL != "" && provider.URLVariable == "":
		return update, "", event.BadRequest("%s takes no URL", provider.Title)
	case c.URL != "":
		update.Variables[provider.URLVariable] = c.URL
	}
	update.Variables[provider.KeyVariable] = c.Key
	return update, strings.TrimSuffix("@"+provider.Name+"/"+c.Model, "/"), nil
}

func (c *Choice) checkInForce(settings config.Settings) error {
	overridden := func(name string) error {
		return fmt.Errorf("nothing was stored, because %s is also set in the environment, a .env file or the editor, and that would override this choice: change or remove it there", name)
	}
	switch {
	case c.Provider == "":
		return nil
	case c.Provider == otherProvider && settings.BaseURL != c.URL:
		return overridden("base_url")
	case c.Provider == otherProvider && settings.APIKey != c.Key:
		return overridden("AISERVE_API_KEY")
	case c.Provider == otherProvider:
		return nil
	}
	provider := preset.Named(c.Provider)
	credential := settings.Credentials[slices.IndexFunc(settings.Credentials, func(each config.Credential) bool { return each.Provider == c.Provider })]
	if credential.Key != c.Key {
		return overridden(provider.KeyVariable)
	}
	if c.URL == "" && credential.BaseURL == settings.BaseURL && credential.BaseURL != provider.BaseURL {
		return overridden("BASE_URL") // In aiserve's own .env, it takes OPENAI_API_KEY.
	}
	return nil
}
