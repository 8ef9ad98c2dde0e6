package workspacetest

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
)

// Contains fails the test unless text holds every part.
func Contains(t testing.TB, text any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(text), part) {
			t.Fatalf("missing %q in:\n%.6000s", part, fmt.Sprint(text))
		}
	}
}

// Lacks fails the test if text holds any part.
func Lacks(t testing.TB, text any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(fmt.Sprint(text), part) {
			t.Fatalf("unwanted %q in:\n%.6000s", part, fmt.Sprint(text))
		}
	}
}

// Equal fails the test unless the values are deeply equal.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got:\n%+v\nwant:\n%+v", got, want)
	}
}

// OK fails the test on an error.
func OK(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits for a condition. Its limit only keeps a broken test from hanging.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
