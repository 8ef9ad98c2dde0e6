package bench

import (
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/config"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// prose is n words of a large vocabulary, some of them Chinese, with a few very common ones.
func prose(random *rand.Rand, n int) string {
	var out strings.Builder
	for range n {
		switch rank := int(random.ExpFloat64() * 2000); {
		case random.IntN(10) == 0:
			out.WriteString("the ")
		case random.IntN(10) == 0:
			out.WriteString(string([]rune{rune(0x4E00 + rank%200), rune(0x4E00 + random.IntN(50))}))
		default:
			out.WriteString(strings.Map(func(r rune) rune { return 'a' + (r*7)%26 }, strconv.FormatInt(int64(rank+5000), 26)) + " ")
		}
	}
	return out.String()
}

// BenchmarkLongConversation compares turns 6 to 15 with turns 951 to 1,050, which take in every
// stage between two summaries. A question has 30 words and its answer 300.
func BenchmarkLongConversation(b *testing.B) {
	program := build(b, "../cmd/aiserve")
	b.Run("code", func(b *testing.B) {
		s := launch(b, program, corpus(b))
		s.waitForIndex()
		s.talk(b, new(s.openServerGo(corpus(b))))
	})
	b.Run("empty folder", func(b *testing.B) { launch(b, program, b.TempDir()).talk(b, nil) })
}

func (s *server) talk(b *testing.B, location *workspace.Location) {
	random := rand.New(rand.NewPCG(1, 1))
	var early, late []time.Duration
	for b.Loop() {
		var result struct{ Conversation string }
		for turn := 1; turn <= 1050; turn++ {
			called, answer := make(chan time.Time, 1), prose(random, 300)
			s.model.Forget()
			s.model.Then(func(w *modeltest.Writer) {
				called <- w.Arrived
				modeltest.Say(answer)(w)
			})
			started := time.Now()
			s.call("aiserve/chat", object{"text": prose(random, 30), "location": location, "conversation": result.Conversation}, &result)
			if took := (<-called).Sub(started); turn > 950 {
				late = append(late, took)
			} else if turn > 5 && turn <= 15 {
				early = append(early, took)
			}
		}
	}
	b.ReportMetric(milliseconds(early), "turn-10-ms")
	b.ReportMetric(milliseconds(late), "turn-1000-ms")
	b.ReportMetric(milliseconds(late)/milliseconds(early), "ratio")
}

func sourcesAt(home string) config.Sources {
	return config.Sources{Getenv: func(name string) string { return map[string]string{"HOME": home}[name] }}
}

// fillHistory stores conversations of so many turns for a root, and returns the id of the last.
func fillHistory(b *testing.B, home, root string, conversations, turns int) (id string) {
	store, random := history.Store{Path: filepath.Join(sourcesAt(home).WorkspaceDir(root), "history.db")}, rand.New(rand.NewPCG(1, 1))
	for range conversations {
		id = history.NewConversationID()
		var log []history.Entry
		for range turns {
			question := &history.Question{Header: history.NewHeader(id, "", prose(random, 30)), Title: prose(random, 8), Context: strings.Repeat("a line of code\n", 300)}
			answer := &history.Answer{Header: history.NewHeader(id, question.ID, prose(random, 300)), Finish: model.Stop}
			log = append(log, question, answer)
		}
		OK(b, store.Replace(log))
	}
	OK(b, store.Close())
	return id
}

func BenchmarkManyConversations(b *testing.B) {
	root := workspace.RealPath(b.TempDir())
	s := launch(b, build(b, "../cmd/aiserve"), root)
	fillHistory(b, s.home, root, 5000, 4)
	for name, query := range map[string]string{"list": "", "common": "the", "letter": "a", "Chinese": "丁七", "words": "the " + prose(rand.New(rand.NewPCG(1, 1)), 2)} {
		b.Run(name, func(b *testing.B) {
			var found struct{ Conversations []object }
			for b.Loop() {
				s.call("aiserve/conversations", object{"query": query}, &found)
			}
			Equal(b, len(found.Conversations) > 0, true)
		})
	}
}

// BenchmarkInlineCompletion is the time that is not the model's, after a keystroke in a 130 KB file.
func BenchmarkInlineCompletion(b *testing.B) {
	root := corpus(b)
	s := launch(b, build(b, "../cmd/aiserve"), root)
	s.Notify("workspace/didChangeConfiguration", object{"settings": object{"aiserve": object{"completion_model": "scripted"}}})
	s.waitForIndex()
	location := s.openServerGo(root)
	document := object{"uri": location.URI}
	var added []time.Duration
	for b.Loop() {
		busy := make(chan time.Duration, 1)
		s.model.Then(func(w *modeltest.Writer) {
			time.Sleep(30 * time.Millisecond)
			busy <- time.Since(w.Arrived)
			modeltest.Code("go", "suggested()")(w)
		})
		s.Notify("textDocument/didChange", object{"textDocument": document, "contentChanges": []object{{"range": location.Range, "text": " "}}})
		started := time.Now()
		var result struct{ Items []object }
		s.call("textDocument/inlineCompletion", object{"textDocument": document, "position": location.Range.Start}, &result)
		added = append(added, time.Since(started)-<-busy)
		Equal(b, len(result.Items), 1)
	}
	Contains(b, s.model.Last().Question(), "func WithValue(")
	b.ReportMetric(milliseconds(added), "added-ms")
}
