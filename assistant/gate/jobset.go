package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"aiserve/assistant/event"
	"aiserve/assistant/gate/job"
	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/support/textutil"
)

// The most jobs of one conversation.
const (
	maxRunningJobs = 8
	maxListedJobs  = 20 // past this, the oldest that have ended are forgotten
)

// jobSet is one conversation's jobs, and what they share.
type jobSet struct {
	changed func()
	ended   func(*job.Log)
	turns   int // that are running; guarded by the mutex of Jobs

	mu     sync.Mutex // for the next three
	jobs   []*backgroundJob
	lastID int
	closed bool

	settling sync.Mutex // for the rest; held while the workspace is compared
	effects  int        // that are being carried out, and have records of their own
	loopback *sandbox.Loopback
	watches  map[string]*jobWatch // by root
}

// backgroundJob is a job with what the gate knows of it.
type backgroundJob struct {
	*job.Job
	root    string
	guarded sandbox.Guarded // nil if there is no sandbox
	exposed atomic.Bool     // it may have read a withheld file, so the model gets no more of its output
	mask    func(string) string

	toldUser, toldModel string // the latest description that each has had; guarded by the set's mu
}

func (s *jobSet) all() []*backgroundJob {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.jobs)
}

func (s *jobSet) running() []*backgroundJob {
	return slices.DeleteFunc(s.all(), func(each *backgroundJob) bool { return !each.Running() })
}

func (s *jobSet) runsIn(root string) bool {
	return slices.ContainsFunc(s.running(), func(each *backgroundJob) bool { return each.root == root })
}

func (s *jobSet) states() []event.Job {
	states := []event.Job{}
	for _, each := range s.all() {
		states = append(states, each.State())
	}
	return states
}

func (s *jobSet) find(id int) (*backgroundJob, error) {
	var known []int
	for _, each := range s.all() {
		if known = append(known, each.State().ID); each.State().ID == id {
			return each, nil
		}
	}
	if len(known) == 0 {
		return nil, event.BadRequest("this conversation has no background jobs, and none outlives aiserve")
	}
	return nil, event.BadRequest("this conversation has no job %d: it has %v", id, known)
}

// start numbers a job and calls run on a goroutine of its own. shown is the masked command line.
func (s *jobSet) start(added *backgroundJob, shown string, run func(context.Context) (job.Outcome, error)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	hasEnded := func(each *backgroundJob) bool { return !each.Running() }
	switch {
	case s.closed:
		return errors.New("the conversation has ended")
	case len(slices.DeleteFunc(slices.Clone(s.jobs), hasEnded)) >= maxRunningJobs:
		return fmt.Errorf("%d jobs are running already: stop one first", maxRunningJobs)
	case len(s.jobs) >= maxListedJobs:
		oldest := slices.IndexFunc(s.jobs, hasEnded)
		s.jobs = slices.Delete(s.jobs, oldest, oldest+1)
	}
	s.lastID++
	var ctx context.Context
	added.Job, ctx = job.New(s.lastID, shown, s.changed)
	s.jobs = append(s.jobs, added)
	go func() {
		added.Run(ctx, func() (job.Outcome, error) { return run(ctx) })
		s.ended(&added.Log)
		s.tidy(context.Background())
	}()
	return nil
}

// stopAll ends the jobs. why completes "stopped …".
func (s *jobSet) stopAll(why string) {
	var stopping sync.WaitGroup
	for _, each := range s.running() {
		stopping.Go(func() { each.Stop(why) })
	}
	stopping.Wait()
}

// close ends the jobs for good. A comparison that takes too long is left to the workspace's next turn.
func (s *jobSet) close(why string) {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	s.beginEffect() // Otherwise each job that ends would start a comparison with no time limit.
	s.stopAll(why)
	s.endEffect(ctx)
}

// beginEffect keeps the jobs' watches as they are until endEffect, since the effect's changes are not recorded before that.
func (s *jobSet) beginEffect() {
	s.settling.Lock()
	defer s.settling.Unlock()
	s.effects++
}

func (s *jobSet) endEffect(ctx context.Context) {
	s.settling.Lock()
	defer s.settling.Unlock()
	s.effects--
	s.tidyLocked(ctx)
}

// tidy gives up the watches and the loopback that no job needs any more.
func (s *jobSet) tidy(ctx context.Context) {
	s.settling.Lock()
	defer s.settling.Unlock()
	s.tidyLocked(ctx)
}

func (s *jobSet) tidyLocked(ctx context.Context) {
	if s.effects > 0 {
		return
	}
	for root, watch := range s.watches {
		if !s.runsIn(root) {
			watch.store(ctx)
			delete(s.watches, root)
		}
	}
	if len(s.running()) == 0 {
		s.loopback.Close()
		s.loopback = nil
	}
}

// sharedLoopback returns the jobs' loopback, which holds until the caller's effect ends. It is
// nil if there is none and create is false.
func (s *jobSet) sharedLoopback(ctx context.Context, create bool) (_ *sandbox.Loopback, err error) {
	s.settling.Lock()
	defer s.settling.Unlock()
	if s.loopback == nil && create {
		s.loopback, err = sandbox.NewLoopback(ctx)
	}
	return s.loopback, err
}

// news describes the jobs that have changed since the user, or the model, was last told of them.
func (s *jobSet) news(forModel bool) (lines []string) {
	for _, each := range s.all() {
		if text, isNew := s.tell(each, forModel); isNew {
			lines = append(lines, text)
		}
	}
	return lines
}

// tell describes a job, and notes that the user or the model knows that much.
func (s *jobSet) tell(each *backgroundJob, forModel bool) (text string, isNew bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	told := &each.toldUser
	if forModel {
		told = &each.toldModel
	}
	text = job.Describe(each.State(), textutil.Printable)
	isNew, *told = text != *told, text
	return text, isNew
}
