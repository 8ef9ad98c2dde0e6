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

// ServerError is a refusal in the server's own words.
type ServerError struct {
	Status  int    // 200 for an error inside a stream
	Code    string // with the type, for programs to search
	Message string
	Wait    time.Duration // that the server asks for before another try
}

// QuotaSpent reports whether only paying will help. The message cannot tell: Gemini words its rate limit in that way.
func (e *ServerError) QuotaSpent() bool {
	return e.Status == http.StatusPaymentRequired || strings.Contains(e.Code, "insufficient_quota")
}

var (
	overflow = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)context.?(?:length|size|window)|prompt is too long|range of input length|input token count|model token limit`)
	})
	statedWindow = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:context (?:length|size|window)(?: is| of)?(?: only)? \(?|tokens > |\[1, ?|allowed \(|token limit: )(\d{3,9})\b`)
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
	return fmt.Sprintf("the model server answered %d %s: %s", e.Status, http.StatusText(e.Status), e.Message)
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
	if message = strings.Join(strings.Fields(message), " "); len(message) > maxMessageBytes {
		message = strings.ToValidUTF8(message[:maxMessageBytes], "") + "…"
	}
	return &ServerError{Status: status, Code: first("error.code", "code") + " " + first("error.type", "type"), Message: message}
}

// RefusesTools reports whether err is a server's way to say that it, or its model, has no tools.
func RefusesTools(err error) bool {
	refusal, ok := errors.AsType[*ServerError](err)
	if !ok || refusal.Status == http.StatusUnauthorized || refusal.Status == http.StatusTooManyRequests {
		return false
	}
	words := strings.ToLower(refusal.Message)
	return (strings.Contains(words, "tool") || strings.Contains(words, "function call")) && !strings.Contains(words, "context") &&
		!strings.Contains(words, "tool_call_id") && !strings.Contains(words, "parse")
}

// Mentions reports whether the refusal has any of the words, which are in lower case.
func (e *ServerError) Mentions(words ...string) bool {
	said := strings.ToLower(e.Code + " " + e.Message)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(said, word) })
}
