package gate

import (
	"context"
	"fmt"
	"strings"

	"aiserve/assistant/event"
	"aiserve/assistant/support/textutil"
)

// Attend joins the turn to its conversation's jobs, and reports what they have done since the
// last turn. The turn must call leave at its end.
func (g *Gate) Attend(ctx context.Context, jobs *Jobs) (leave func()) {
	set, alone := jobs.enter(g.session.ID)
	g.jobs, g.allJobs = set, jobs
	if alone { // Otherwise the news belongs to the turn that is running.
		g.CheckJobs(ctx)
		if news := set.news(true); len(news) > 0 {
			g.session.AppendNote("(" + strings.Join(news, " ") + ")")
		}
	}
	return func() {
		defer jobs.leave(g.session.ID, set)
		if ctx.Err() == nil {
			g.session.Reload()
			g.CheckJobs(ctx)
		}
	}
}

// Jobs returns the jobs of all conversations.
func (g *Gate) Jobs() *Jobs { return g.allJobs }

// ShowJobs returns the conversation's jobs for the user to see, so that no notice repeats how they stand.
func (g *Gate) ShowJobs() []event.Job {
	g.jobs.news(false)
	return g.jobs.states()
}

// CheckJobs stops the jobs that may no longer run, records what has changed in the workspace
// beside them, and tells the user. It must come before the model reads or does anything.
func (g *Gate) CheckJobs(ctx context.Context) {
	if len(g.jobs.all()) == 0 {
		return
	}
	if g.CheckWritable() != nil {
		g.jobs.stopAll("because the mode is read-only")
	}
	for _, each := range g.jobs.running() {
		g.checkGuard(each)
	}
	g.renewJobWatches(ctx)
	g.Recover(ctx)
	for _, line := range g.jobs.news(false) {
		g.session.NoticeAndKeep(line)
	}
}

// checkGuard marks and stops a job whose sandbox is older than a file that must be kept from it.
func (g *Gate) checkGuard(each *backgroundJob) {
	if each.guarded == nil {
		return
	}
	if policy, err := policyFor(g.session, each.root); err != nil {
		each.exposed.Store(true)
		each.Stop(fmt.Sprintf("because its sandbox could not be checked (%v)", err))
	} else if missed := each.guarded.Misses(policy); len(missed) > 0 {
		each.exposed.Store(true)
		each.Stop(fmt.Sprintf("because %s is newer than its sandbox, which so cannot guard it; start the job again", textutil.ListPaths(missed)))
	}
}
