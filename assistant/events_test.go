package assistant_test

import (
	"testing"
	"testing/synctest"
	"time"

	"aiserve/assistant"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestTheOutboxSendsTheFirstTextAtOnceAndMergesTheRestInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		delivered := make(chan string, 10)
		outbox := assistant.NewOutbox(30*time.Millisecond, func(event assistant.Event) { delivered <- event.Text })
		soFar := func() (texts []string) {
			for synctest.Wait(); len(delivered) > 0; {
				texts = append(texts, <-delivered)
			}
			return texts
		}
		emit := func(kind assistant.EventType, texts ...string) {
			for _, text := range texts {
				outbox.Emit(assistant.Event{Type: kind, Text: text})
			}
		}
		emit(assistant.TextEvent, "a", "b", "c")
		Equal(t, soFar(), []string{"a"})
		time.Sleep(30 * time.Millisecond)
		Equal(t, soFar(), []string{"bc"})

		emit(assistant.TextEvent, "d", "e")
		emit(assistant.NoticeEvent, "!")
		emit(assistant.TextEvent, "f", "g")
		outbox.Close()
		Equal(t, soFar(), []string{"de", "!", "f", "g"})
	})
}
