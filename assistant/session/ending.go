package session

import (
	"slices"

	"aiserve/assistant/event"
	"aiserve/assistant/session/history"
)

// This file stores what a transcript needs, beyond what goes to the model.

// BeginLocal makes a command that calls no model, such as /run, a turn of the transcript.
func (s *Session) BeginLocal(typed string) {
	s.local = &history.Local{Header: s.Header(typed), Root: s.Code.Root}
	s.Append(new(*s.local))
	s.UI.recording = true
}

// endLocal stores what the local command has shown, if one is running.
func (s *Session) endLocal() {
	if local := s.local; local != nil {
		local.Steps, local.Reply, local.Ended = s.UI.steps, s.UI.Text(), true
		s.local, s.UI.recording = nil, false
		s.Append(local)
	}
}

// NoticeEnding tells the user why a turn has ended early, and keeps that for the transcript.
func (s *Session) NoticeEnding(text string) {
	s.Append(&history.Failure{Header: s.Header(text)})
	s.UI.Notice("%s", text)
}

// NoticeAndKeep tells the user something, and keeps that for the transcript.
func (s *Session) NoticeAndKeep(text string) {
	s.Append(&history.Notice{Header: s.Header(text)})
	s.UI.Notice("%s", text)
}

// End stores how the turn has ended, and shows what became of proposals and earlier changes. failure may be nil.
func (s *Session) End(failure *event.Failure) {
	s.endLocal()
	stored := slices.ContainsFunc(s.appended, func(entry history.Entry) bool {
		return history.Is[*history.Question](entry) || history.Is[*history.Local](entry)
	})
	if failure != nil && stored {
		s.Append(&history.Failure{Header: s.Header(failure.Text), Cause: failure.Kind, Path: failure.Path})
	}
	for i, entry := range s.appended {
		if proposal, ok := entry.(*history.Proposal); ok && history.Index(s.appended[i+1:], proposal.ID) < 0 {
			s.UI.Emit(proposalEvent(proposal))
		}
	}
	if slices.ContainsFunc(s.appended, history.Is[*history.Undo]) {
		before := undoneBatches(slices.DeleteFunc(slices.Clone(s.log), func(entry history.Entry) bool { return slices.Contains(s.appended, entry) }))
		for _, batch := range undoneBatches(s.log) {
			if !slices.Contains(before, batch) {
				s.UI.Emit(event.Changes{ID: batch, Undone: true})
			}
		}
	}
	s.Flush()
}

func proposalEvent(proposal *history.Proposal) event.Proposal {
	if proposal.Closed {
		return event.Proposal{ID: proposal.ID}
	}
	return event.Proposal{ID: proposal.ID, Paths: proposal.Paths, Kept: true}
}

// undoneBatches lists the turns whose changes have all been taken back.
func undoneBatches(entries []history.Entry) (batches []string) {
	undone, standing := map[string]bool{}, map[string]bool{}
	for _, entry := range slices.Backward(entries) {
		switch entry := entry.(type) {
		case *history.Undo:
			undone[entry.Undoes] = !entry.Skipped
		case *history.Edit:
			standing[entry.Batch] = standing[entry.Batch] || !undone[entry.ID]
		}
	}
	for _, entry := range entries {
		if changed, ok := entry.(*history.Changed); ok && !standing[changed.Batch] {
			batches = append(batches, changed.Batch)
		}
	}
	return batches
}

// record notes a step of a local command.
func (u *UI) record(e event.Event) {
	switch e := e.(type) {
	case event.ToolStart:
		u.steps = append(u.steps, history.Step{ID: e.ID, Name: e.Name, Subject: e.Subject, Status: e.Status})
	case event.ToolUpdate:
		if i := slices.IndexFunc(u.steps, func(step history.Step) bool { return step.ID == e.ID }); i >= 0 {
			u.steps[i].Status, u.steps[i].Output, u.steps[i].Seconds = e.Status, e.Output, e.Seconds
		}
	}
}
