package tool

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	. "aiserve/assistant/workspace/workspacetest"
)

func FuzzMendedArgumentsNeedNoMoreMending(f *testing.F) {
	f.Add(`{"edits": "[{\"path\": \"a\", \"old\": \"b\", \"new\": \"c\", \"all\": \"true\"}]"}`)
	f.Add(`{"path": "a", "old": "b", "new": null}`)
	f.Add(`{"query": "a", "regex": "true", "context": "2"}`)
	f.Add(`{"edits": null}`)
	f.Add(`{"message": "a", "paths": "b"}`)
	f.Fuzz(func(t *testing.T, arguments string) {
		checkMended[editArguments](t, arguments)
		checkMended[searchArguments](t, arguments)
		checkMended[commitArguments](t, arguments)
	})
}

func checkMended[A any](t *testing.T, arguments string) {
	schema := schemaOf[A]()
	first, err := parseArguments[A](schema, arguments)
	if err != nil {
		return
	}
	encoded, err := json.Marshal(first)
	OK(t, err)
	second, err := parseArguments[A](schema, string(encoded))
	OK(t, err)
	if !reflect.DeepEqual(first, second) {
		t.Errorf("%s gave %+v, and then %+v", arguments, first, second)
	}
}

func FuzzJSONErrorsLieInTheText(f *testing.F) {
	f.Add("{\"a\": [1,], // b\n/* c */}")
	f.Add("{}\n\n[1\n\"a")
	f.Fuzz(func(t *testing.T, text string) {
		for _, dialect := range []jsonDialect{strictJSON, commentedJSON, jsonLines} {
			for _, offset := range dialect.errorOffsets(text) {
				if offset < 0 || offset > len(text) {
					t.Errorf("dialect %d has an error at %d of %d bytes", dialect, offset, len(text))
				}
			}
		}
		valid := json.Valid([]byte(text))
		Equal(t, len(strictJSON.errorOffsets(text)) == 0, valid)
		if valid {
			Equal(t, commentedJSON.errorOffsets(text), nil)
		}
	})
}

func FuzzTheQuickFilterPassesEveryMatch(f *testing.F) {
	f.Add(`(?i)total|sum\(`, "a TOTAL")
	f.Add(`(a+b)?é.*z`, "éz")
	f.Fuzz(func(t *testing.T, query, text string) {
		// The search decodes other text first. The filter does not take the long s and the Kelvin sign for cases of s and k.
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\u017f\u212a") {
			return
		}
		if p, err := compile(searchArguments{Query: query, Regex: true}); err == nil && p.MatchString(text) && !p.mayMatch([]byte(text)) {
			t.Errorf("%q matches %q, but the filter drops it", query, text)
		}
	})
}
