package session

import (
	"cmp"
	"slices"
	"strings"

	"aiserve/assistant/code/slice"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session/answerdoc"
	"aiserve/assistant/session/history"
)

// Transcript is a stored conversation, for a front end to draw.
type Transcript struct {
	Conversation string       `json:"conversation"`
	Title        string       `json:"title"`
	Turns        []StoredTurn `json:"turns"`
	Earlier      bool         `json:"earlier,omitzero"` // older turns were left out
}

// StoredTurn is a question, and events like those that followed it.
type StoredTurn struct {
	ID     string         `json:"id"`
	Text   string         `json:"text"`
	Title  string         `json:"-"`
	Root   string         `json:"root"`
	Images []string       `json:"images,omitempty"`
	Events event.List     `json:"events"`
	Finish model.Finish   `json:"finish,omitempty"`
	Error  *event.Failure `json:"error,omitempty"`
	Local  bool           `json:"local,omitzero"` // it is a command that has called no model
}

// Questions returns the turns without the local commands.
func (t Transcript) Questions() []StoredTurn {
	return slices.DeleteFunc(slices.Clone(t.Turns), func(turn StoredTurn) bool { return turn.Local })
}

// Markdown returns the turn as the answer document shows it.
func (t StoredTurn) Markdown() string {
	if t.Error != nil {
		return answerdoc.Render(t.Text, append(slices.Clip(t.Events), event.Notice{Text: t.Error.Text}))
	}
	return answerdoc.Render(t.Text, t.Events)
}

// Transcript returns a conversation's last questions, with the local commands that followed them.
// It returns them all unless last is positive.
func (p *Project) Transcript(conversation string, last int) (Transcript, error) {
	entries, err := p.History.EntriesToShow(conversation, last)
	if len(entries) == 0 {
		return Transcript{}, err
	}
	transcript := Transcript{Conversation: conversation, Title: p.History.Title(conversation), Turns: []StoredTurn{}}
	undone := undoneBatches(entries)
	addLocals := func(locals []localTurn) {
		for _, local := range locals {
			transcript.Turns = append(transcript.Turns, replayLocal(local, undone))
		}
	}
	turns := history.AllTurns(entries)
	if last > 0 && len(turns) > last {
		turns, transcript.Earlier = turns[len(turns)-last:], true
	} else {
		_, locals := splitLocals(slices.DeleteFunc(slices.Clone(entries), func(entry history.Entry) bool {
			return entry.Head().Turn != "" || history.Is[*history.Question](entry)
		}))
		addLocals(locals)
	}
	for _, turn := range turns {
		var locals []localTurn
		turn.Steps, locals = splitLocals(turn.Steps)
		stored := replay(turn, undone)
		stored.Root = cmp.Or(stored.Root, p.Root)
		transcript.Turns = append(transcript.Turns, stored)
		addLocals(locals)
	}
	return transcript, nil
}

// localTurn is a local command with the entries that it has caused.
type localTurn struct {
	*history.Local
	effects []history.Entry
}

// splitLocals takes the local commands out of the entries that follow a question.
func splitLocals(steps []history.Entry) (own []history.Entry, locals []localTurn) {
	for _, step := range steps {
		switch step := step.(type) {
		case *history.Local:
			locals = append(locals, localTurn{Local: step})
			continue
		case *history.Edit, *history.Proposal, *history.Diff, *history.Undo, *history.Changed, *history.Failure, *history.Notice:
			if last := len(locals) - 1; last >= 0 {
				locals[last].effects = append(locals[last].effects, step)
				continue
			}
		}
		own = append(own, step)
	}
	return own, locals
}

// ContextEvent lists the code and the images that go with a question.
func ContextEvent(question *history.Question) event.Context {
	all := slices.Concat(question.Slices, question.Earlier)
	context := event.Context{Turn: question.ID, Title: question.Title, Slices: all, Tokens: slice.Total(all)}
	for _, image := range question.Images {
		context.Images = append(context.Images, image.Name)
	}
	return context
}

// replayer rebuilds the events of a stored turn.
type replayer struct {
	events    event.List
	closing   event.List   // what a live turn shows at its end
	openCalls []model.Call // the calls that have no result yet
	separator string       // goes before the next answer's text
	undone    []string     // the batches that have been taken back
	explained bool         // an entry says why the turn has ended early
	failure   *event.Failure
}

func replay(turn history.Turn, undone []string) StoredTurn {
	question, answer, context := turn.Question, turn.Answer(), ContextEvent(turn.Question)
	r := replayer{events: event.List{context}, undone: undone, explained: slices.ContainsFunc(turn.Steps, history.Is[*history.Failure])}
	for _, step := range turn.Steps {
		r.addStep(step)
	}
	for _, call := range r.openCalls {
		r.add(event.ToolUpdate{ID: call.ID, Name: call.Name, Status: event.Failed})
	}
	if answer.Finish == "" && r.explained {
		answer.Finish = model.Interrupted
	} else if answer.Finish == "" {
		r.add(event.Notice{Text: Ending("")})
	}
	r.add(r.closing...)
	if usage, used := UsageEvent(answer); used {
		r.add(usage)
	}
	return StoredTurn{
		ID: question.ID, Text: question.Typed(), Title: question.Title, Root: question.Root, Images: context.Images,
		Events: r.events, Finish: answer.Finish, Error: r.failure,
	}
}

func replayLocal(local localTurn, undone []string) StoredTurn {
	r := replayer{events: event.List{}, undone: undone}
	for _, step := range local.Steps {
		r.add(event.ToolStart{ID: step.ID, Name: step.Name, Subject: step.Subject, Status: event.Running})
		r.add(event.ToolUpdate{ID: step.ID, Name: step.Name, Status: step.Status, Output: step.Output, Seconds: step.Seconds})
	}
	for _, effect := range slices.DeleteFunc(local.effects, history.Is[*history.Undo]) { // The reply tells of an undo.
		r.addStep(effect)
	}
	if local.Reply != "" {
		r.add(event.Text{Text: local.Reply})
	}
	stored := StoredTurn{ID: local.ID, Text: local.Text, Root: local.Root, Finish: model.Stop, Error: r.failure, Local: true}
	if !local.Ended {
		stored.Finish = ""
		r.add(event.Notice{Text: "The command was interrupted."})
	}
	r.add(r.closing...)
	stored.Events = r.events
	return stored
}

func (r *replayer) addStep(step history.Entry) {
	switch step := step.(type) {
	case *history.Answer:
		r.addAnswer(step)
	case *history.Result:
		r.addResult(step)
	case *history.Feedback:
		if step.FromUser {
			r.add(event.Steer{Text: step.Text})
		}
	case *history.Edit:
		r.add(event.Edit{Diff: step.Text, Paths: step.Paths, ShownBy: event.AllChanges}, event.Notice{Text: "This was applied."})
	case *history.Proposal:
		r.add(event.Edit{Diff: step.Text, Paths: step.Paths}, event.Notice{Text: "This was not applied."})
		if !step.Closed {
			r.closing = append(r.closing, proposalEvent(step))
		}
	case *history.Diff:
		r.add(event.Edit{Diff: step.Text, Paths: step.Paths})
	case *history.Changed:
		changes := event.Changes{ID: step.Batch, Files: step.Files, Undone: slices.Contains(r.undone, step.Batch)}
		r.closing = append(event.List{changes}, r.closing...) // A live turn shows it before the proposals.
	case *history.Failure:
		if step.Cause == "" {
			r.add(event.Notice{Text: step.Text})
		} else {
			r.failure = event.NewFailure(step.Cause, step.Text, step.Path)
		}
	case *history.Notice:
		r.add(event.Notice{Text: step.Text})
	case *history.Undo:
		r.add(event.Notice{Text: "An edit was undone."})
	case *history.Clear:
		r.add(event.Notice{Text: "Cleared: the model no longer sees the turns up to here."})
	}
}

func (r *replayer) add(events ...event.Event) { r.events = append(r.events, events...) }

func (r *replayer) addAnswer(answer *history.Answer) {
	if answer.Reasoning != "" {
		r.add(event.Reasoning{Text: answer.Reasoning})
	}
	if answer.Text != "" {
		r.add(event.Text{Text: r.separator + answer.Text})
		r.separator = "\n\n"
	}
	for _, call := range answer.Calls {
		r.openCalls = append(r.openCalls, call)
		r.add(startEvent(call))
	}
	if explained := r.explained && answer.Finish != model.Cancelled; !explained && answer.Finish != "" && answer.Finish != model.Stop {
		r.add(event.Notice{Text: Ending(answer.Finish)})
	}
}

func (r *replayer) addResult(result *history.Result) {
	at := slices.IndexFunc(r.openCalls, func(call model.Call) bool { return call.ID == result.CallID })
	if at < 0 {
		return
	}
	update := event.ToolUpdate{ID: result.CallID, Name: r.openCalls[at].Name, Status: cmp.Or(result.Status, event.Done), Output: result.Shown, Seconds: result.Seconds}
	if result.Status == "" && strings.HasPrefix(result.Text, "Error: ") { // Imported and older results have no status.
		update.Status = event.Failed
	}
	if update.Name == "run" || update.Name == "job" || update.Name == "commit" {
		update.Output = result.Text
	}
	r.openCalls = slices.Delete(r.openCalls, at, at+1)
	r.add(update)
}

// Ending says what is wrong with an answer that finished in this way. It is "" for a complete answer.
func Ending(finish model.Finish) string {
	switch finish {
	case model.Stop:
		return ""
	case model.Length:
		return "The answer was cut off at the model's output limit. /continue gets the rest."
	case model.Cancelled:
		return "Stopped: the answer is incomplete."
	default:
		return "The answer was interrupted, and is incomplete."
	}
}

// UsageEvent describes what a turn has spent. used is false if no model has answered.
func UsageEvent(answer history.Answer) (usage event.Usage, used bool) {
	usage = event.Usage{Usage: answer.Spent.Usage, Model: answer.Model, Summary: answer.Spent.String()}
	if answer.Spent.Unpriced == 0 {
		usage.Cost = &answer.Spent.Cost
	}
	if answer.Reused && answer.Spent.Calls == 0 {
		usage.Summary = "from the answer cache, at no cost"
	}
	if answer.Model != "" {
		usage.Summary += " · " + answer.Model
	}
	return usage, answer.Spent.Calls > 0 || answer.Reused
}
