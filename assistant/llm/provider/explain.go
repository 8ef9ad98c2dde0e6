package provider

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider/preset"
)

// Explain adds advice to the error of a failed call.
func (e Endpoint) Explain(err error) error {
	if refusal, ok := errors.AsType[*model.ServerError](err); ok {
		return fmt.Errorf("%w (%s)", err, e.advice(refusal))
	}
	if failure, ok := errors.AsType[*url.Error](err); ok && e.atProviderURL() {
		return fmt.Errorf("cannot reach %s: %w (%s)", e.location(), failure.Err, e.connectionAdvice(failure))
	} else if ok {
		return fmt.Errorf("cannot reach the model server at %s: %w (%s)", e.BaseURL, failure.Err, e.connectionAdvice(failure))
	}
	return fmt.Errorf("%w (ask again, or run `aiserve doctor`)", err)
}

func (e Endpoint) connectionAdvice(err error) string {
	invalid, _ := errors.AsType[x509.CertificateInvalidError](err)
	switch {
	case isA[x509.HostnameError](err):
		return "its certificate is for another name: use that name in base_url"
	case invalid.Reason == x509.Expired:
		return "its certificate is out of date: have it renewed, or check this computer's clock"
	case isA[*tls.CertificateVerificationError](err):
		return "its certificate is not trusted: add its CA to this computer's trust store, or on Linux name the CA's file in SSL_CERT_FILE"
	case errors.Is(err, http.ErrSchemeMismatch) || isA[tls.RecordHeaderError](err):
		return "it does not speak HTTPS: start base_url with http://"
	case model.FailedAt(err, "proxyconnect"):
		return "check the proxy, which is set by proxy or HTTPS_PROXY"
	case e.atProviderURL():
		return "check the network, and HTTPS_PROXY if you need one"
	case model.FailedAt(err, "dial") && !isA[*net.DNSError](err):
		return "start it, or correct base_url"
	}
	return "check base_url, and the network"
}

func isA[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func (e Endpoint) advice(refusal *model.ServerError) string {
	status := refusal.Status
	unauthorized := refusal.Unauthorized()
	switch {
	case unauthorized && e.settings.Key == "":
		return "no key was sent: set " + e.keySource
	case unauthorized:
		return "check the key in " + e.keySource
	case refusal.Flagged():
		return "the provider's moderation has refused the text: reword it, leave earlier turns out with /clear, or choose another model"
	case refusal.Overflowed():
		return fmt.Sprintf("aiserve took the window to be %d tokens: set context_window to the model's real one, or run /clear", e.Window)
	case refusal.QuotaSpent():
		return "add credit with the provider, or choose another model"
	case model.ConcernsImages(refusal):
		return "this model may take no images, or not this one: choose another with /model, then /retry"
	case refusal.NoRoute() && refusal.Mentions("data policy", "guardrail"):
		return "your account's privacy settings rule out every provider of this model: choose another model, or change them at " + cmp.Or(e.preset.Title, "the gateway")
	case refusal.NoRoute():
		return "no provider of this model can take the request: choose another with /model"
	case refusal.Mentions("v1/responses") && e.format() == preset.Chat:
		return `give this model a [models.NAME] table with format = "responses"`
	case status == http.StatusBadRequest && refusal.Mentions("temperature"):
		return "remove temperature from the settings, or set it in the tables of the models that take it"
	case status == http.StatusBadRequest && refusal.Mentions("effort", "think"):
		return "change reasoning_effort, or set it in the tables of the models that take it"
	case status == http.StatusBadRequest && refusal.Mentions("max_tokens", "max_output_tokens", "max_completion_tokens"):
		return "change or remove max_tokens"
	case e.format() == preset.Ollama && refusal.Mentions("memory"):
		return fmt.Sprintf("set context_window below %d, or choose a smaller model", e.Window)
	case e.format() == preset.Ollama && status == http.StatusNotFound && refusal.Mentions("model"):
		return "run `ollama pull " + e.Name + "`"
	case e.facts.IsRetired() && refusal.Mentions("model"):
		return fmt.Sprintf("%s is retired as of %s: choose another with /model, or change the model setting", e.Name, e.facts.Retired)
	case refusal.Wait > time.Second:
		return fmt.Sprintf("it asks you to wait %v, then ask again", refusal.Wait.Round(time.Second))
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return "wait a little, then ask again"
	case refusal.MissingModel() && e.IsDefault:
		return fmt.Sprintf("the default, %s, seems to be retired: `aiserve models` lists the others, and the model setting chooses one", e.Name)
	case refusal.MissingModel():
		return fmt.Sprintf("check the model's name, %q: `aiserve doctor` lists those that the server has", e.Name)
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || refusal.Mentions("<html"):
		return fmt.Sprintf("check base_url, which is %s and usually ends in /v1", e.BaseURL)
	case refusal.Mentions("tool", "function"):
		return "if this model has no tools, set tools = false; otherwise run `aiserve doctor`"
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
