package command

import (
	"cmp"
	"context"
	"path/filepath"
	"strconv"
	"strings"

	"aiserve/assistant/event"
	"aiserve/assistant/gate"
	"aiserve/assistant/gate/job"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

const jobsUsage = "write /jobs, /jobs N, /jobs stop N, /jobs stop all or /jobs undo [PATH]"

// manageJobs lists, shows and stops the conversation's background jobs, and takes back what they have changed.
func manageJobs(ctx context.Context, env *Env, argument string) (Result, error) {
	verb, rest, _ := strings.Cut(argument, " ")
	switch rest = strings.TrimSpace(rest); strings.ToLower(verb) {
	case "":
		return listJobs(env)
	case "stop":
		return stopJobs(env, rest)
	case "undo":
		return undoJob(ctx, env, rest)
	}
	id, err := strconv.Atoi(argument)
	if err != nil {
		return Result{}, event.BadRequest(jobsUsage)
	}
	output, err := env.Gate.Jobs().Output(env.Session.ID, id)
	if err != nil {
		return Result{}, err
	}
	return reply("%s\n", textutil.Fenced("text", cmp.Or(strings.TrimRight(output, "\n"), "(It has printed no whole line.)")))
}

func listJobs(env *Env) (Result, error) {
	var out strings.Builder
	for _, each := range env.Gate.ShowJobs() {
		out.WriteString("- " + job.Describe(each, textutil.Literal) + "\n")
	}
	for conversation, running := range env.Gate.Jobs().Running() {
		if conversation != env.Session.ID {
			env.Session.UI.Notice("Another conversation has jobs running (%d). /switch %s goes there.", len(running), conversation)
		}
	}
	return Result{Text: cmp.Or(out.String(), "This conversation has no background jobs.\n")}, nil
}

func stopJobs(env *Env, which string) (Result, error) {
	jobs, conversation := env.Gate.Jobs(), env.Session.ID
	var ids []int
	if id, err := strconv.Atoi(which); err == nil {
		ids = []int{id}
	} else if !strings.EqualFold(which, "all") {
		return Result{}, event.BadRequest(jobsUsage)
	} else {
		for _, each := range jobs.Running()[conversation] {
			ids = append(ids, each.ID)
		}
	}
	for _, id := range ids {
		if err := jobs.Stop(conversation, id); err != nil {
			return Result{}, err
		}
	}
	return listJobs(env)
}

func undoJob(ctx context.Context, env *Env, path string) (Result, error) {
	path = wholePath(path)
	if name, inside := workspace.Relative(env.Session.Code.Root, path); inside && filepath.IsAbs(path) {
		path = name
	}
	result, err := env.Gate.Execute(ctx, gate.Plan{Effect: gate.JobUndo{Path: filepath.ToSlash(path)}})
	return Result{Text: textutil.Literal(result.Text)}, err
}
