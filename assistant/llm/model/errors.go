package model

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// ServerError is an error that a model server has reported.
type ServerError struct {
	Status  int    // for an error inside a stream, the status that its code implies, or else 200
	Code    string // the error's codes and type, joined by spaces
	Message string
	Wait    time.Duration // how long the server asks the client to wait before a retry
	Remote  bool          // the model does not run on this computer
}

// EmptyStream is the Code for a response that holds nothing.
const EmptyStream = "empty_stream"

// ErrNoImages follows the name of a model that is known to take no images.
var ErrNoImages = errors.New("takes no images")

// Unauthorized reports whether the server has refused the key, or the lack of one.
func (e *ServerError) Unauthorized() bool {
	return e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden && !e.Flagged() || e.Mentions("api key not valid", "valid api key")
}

// Flagged reports whether the provider's moderation has refused what the request holds.
func (e *ServerError) Flagged() bool {
	return e.Status < http.StatusInternalServerError && e.Mentions("flagged", "content_policy", "content management policy")
}

// NoRoute reports whether a gateway has the model, but no provider of it that the account and the request allow.
func (e *ServerError) NoRoute() bool { return e.Mentions("no endpoints", "no allowed providers") }

// MissingModel reports whether the server has no model of the name that was asked for.
func (e *ServerError) MissingModel() bool {
	gone := e.Status == http.StatusNotFound || e.Status == http.StatusGone
	return gone && e.Mentions("model", "deployment") || e.Status == http.StatusBadRequest && e.Mentions("model_not_found", "invalid model", "model not exist", "not a valid model")
}

// QuotaSpent reports whether the credit or the daily quota is used up. It does not look for the word
// "quota" in the message, because Gemini uses that word for its rate limit too.
func (e *ServerError) QuotaSpent() bool {
	return e.Status == http.StatusPaymentRequired || e.Mentions("credit balance is too low") ||
		slices.ContainsFunc([]string{"insufficient_quota", "spend_limit_reached", "exceeded_current_quota", "Arrearage", "PerDay"},
			func(code string) bool { return strings.Contains(e.Code, code) })
}

var (
	overflow = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)context.?(?:length|size|window|limit)|(?:prompt|input) is too long|prompt too long|maximum (?:model|prompt) length|range of input length|input token count|model token limit|\bn_keep\b.*\bn_ctx\b`)
	})
	statedWindow = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:context (?:length|size|window)(?: is| of)?(?: only)? \(?|tokens > |\[1, ?|allowed \(|token limit: |\d > |model with |maximum model length of |n_ctx[: (]+)(\d{3,9})\b`)
	})
)

// Overflowed reports whether the request was too long for the model's window.
func (e *ServerError) Overflowed() bool {
	return e.Status != http.StatusTooManyRequests && overflow().MatchString(e.Code+" "+e.Message)
}

// StatedWindow is the window that an overflow's message names, or zero.
func (e *ServerError) StatedWindow() (tokens int) {
	if match := statedWindow().FindStringSubmatch(e.Message); match != nil {
		tokens, _ = strconv.Atoi(match[1]) // the pattern admits only numbers
	}
	return tokens
}

func (e *ServerError) Error() string {
	if e.Status == http.StatusOK {
		return "the model server reported: " + e.Message
	}
	return fmt.Sprintf("the model server answered %s: %s", strings.TrimSpace(fmt.Sprint(e.Status, " ", http.StatusText(e.Status))), e.Message)
}

const maxMessageBytes = 600

// ParseError reads an error body in any of the shapes that servers use.
func ParseError(status int, body string) *ServerError {
	parsed := gjson.Parse(body)
	if parsed.IsArray() { // Gemini
		parsed = parsed.Get("0")
	}
	first := func(paths ...string) string {
		for _, path := range paths {
			if value := parsed.Get(path); value.Type == gjson.String && value.Str != "" {
				return value.Str
			}
		}
		return ""
	}
	message := cmp.Or(first("error.message", "error", "message", "detail"), body, "(no message)")
	if cause := first("error.metadata.raw"); cause != "" { // OpenRouter
		message += ": " + cause
	}
	var reasons []string
	for _, reason := range parsed.Get("error.metadata.reasons").Array() { // OpenRouter's moderation
		reasons = append(reasons, reason.String())
	}
	if reasons != nil {
		message += " (flagged for: " + strings.Join(reasons, ", ") + ")"
	}
	refusal := &ServerError{Status: status, Message: briefMessage(message), Code: strings.Join([]string{
		first("error.code", "code"), first("error.type", "type"), first("error.details.error_code"), // Anthropic
		first("error.details.#(violations).violations.0.quotaId"), // Gemini
	}, " ")}
	refusal.Wait, _ = time.ParseDuration(first("error.details.#(retryDelay).retryDelay")) // only Gemini sends it
	refusal.Wait = cmp.Or(refusal.Wait, statedWait(message))
	if status == http.StatusOK {
		refusal.Status = refusal.impliedStatus(Count(parsed, "error.code", "code"))
	}
	return refusal
}

// briefMessage puts a server's words on one line of limited length.
func briefMessage(message string) string {
	if message = strings.Join(strings.Fields(message), " "); len(message) > maxMessageBytes {
		return strings.ToValidUTF8(message[:maxMessageBytes], "") + "…"
	}
	return message
}

// impliedStatus is the status that an error would have had, had it come before the stream began.
func (e *ServerError) impliedStatus(stated int) int {
	switch {
	case stated >= http.StatusBadRequest && stated < 600:
		return stated
	case strings.Contains(e.Code, "overloaded"):
		return overloaded
	case e.Wait > 0 || e.Mentions("rate_limit", "ratelimit", "too_many_requests"):
		return http.StatusTooManyRequests
	case strings.Contains(e.Code, "server_error") || strings.Contains(e.Code, "api_error"):
		return http.StatusInternalServerError
	}
	return http.StatusOK
}

// Mentions reports whether the code or the message contains any of the words, which must be in lower case.
func (e *ServerError) Mentions(words ...string) bool {
	text := strings.ToLower(e.Code + " " + e.Message)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
