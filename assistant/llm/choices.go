package llm

import (
	"context"
	"slices"

	"aiserve/assistant/config"
)

// Choice is a model that a conversation can switch to.
type Choice struct {
	Name    string `json:"name"`
	Detail  string `json:"detail"`
	Current bool   `json:"current,omitzero"`
}

// Choices lists the models on offer, and marks the one that the name current means.
func (p *Pool) Choices(ctx context.Context, settings config.Settings, current string) []Choice {
	choices := []Choice{}
	endpoint, err := p.finder.Find(ctx, settings, current)
	for _, each := range p.finder.Choices(ctx, settings) {
		choices = append(choices, Choice{each.Name, each.Detail, err == nil && each.Name == endpoint.Label})
	}
	if err == nil && !slices.ContainsFunc(choices, func(choice Choice) bool { return choice.Current }) {
		choices = append(choices, Choice{endpoint.Label, endpoint.BaseURL, true})
	}
	return choices
}

// Choices is the pool's list for the client's settings.
func (c *Client) Choices(ctx context.Context, current string) []Choice {
	return c.pool.Choices(ctx, c.settings(), current)
}

// RefreshCatalogue renews the catalogue from a file or an address, by default that of models.dev, and counts its models.
func (p *Pool) RefreshCatalogue(ctx context.Context, source string) (int, error) {
	return p.finder.Refresh(ctx, source)
}

// CatalogueDate is the day on which the catalogue in use was made.
func (p *Pool) CatalogueDate() string { return p.finder.Catalogue().Date() }
