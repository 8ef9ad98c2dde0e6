package assistant

import (
	"cmp"

	"aiserve/assistant/code/slice"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace"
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
	Root   string       `json:"root"`
	Images []string     `json:"images,omitempty"`
	Events []Event      `json:"events"`
	Finish model.Finish `json:"finish,omitempty"`
}

// Transcript returns all the turns of a conversation. location may be nil.
func (a *Assistant) Transcript(editor workspace.Editor, location *workspace.Location, conversation string) (Transcript, error) {
	home, entries, err := a.find(editor, a.Home(editor, location), conversation)
	if len(entries) == 0 {
		return Transcript{}, err
	}
	if entries, err = home.history.Entries(conversation); len(entries) == 0 {
		return Transcript{}, err
	}
	transcript := Transcript{conversation, home.history.Title(conversation), []StoredTurn{}}
	for _, turn := range history.AllTurns(entries) {
		q := turn.Question
		stored := StoredTurn{ID: q.ID, Text: q.Typed(), Root: cmp.Or(q.Root, home.root), Events: replay(turn), Finish: turn.Answer().Finish}
		for _, image := range q.Images {
			stored.Images = append(stored.Images, image.Name)
		}
		transcript.Turns = append(transcript.Turns, stored)
	}
	return transcript, nil
}

func replay(turn history.Turn) []Event {
	q := turn.Question
	events := []Event{{Type: ContextEvent, Turn: q.ID, Text: q.Title, Slices: q.Slices, Tokens: slice.Total(q.Slices)}}
	add := func(event Event) {
		if event.Text != "" || event.Name != "" || event.Diff != "" {
			events = append(events, event)
		}
	}
	calls, gap := map[string]model.Call{}, ""
	for _, step := range turn.Steps {
		switch step.Kind {
		case history.Answer:
			if add(Event{Type: ReasoningEvent, Text: step.Reasoning}); step.Text != "" {
				add(Event{Type: TextEvent, Text: gap + step.Text})
				gap = "\n\n"
			}
			for _, call := range step.Calls {
				calls[call.ID] = call
				add(Event{Type: ToolEvent, Name: call.Name, Text: subjectOf(call)})
			}
			if step.Finish != "" {
				add(Event{Type: NoticeEvent, Text: Ending(step.Finish)})
			}
		case history.Result:
			if calls[step.CallID].Name == "run" {
				add(Event{Type: ToolEvent, Name: "run", Output: step.Text})
			}
		case history.Edit, history.Proposal, history.Diff:
			add(Event{Type: EditEvent, Diff: step.Text, Paths: step.Paths})
			add(Event{Type: NoticeEvent, Text: map[history.Kind]string{history.Edit: "This was applied.", history.Proposal: "This was not applied."}[step.Kind]})
		case history.Undo:
			add(Event{Type: NoticeEvent, Text: "An edit was undone."})
		case history.Clear:
			add(Event{Type: NoticeEvent, Text: "Cleared: the model no longer sees the turns up to here."})
		}
	}
	answer := turn.Answer()
	if answer.Finish == "" {
		add(Event{Type: NoticeEvent, Text: Ending("")})
	}
	if answer.Spent.Calls > 0 || answer.Reused {
		add(usageEvent(answer))
	}
	return events
}
