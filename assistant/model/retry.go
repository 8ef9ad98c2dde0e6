package model

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	maxRetries = 3
	maxWait    = time.Minute // asked for more, the user had better decide
	overloaded = 529         // Anthropic's own status
)

// A 500 is not among these: from a local server it means a fault that comes back.
var passing = []int{
	http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusBadGateway,
	http.StatusServiceUnavailable, http.StatusGatewayTimeout, overloaded,
}

// Retrying calls a model again after a refusal that will pass. A reply that has begun is never repeated.
type Retrying struct {
	Model
	Announce func(cause error, wait time.Duration)
}

// Stream implements Model.
func (r Retrying) Stream(ctx context.Context, request Request, deliver func(Delta)) (Reply, error) {
	for retries := 0; ; retries++ {
		reply, err := r.Model.Stream(ctx, request, deliver)
		refusal, ok := errors.AsType[*ServerError](err)
		if !ok || !slices.Contains(passing, refusal.Status) || refusal.QuotaSpent() || refusal.Wait > maxWait || retries == maxRetries {
			return reply, err
		}
		wait := refusal.Wait
		if wait <= 0 {
			wait = time.Second<<retries + rand.N(time.Second/4)
		}
		r.Announce(err, wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return reply, context.Cause(ctx)
		}
	}
}

// RetryAfter is the wait that a response asks for, in seconds or as a date, or zero.
func RetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseFloat(value, 64)
	return time.Duration(min(seconds, 1e9) * float64(time.Second))
}
