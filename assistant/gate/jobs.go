package gate

import (
	"maps"
	"slices"
	"sync"

	"aiserve/assistant/event"
	"aiserve/assistant/gate/job"
)

// Jobs holds the background jobs of all the process's conversations. Its zero value is ready for use.
type Jobs struct {
	mu     sync.Mutex
	sets   map[string]*jobSet // of the conversations that have a turn running, or have had a job
	ended  []*job.Log         // of the latest jobs to end
	closed bool

	publishing sync.Mutex // keeps the lists in order, and guards listeners
	listeners  []*func(event.Jobs)
}

// enter returns a conversation's set for a turn, which must call leave. alone is false if another turn is running there.
func (j *Jobs) enter(conversation string) (set *jobSet, alone bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if set = j.sets[conversation]; set == nil {
		set = &jobSet{closed: j.closed, ended: j.retire, changed: func() { j.publish(conversation) }}
		if j.sets == nil {
			j.sets = map[string]*jobSet{}
		}
		j.sets[conversation] = set
	}
	set.turns++
	return set, set.turns == 1
}

func (j *Jobs) leave(conversation string, set *jobSet) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if set.turns--; set.turns == 0 && len(set.all()) == 0 && j.sets[conversation] == set {
		delete(j.sets, conversation)
	}
}

// retire keeps the output of a job that has ended, and drops that of an older one.
func (j *Jobs) retire(log *job.Log) {
	const kept = 8
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.ended = append(j.ended, log); len(j.ended) > kept {
		j.ended[0].Drop()
		j.ended = slices.Delete(j.ended, 0, 1)
	}
}

// setOf returns an empty set for a conversation that has none.
func (j *Jobs) setOf(conversation string) *jobSet {
	j.mu.Lock()
	defer j.mu.Unlock()
	if set := j.sets[conversation]; set != nil {
		return set
	}
	return new(jobSet)
}

// List returns a conversation's jobs, oldest first. It is never nil.
func (j *Jobs) List(conversation string) []event.Job { return j.setOf(conversation).states() }

// Running returns the jobs that still run, by conversation.
func (j *Jobs) Running() map[string][]event.Job {
	j.mu.Lock()
	defer j.mu.Unlock()
	running := map[string][]event.Job{}
	for conversation, set := range j.sets {
		for _, each := range set.running() {
			running[conversation] = append(running[conversation], each.State())
		}
	}
	return running
}

// Output returns the end of what a job has printed.
func (j *Jobs) Output(conversation string, id int) (string, error) {
	found, err := j.setOf(conversation).find(id)
	if err != nil {
		return "", err
	}
	return found.Output(found.mask), nil
}

// Stop ends a job for the user, and returns when it has ended.
func (j *Jobs) Stop(conversation string, id int) error {
	found, err := j.setOf(conversation).find(id)
	if err == nil {
		found.Stop("by the user")
	}
	return err
}

// Listen has changed called with a conversation's jobs whenever one of them changes, until stop is called.
func (j *Jobs) Listen(changed func(event.Jobs)) (stop func()) {
	j.publishing.Lock()
	defer j.publishing.Unlock()
	j.listeners = append(j.listeners, &changed)
	return func() {
		j.publishing.Lock()
		defer j.publishing.Unlock()
		j.listeners = slices.DeleteFunc(j.listeners, func(each *func(event.Jobs)) bool { return each == &changed })
	}
}

func (j *Jobs) publish(conversation string) {
	j.publishing.Lock()
	defer j.publishing.Unlock()
	list := event.Jobs{Conversation: conversation, Jobs: j.List(conversation)}
	for _, listener := range j.listeners {
		(*listener)(list)
	}
}

// Forget ends the jobs of a conversation that is being deleted.
func (j *Jobs) Forget(conversation string) {
	set := j.setOf(conversation)
	set.close("because its conversation was deleted")
	j.mu.Lock()
	delete(j.sets, conversation)
	j.mu.Unlock()
	if len(set.all()) > 0 {
		j.publish(conversation)
	}
}

// Close ends all jobs, and lets no more start.
func (j *Jobs) Close() {
	j.mu.Lock()
	j.closed = true
	sets := slices.Collect(maps.Values(j.sets))
	j.mu.Unlock()
	var closing sync.WaitGroup
	for _, set := range sets {
		closing.Go(func() { set.close("because aiserve has ended") })
	}
	closing.Wait()
}
