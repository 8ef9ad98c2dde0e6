package model

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	. "aiserve/assistant/workspace/workspacetest"
)

// failingModel fails a number of times, then answers.
type failingModel struct {
	err          error
	times, calls int
}

func (r *failingModel) Stream(context.Context, Request, func(Delta)) (Reply, error) {
	r.calls++
	if r.calls <= r.times {
		return Reply{}, r.err
	}
	return Reply{Finish: Stop}, nil
}

func TestOnlyPassingRefusalsAreRetried(t *testing.T) {
	for name, test := range map[string]struct {
		err                   error
		times, calls, seconds int
	}{
		"a rate limit":           {&ServerError{Status: 429}, 2, 3, 3},
		"a stated wait":          {&ServerError{Status: 429, Wait: 20 * time.Second}, 2, 3, 40},
		"an overload that lasts": {&ServerError{Status: 529}, 9, 4, 7},
		"an hour's wait":         {&ServerError{Status: 429, Wait: time.Hour}, 1, 1, 0},
		"a spent quota":          {ParseError(429, `{"error":{"type":"insufficient_quota","message":"x"}}`), 1, 1, 0},
		"a wrong key":            {&ServerError{Status: 401}, 1, 1, 0},
		"an error in a stream":   {&ServerError{Status: 200}, 1, 1, 0},
		"a dropped connection":   {&url.Error{Err: io.EOF}, 1, 2, 1},
		"a local fault":          {&ServerError{Status: 500}, 1, 1, 0},
		"no server":              {errors.New("refused"), 1, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server, announced, started := &failingModel{err: test.err, times: test.times}, 0, time.Now()
				_, err := Retrying{server, func(error, time.Duration) { announced++ }}.Stream(t.Context(), Request{}, nil)
				Equal(t, err == nil, test.calls > test.times)
				Equal(t, []int{server.calls, announced, int(time.Since(started).Seconds())}, []int{test.calls, test.calls - 1, test.seconds})
			})
		})
	}
}

func TestAWaitCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := &failingModel{err: &ServerError{Status: 503, Wait: time.Minute}, times: 1}
	_, err := Retrying{server, func(error, time.Duration) { cancel() }}.Stream(ctx, Request{}, nil)
	Equal(t, errors.Is(err, context.Canceled), true)
	Equal(t, server.calls, 1)
}

func TestRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for value, want := range map[string]time.Duration{
			"2": 2 * time.Second, "0.5": time.Second / 2, "": 0, "soon": 0, "1e30": 1e9 * time.Second,
			time.Now().Add(time.Minute).UTC().Format(http.TimeFormat): time.Minute,
		} {
			Equal(t, RetryAfter(http.Header{"Retry-After": {value}}), want)
		}
	})
}
