package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

var kills = flag.Int("kills", 16, "how many processes to kill, of 8 that write at once")

func TestNoKillLosesAFinishedTurn(t *testing.T) {
	const writers = 8
	s := newSite(t)
	all := make([]*writer, writers)
	var writing sync.WaitGroup
	for i := range all {
		all[i] = &writer{site: s, random: rand.New(rand.NewPCG(*seed, uint64(i)))}
	}
	shared := new(conversations)
	for _, w := range all {
		writing.Go(func() {
			for range *kills / writers {
				w.liveAndDie(shared)
			}
		})
	}
	writing.Wait()
	Contains(t, s.Read("job.txt"), "question") // Some job has run.
	Eventually(t, "the end of all jobs", func() bool { return s.jobProcesses() == 0 })

	survivor, stored, finished, warned := s.start(), map[string]map[string]string{}, 0, 0
	for _, w := range all {
		for _, turn := range w.finished {
			if stored[turn.conversation] == nil {
				stored[turn.conversation], _ = survivor.answers(turn.conversation)
				survivor.ask(turn.conversation, "go on") // the model checks that the request is in order
			}
			if got := stored[turn.conversation][turn.question]; got != turn.answer {
				t.Errorf("%s of %s was answered with %q, and the history has %q", turn.question, turn.conversation, turn.answer, got)
			}
		}
		for _, conversation := range w.deleted {
			_, err := survivor.answers(conversation)
			Contains(t, err, "has no conversation")
		}
		finished, warned = finished+len(w.finished), warned+w.warned
	}
	survivor.leave()
	checkDatabases(t, s)
	usage := ledger.Ledger{Path: s.usagePath()}
	rows, err := usage.Since("")
	OK(t, err)
	OK(t, usage.Close())
	calls := ledger.Total(rows).Calls
	t.Logf("%d kills, %d finished turns, %d more that warned of a lock; %d calls recorded of %d begun", *kills, finished, warned, calls, len(s.model.Requests()))
	if finished == 0 || calls < finished || calls > len(s.model.Requests()) {
		t.Error("those numbers do not add up")
	}
}

// writer is one window after another, and what they were told had been done.
type writer struct {
	site   *site
	random *rand.Rand

	finished []finishedTurn
	deleted  []string
	warned   int
}

type finishedTurn struct{ conversation, question, answer string }

// liveAndDie writes until its process is killed: a random time after its start, or after one of its first turns.
func (w *writer) liveAndDie(shared *conversations) {
	p, err := w.site.spawn()
	if err != nil {
		w.site.t.Error(err)
		return
	}
	defer p.kill()
	turnsLeft, delay := w.random.IntN(5), time.Duration(w.random.IntN(60_000))*time.Microsecond
	for first := true; err == nil; first, turnsLeft = false, turnsLeft-1 {
		if turnsLeft == 0 {
			time.AfterFunc(delay, p.kill)
		}
		if first {
			err = p.initialize(w.site.Root)
		} else {
			err = w.write(p, shared)
		}
	}
	if turnsLeft >= 0 || strings.Contains(err.Error(), ".db: ") {
		w.site.t.Errorf("this is not the kill's doing: %v", err)
	}
}

func (w *writer) write(p *process, shared *conversations) error {
	name := fmt.Sprintf("question%x", w.random.Uint64())
	switch w.random.IntN(3) {
	case 0:
		w.site.model.Then(modeltest.Call("read_file", `{"path":"price.go"}`))
	case 1:
		w.site.model.Then(w.site.startsJob("echo " + name + " > job.txt"))
	}
	w.site.model.Then(slowly("The answer ", strings.Repeat(name+" ", w.random.IntN(200)), "ends."))
	slot := w.random.IntN(len(shared.ids) + 1)
	doomed, conversation := slot == len(shared.ids), ""
	if !doomed {
		conversation = shared.get(slot)
	}
	outcome, err := p.chat(object{"conversation": conversation, "text": name})
	switch {
	case err != nil:
		return err
	case strings.Contains(p.told(), "locked"):
		w.warned++
		return nil
	case doomed:
		if err = p.call("aiserve/delete", object{"conversation": outcome.Conversation}, nil); err == nil {
			w.deleted = append(w.deleted, outcome.Conversation)
		}
	default:
		shared.set(slot, outcome.Conversation)
		if outcome.Finish == "stop" {
			w.finished = append(w.finished, finishedTurn{outcome.Conversation, name, outcome.Text})
		}
		_, err = p.chat(object{"conversation": outcome.Conversation, "text": pick(w.random, "/save one", "/rename "+name, "/info", "/new")})
	}
	if err != nil && (strings.Contains(err.Error(), "locked") || strings.Contains(err.Error(), "journal")) {
		return nil
	}
	return err
}
