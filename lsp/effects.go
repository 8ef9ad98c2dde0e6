package lsp

import (
	"context"
	"errors"
	"time"

	"go.lsp.dev/protocol"

	"aiserve/assistant/event"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/workspace"
	"aiserve/rpc"
)

// Approve implements rpc.Effects. A waiting question is also offered as code actions, since
// some editors cannot ask, and some never answer.
func (s *server) Approve(ctx context.Context, question event.Approval) event.Decision {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return s.approvals.Ask(ctx, question, func(id int) { go s.prompt(ctx, id, question) })
}

func (s *server) prompt(ctx context.Context, id int, question event.Approval) {
	params := &protocol.ShowMessageRequestParams{Type: protocol.MessageTypeInfo, Message: question.Question}
	for _, choice := range question.Labels() {
		params.Actions = append(params.Actions, protocol.MessageActionItem{Title: choice})
	}
	var picked struct {
		Title string `json:"title"`
	}
	if err := s.conn.Ask(ctx, "window/showMessageRequest", params, &picked); err == nil {
		s.approvals.Decide(id, rpc.Answer{Choice: picked.Title})
	} else if ctx.Err() == nil {
		s.client.say(protocol.MessageTypeInfo, "Answer with a code action. "+question.Question)
	}
}

// reportLimit is how long an editor gets to report a change.
const reportLimit = 2 * time.Second

// settleLimit is how long the rest of an edit may follow its first part. Neovim reports the first
// changed place at once, and the others 150 ms later.
const settleLimit = 600 * time.Millisecond

// pollInterval is how often the editor's state is looked at meanwhile.
const pollInterval = 2 * time.Millisecond

// Apply implements rpc.Effects. It saves a buffer that holds nothing of the user's own that is
// unsaved, so that the file agrees with the closed files of the same edit.
func (s *server) Apply(_ context.Context, document *workspace.Document, text string) error {
	if err := s.rewrite(document, text); err != nil {
		return err
	}
	edited := s.editor().Document(document.URI)
	onlyEdit := !document.Unsaved() && edited != nil && workspace.Decode(edited.Text) == workspace.Decode(text)
	if onlyEdit && edited.Unsaved() && s.client.save(edited) {
		for deadline := time.Now().Add(reportLimit); s.editor().Document(document.URI) == edited && time.Now().Before(deadline); {
			time.Sleep(pollInterval)
		}
	}
	return nil
}

// rewrite makes a buffer hold text. An editor's word that it has applied an edit proves nothing,
// so the buffer that it then reports decides.
func (s *server) rewrite(document *workspace.Document, text string) error {
	if s.editor().Document(document.URI) != document {
		return workspace.ErrMoved
	}
	if !s.client.appliesEdits {
		return errors.New("this editor takes no edits, and the file is open in it")
	}
	applied := s.client.rewrite(document, edit.Splices(document.Text, text), s.editor().Encoding)
	change := edit.Change{Before: workspace.Decode(document.Text), After: workspace.Decode(text)}
	for deadline := time.Now().Add(reportLimit); ; time.Sleep(pollInterval) {
		now := s.editor().Document(document.URI)
		late, moved := time.Now().After(deadline), now != nil && now.Text != document.Text
		switch {
		case now == nil || late && !moved:
			if !applied {
				return errors.New("the editor refused the edit")
			}
			return nil
		case moved && applied && holds(change, now.Text):
			s.awaitRest(document.URI, change.After)
			return nil
		case moved && (!applied || late):
			return workspace.ErrMoved
		}
	}
}

// awaitRest waits for a buffer to hold exactly text. Until then, a part of an edit looks like an edit that the user has typed in.
func (s *server) awaitRest(documentURI, text string) {
	var seen *workspace.Document
	for deadline := time.Now().Add(settleLimit); time.Now().Before(deadline); time.Sleep(pollInterval) {
		now := s.editor().Document(documentURI)
		if now == nil || now != seen && workspace.Decode(now.Text) == text {
			return
		}
		seen = now
	}
}

// holds reports whether a buffer has the change, with or without typing since. It has not if
// the change can still be made to it.
func holds(change edit.Change, buffer string) bool {
	buffer = workspace.Decode(buffer)
	if again, err := change.Onto(buffer); err == nil {
		return again.After == buffer
	}
	// The user has typed on these very lines, so what counts is which version they are nearer to.
	distance := func(from string) (bytes int) {
		for _, splice := range edit.Splices(from, buffer) {
			bytes += splice.End - splice.Start + len(splice.Text)
		}
		return bytes
	}
	return distance(change.After) < distance(change.Before)
}
