package lsp

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.lsp.dev/protocol"

	"aiserve/assistant"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/command"
	"aiserve/assistant/event"
	"aiserve/assistant/session/answerdoc"
	"aiserve/assistant/workspace"
	"aiserve/rpc"
	"aiserve/rpc/conn"
)

// The commands behind the code actions. Send, stop and resume also work with no argument.
const (
	askCommand    = "aiserve.ask"
	sendCommand   = "aiserve.send"
	stopCommand   = "aiserve.stop"
	chooseCommand = "aiserve.choose"
	resumeCommand = "aiserve.resume"
)

// editInterval is the least time between two edits of an answer document.
const editInterval = 100 * time.Millisecond

type arguments struct {
	Text        string              `json:"text,omitempty"`
	Location    workspace.Location  `json:"location,omitzero"`
	Diagnostics []gather.Diagnostic `json:"diagnostics,omitempty"`
	Approval    int                 `json:"approval,omitzero"`
}

type executeParams struct {
	Command   string      `json:"command"`
	Arguments []arguments `json:"arguments"`
}

// executeCommand answers at once and works in the background, since editors time a command
// out, and Emacs is frozen until the answer.
func (s *server) executeCommand(params executeParams) (any, error) {
	args, editor := append(params.Arguments, arguments{})[0], s.editor()
	var location *workspace.Location
	if args.Location.URI != "" {
		location = &args.Location
	}
	switch params.Command {
	case askCommand:
		if args.Text == "" {
			return nil, conn.InvalidParams(`%s needs an argument such as {"text": "your question"}`, askCommand)
		}
		message := command.Message{Text: args.Text, Location: location, Diagnostics: args.Diagnostics}
		s.ask(assistant.Turn{Message: message, Editor: editor}, s.answers.at(s, ""), false)
	case sendCommand:
		s.send(editor, args.Location.URI, args.Text)
	case chooseCommand:
		s.approvals.Decide(args.Approval, rpc.Answer{Choice: args.Text})
	case stopCommand:
		if document := s.answers.known(workspace.KeyOf(args.Location.URI)); document == nil || !document.claim.interrupt() {
			s.answers.stopAll()
		}
	case resumeCommand:
		s.conn.Go(func(context.Context) { s.resume(s.assistant.Home(editor, location).Root) })
	default:
		return nil, conn.InvalidParams("aiserve has no command %.80q", params.Command)
	}
	return nil, nil
}

// ask runs a turn in the background. If the document is busy, the turn waits for it.
func (s *server) ask(turn assistant.Turn, document *answerDocument, waited bool) {
	turn.Now = s.editor
	stopped, stop := context.WithCancel(context.Background())
	_, text, _ := document.buffer()
	later := func() {
		if _, now, _ := document.buffer(); answerdoc.DraftIn(now) == answerdoc.DraftIn(text) { // else it was taken back, or is sent already
			roots := turn.Editor.Roots
			turn.Editor = s.editor()
			turn.Editor.Roots = roots
			s.ask(turn, document, true)
		}
	}
	if !document.claim.take(stop, later) {
		stop()
		s.client.say(protocol.MessageTypeInfo, "This is sent when the last answer ends.")
		return
	}
	s.conn.Go(func(ctx context.Context) {
		defer stop()
		defer context.AfterFunc(ctx, stop)()
		document.ensureTurns()
		root := s.assistant.Home(turn.Editor, turn.Location).Root
		view := &turnView{document: document, root: root, turn: turn, stop: stop, waited: waited}
		outbox := event.NewOutbox(editInterval, view.show)
		outcome, err := s.assistant.Run(stopped, turn, rpc.Host{Outbox: outbox, Effects: s})
		outbox.Close()
		view.end(err)
		if err == nil && outcome.Conversation != view.conversation { // after /switch
			s.open(root, outcome.Conversation)
		}
	})
}

// send goes on in an answer document, with text or else with what the user has typed at its end.
// With no URI, it is any document that has something there.
func (s *server) send(editor workspace.Editor, uri, text string) {
	for _, open := range editor.Documents() {
		if !s.isAnswer(open.Key) || uri != "" && editor.Document(uri) != open {
			continue
		}
		if draft := cmp.Or(text, answerdoc.DraftIn(open.Text)); draft != "" {
			root, conversation := s.conversationAt(open.Key)
			editor.Roots = slices.Insert(slices.Clone(editor.Roots), 0, root)
			s.ask(assistant.Turn{Message: command.Message{Text: draft}, Conversation: conversation, Editor: editor}, s.answers.at(s, open.Key), false)
			return
		}
	}
	s.client.say(protocol.MessageTypeInfo, "Type a question at the end of the answer document, below its last comment, then run Send.")
}

func (s *server) resume(root string) {
	switch conversation, err := s.assistant.Project(root).Latest(); {
	case err != nil:
		s.client.say(protocol.MessageTypeError, "The history could not be read: "+err.Error())
	case conversation == "":
		s.client.say(protocol.MessageTypeInfo, "This workspace has no conversations yet.")
	default:
		s.open(root, conversation)
	}
}

// open shows a conversation's document, with the turns that it lacks.
func (s *server) open(root, conversation string) {
	transcript, err := s.assistant.Transcript(workspace.Editor{Roots: []string{root}}, nil, conversation)
	if err != nil {
		s.client.say(protocol.MessageTypeError, "The history could not be read: "+err.Error())
		return
	}
	s.watchDeletions()
	s.answers.at(s, s.answerPath(root, conversation)).reopen(transcript.Questions())
}
