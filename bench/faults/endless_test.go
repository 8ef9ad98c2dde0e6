package faults

import (
	"fmt"
	"strings"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// endless sends events until the client hangs up.
func endless(event func(n int) string) modeltest.Script {
	return func(w *modeltest.Writer) {
		for n := 0; w.Request.Context().Err() == nil; n++ {
			w.Raw(event(n))
		}
	}
}

func delta(fields string) string { return `data: {"choices":[{"delta":{` + fields + "}}]}\n\n" }

func callDelta(index int, arguments string) string {
	return delta(fmt.Sprintf(`"tool_calls":[{"index":%d,"function":{"name":"search","arguments":%q}}]`, index, arguments))
}

func TestAModelPastALimitIsStoppedQuicklyInLittleMemory(t *testing.T) {
	piece := strings.Repeat("word ", 20_000)
	always := func(event string) modeltest.Script { return endless(func(int) string { return event }) }
	for name, test := range map[string]struct {
		script modeltest.Script
		want   string
	}{
		"text":                {always(delta(`"content":"` + piece + `"`)), "passed 4 MB"},
		"reasoning":           {always(delta(`"reasoning_content":"` + piece + `"`)), "passed 4 MB"},
		"blank lines":         {always(delta(`"content":"` + strings.Repeat(`\n`, 100_000) + `"`)), "passed 4 MB"},
		"signed reasoning":    {always(delta(`"reasoning_details":[{"data":"` + piece + `"}]`)), "passed 128 MB"},
		"one line":            {always(piece), "chunk"},
		"one event":           {always("data: " + piece + "\n"), "chunk"},
		"no events":           {always(piece + "\n"), "passed 128 MB"},
		"the number of calls": {endless(func(n int) string { return callDelta(n, "{}") }), "no end"},
		"one call":            {always(callDelta(0, piece)), "no end"},
		"all calls":           {endless(func(n int) string { return callDelta(n/40, piece) }), "no end"},
		"an event's nesting":  {func(w *modeltest.Writer) { w.Event(strings.Repeat("[", 16*megabyte)) }, "chunk"},
		"a call's nesting":    {modeltest.Call("search", `{"query":`+strings.Repeat("[", 4*megabyte-10)), "are not valid"},
		"an error": {func(w *modeltest.Writer) {
			w.WriteHeader(400)
			always(piece)(w)
		}, "word word"},
		"a wait": {func(w *modeltest.Writer) {
			w.Header().Set("Retry-After", "3600")
			modeltest.Fail(429, `{"error":{"message":"slow down"}}`)(w)
		}, "slow down"},
	} {
		t.Run(name, func(t *testing.T) {
			s := capped(t)
			s.model.Then(test.script)
			Contains(t, s.says("hello"), test.want)
		})
	}
}
