package event

import (
	"testing"
	"testing/synctest"
	"time"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestTheOutboxSendsTheFirstTextAtOnceAndMergesTheRestInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		delivered := make(chan Event, 10)
		outbox := NewOutbox(30*time.Millisecond, func(event Event) { delivered <- event })
		soFar := func() (events []Event) {
			for synctest.Wait(); len(delivered) > 0; {
				events = append(events, <-delivered)
			}
			return events
		}
		emit := func(events ...Event) {
			for _, event := range events {
				outbox.Emit(event)
			}
		}
		emit(Text{"a"}, Text{"b"}, Text{"c"})
		Equal(t, soFar(), []Event{Text{"a"}})
		time.Sleep(30 * time.Millisecond)
		Equal(t, soFar(), []Event{Text{"bc"}})

		emit(Text{"d"}, Text{"e"}, Notice{Text: "!"}, Reasoning{"r"}, Text{"f"}, Text{"g"})
		outbox.Close()
		Equal(t, soFar(), []Event{Text{"de"}, Notice{Text: "!"}, Reasoning{"r"}, Text{"f"}, Text{"g"}})
	})
}

func TestEventsCarryTheirTypeInJSON(t *testing.T) {
	encoded, err := List{Context{}, ToolUpdate{ID: "1", Name: "run", Status: Refused}}.MarshalJSON()
	OK(t, err)
	Equal(t, string(encoded), `[{"type":"context"},{"type":"tool","id":"1","name":"run","status":"refused"}]`)
}
