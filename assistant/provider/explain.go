package provider

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"aiserve/assistant/model"
)

// Explain adds the cure to a failed call's cause.
func (e Endpoint) Explain(err error) error {
	if refusal, ok := errors.AsType[*model.ServerError](err); ok {
		return fmt.Errorf("%w (%s)", err, e.cure(refusal))
	}
	if unreachable, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach the model server at %s: %w (start it, or correct base_url)", e.BaseURL, unreachable.Err)
	}
	return fmt.Errorf("%w (ask again, or run `aiserve doctor`)", err)
}

func (e Endpoint) cure(refusal *model.ServerError) string {
	words := strings.ToLower(refusal.Code + " " + refusal.Message)
	switch status := refusal.Status; {
	case (status == http.StatusUnauthorized || status == http.StatusForbidden) && e.named.Key == "":
		return "no key was sent: set " + e.keySource
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return "check the key in " + e.keySource
	case refusal.Overflowed():
		return fmt.Sprintf("aiserve took the window to be %d tokens: set context_window to the model's real one, or run /clear", e.Window)
	case refusal.QuotaSpent():
		return "add credit with the provider, or choose another model"
	case refusal.Wait > time.Second:
		return fmt.Sprintf("it asks you to wait %v, then ask again", refusal.Wait.Round(time.Second))
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return "wait a little, then ask again"
	case status == http.StatusNotFound && strings.Contains(words, "model"):
		return fmt.Sprintf("check the model's name, %q: `aiserve doctor` lists those that the server has", e.Name)
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || strings.Contains(words, "<html"):
		return fmt.Sprintf("check base_url, which is %s and usually ends in /v1", e.BaseURL)
	}
	return "run `aiserve doctor` to check the settings"
}

// Describe names the models that the server has.
func (e Endpoint) Describe(offers []Offer) string {
	if len(offers) == 0 {
		return e.BaseURL + " lists no models"
	}
	const shown = 8
	var names []string
	for _, offer := range offers[:min(len(offers), shown)] {
		names = append(names, offer.Name)
	}
	if len(offers) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(offers)-shown))
	}
	return e.BaseURL + " has " + strings.Join(names, ", ")
}
