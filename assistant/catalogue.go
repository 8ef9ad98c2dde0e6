package assistant

import "context"

// RefreshCatalogue renews the windows and prices of hosted models from a file or an address, by
// default that of models.dev. It returns the number of models.
func (a *Assistant) RefreshCatalogue(ctx context.Context, source string) (int, error) {
	return a.models.RefreshCatalogue(ctx, source)
}

// CatalogueDate is the day on which the catalogue in use was made.
func (a *Assistant) CatalogueDate() string { return a.models.CatalogueDate() }
