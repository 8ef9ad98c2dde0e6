package lsp

import (
	"context"
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"

	"aiserve/assistant"
	"aiserve/assistant/event"
	"aiserve/assistant/session"
	"aiserve/assistant/session/answerdoc"
	"aiserve/assistant/workspace"
)

// turnView writes one turn's events into its document.
type turnView struct {
	waited   bool // for the turn before it
	document *answerDocument
	root     string
	turn     assistant.Turn
	stop     context.CancelFunc

	conversation string
	codeRoot     string // the folder that the events' paths start from
	question     string // the ID of the stored question that is being answered, if any
	writer       answerdoc.Writer
	endProgress  func()
}

func (v *turnView) show(e event.Event) {
	switch e := e.(type) {
	case event.Start:
		v.codeRoot = e.Root
		v.begin(e.Conversation)
	case event.Open:
		v.document.server.client.show(workspace.URIOf(filepath.Join(v.codeRoot, e.Path)), workspace.Position{})
	case event.Context:
		v.question = e.Turn
	}
	v.writer.Show(e)
}

func (v *turnView) begin(conversation string) {
	s := v.document.server
	v.conversation = conversation
	s.watchDeletions()
	v.writer.Question = s.assistant.Mask(v.turn.Text)
	v.writer.Insert = func(markdown string) { v.document.insert(v.question, markdown) }
	if v.turn.Conversation == "" {
		v.document.start(s.answerPath(v.root, conversation))
	} else {
		v.document.takeDraft(v.turn.Text, v.waited)
	}
	v.endProgress = s.service.BeginProgress(s.client.newProgress(), v.stop)
}

func (v *turnView) end(failure error) {
	if v.conversation != "" {
		v.writer.End(failure)
		v.document.applyDeletions()
		defer v.endProgress()
	}
	v.document.claim.release()
	if failure != nil {
		v.document.server.client.say(protocol.MessageTypeError, failure.Error())
	}
}

// missingTurns renders the turns that a document does not hold: those asked elsewhere, or all
// of them if it was never saved.
func missingTurns(document string, turns []session.StoredTurn) string {
	var out strings.Builder
	for _, turn := range turns {
		var present bool
		if document, present = answerdoc.AfterHeading(document, turn.Title); !present {
			out.WriteString(turn.Markdown())
		}
	}
	return out.String()
}
