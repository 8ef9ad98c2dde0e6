package model

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	maxRetries = 3
	maxWait    = time.Minute // if a server asks for a longer wait, the user gets the error
	overloaded = 529         // Anthropic's own status
)

var transientStatuses = []int{
	http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusBadGateway,
	http.StatusServiceUnavailable, http.StatusGatewayTimeout, overloaded,
}

// Retrying calls a model again after a transient error. It never repeats a reply that has begun.
type Retrying struct {
	Model
	Announce func(cause error, wait time.Duration)
}

// Stream implements Model.
func (r Retrying) Stream(ctx context.Context, request Request, deliver func(Delta)) (Reply, error) {
	for retries := 0; ; retries++ {
		began := false
		reply, err := r.Model.Stream(ctx, request, func(delta Delta) {
			began = true
			deliver(delta)
		})
		wait, transient := isTransient(err)
		if !transient || began || wait > maxWait || retries == maxRetries {
			return reply, err
		}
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

// FailedAt reports whether a connection failed at one of these steps, other than by a timeout.
// It tests the step, and not the error number, because Windows has error numbers of its own.
func FailedAt(err error, steps ...string) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && slices.Contains(steps, failure.Op) && !failure.Timeout()
}

func isTransient(err error) (wait time.Duration, transient bool) {
	refusal, ok := errors.AsType[*ServerError](err)
	if !ok { // a connection that was kept open may have been dropped meanwhile
		return 0, errors.Is(err, io.EOF) || FailedAt(err, "read", "write", "readfrom") // The last is the writing of a large body.
	}
	// From a local server, a 500 is a fault that a retry would only repeat.
	transient = slices.Contains(transientStatuses, refusal.Status) || refusal.Remote && refusal.Status == http.StatusInternalServerError
	return refusal.Wait, transient && !refusal.QuotaSpent() && !refusal.Overflowed()
}

var waitInWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:try again|retry) (?:in|after) ((?:[\d.]+ ?(?:milliseconds?|ms|seconds?|secs?|s|minutes?|mins?|m|hours?|h) ?)+)\b`)
})

// statedWait is the wait that an error's message asks for, or zero. An error inside a stream has no header for it.
func statedWait(message string) time.Duration {
	match := waitInWords().FindStringSubmatch(strings.ToLower(message))
	if match == nil {
		return 0
	}
	units := strings.NewReplacer(" ", "", "milliseconds", "ms", "millisecond", "ms", "seconds", "s", "second", "s", "secs", "s", "sec", "s",
		"minutes", "m", "minute", "m", "mins", "m", "min", "m", "hours", "h", "hour", "h")
	wait, _ := time.ParseDuration(units.Replace(match[1])) // What is no duration gives zero.
	return wait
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
