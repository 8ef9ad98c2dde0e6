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
}

// StoredTurn is a question, and events like those that followed it.
type StoredTurn struct {
	ID     string       `json:"id"`
	Text   string       `json:"text"`
	Title  string       `json:"-"`
	Root   string       `json:"root"`
	Images []string     `json:"images,omitempty"`
	Events event.List   `json:"events"`
	Finish model.Finish `json:"finish,omitempty"`
}

// Markdown returns the turn as the answer document shows it.
func (t StoredTurn) Markdown() string { return answerdoc.Render(t.Text, t.Events) }

// Transcript returns all the turns of a conversation.
func (p *Project) Transcript(conversation string) (Transcript, error) {
	entries, err := p.History.Entries(conversation)
	if len(entries) == 0 {
		return Transcript{}, err
	}
	transcript := Transcript{conversation, p.History.Title(conversation), []StoredTurn{}}
	for _, turn := range history.AllTurns(entries) {
		question := turn.Question
		stored := StoredTurn{
			ID: question.ID, Text: question.Typed(), Title: question.Title, Root: cmp.Or(question.Root, p.Root),
			Events: replay(turn), Finish: turn.Answer().Finish,
		}
		for _, image := range question.Images {
			stored.Images = append(stored.Images, image.Name)
		}
		transcript.Turns = append(transcript.Turns, stored)
	}
	return transcript, nil
}

// replayer rebuilds the events of a stored turn.
type replayer struct {
	events    event.List
	openCalls []model.Call // the calls that have no result yet
	separator string       // goes before the next answer's text
}

func replay(turn history.Turn) event.List {
	question := turn.Question
	r := replayer{events: event.List{event.Context{Turn: question.ID, Title: question.Title, Slices: question.Slices, Tokens: slice.Total(question.Slices)}}}
	for _, step := range turn.Steps {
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
			r.add(event.Edit{Diff: step.Text, Paths: step.Paths}, event.Notice{Text: "This was applied."})
		case *history.Proposal:
			r.add(event.Edit{Diff: step.Text, Paths: step.Paths}, event.Notice{Text: "This was not applied."})
		case *history.Diff:
			r.add(event.Edit{Diff: step.Text, Paths: step.Paths})
		case *history.Undo:
			r.add(event.Notice{Text: "An edit was undone."})
		case *history.Clear:
			r.add(event.Notice{Text: "Cleared: the model no longer sees the turns up to here."})
		}
	}
	for _, call := range r.openCalls {
		r.add(event.ToolUpdate{ID: call.ID, Name: call.Name, Status: event.Failed})
	}
	answer := turn.Answer()
	if answer.Finish == "" {
		r.add(event.Notice{Text: Ending("")})
	}
	if usage, used := UsageEvent(answer); used {
		r.add(usage)
	}
	return r.events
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
	if answer.Finish != "" && answer.Finish != model.Stop {
		r.add(event.Notice{Text: Ending(answer.Finish)})
	}
}

func (r *replayer) addResult(result *history.Result) {
	at := slices.IndexFunc(r.openCalls, func(call model.Call) bool { return call.ID == result.CallID })
	if at < 0 {
		return
	}
	update := event.ToolUpdate{ID: result.CallID, Name: r.openCalls[at].Name, Status: cmp.Or(result.Status, event.Done), Output: result.Shown}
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
