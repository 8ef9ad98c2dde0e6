package lsp

import (
	"slices"

	"go.lsp.dev/protocol"

	"aiserve/assistant"
	"aiserve/assistant/gather"
	"aiserve/assistant/workspace"
)

type codeActionParams struct {
	TextDocument struct {
		URI string `json:"uri"`
	} `json:"textDocument"`
	Range   workspace.Range `json:"range"`
	Context struct {
		Diagnostics []gather.Diagnostic            `json:"diagnostics"`
		Only        []protocol.CodeActionKind      `json:"only"`
		TriggerKind protocol.CodeActionTriggerKind `json:"triggerKind"`
	} `json:"context"`
}

const maxProblemActions = 3

// codeActions lists what can be asked here. It parses nothing and calls nobody: some editors
// ask on every move of the cursor.
func (s *server) codeActions(params codeActionParams) (any, error) {
	location := workspace.Location{URI: params.TextDocument.URI, Range: params.Range}
	document := s.editor().Document(location.URI)
	actions := []protocol.CodeAction{}
	if s.answers.running() {
		actions = append(actions, action("Stop", stopCommand, arguments{Location: location}))
	}
	if document != nil && s.isAnswer(document.Key) {
		actions = append(actions, action("Send", sendCommand, arguments{Location: location}))
	} else {
		actions = append(actions, s.questions(document, location, params.Context.Diagnostics)...)
		if params.Context.TriggerKind == protocol.CodeActionTriggerKindInvoked {
			s.index()
			s.warm(location) // while the user reads the menu
		}
	}
	return slices.DeleteFunc(actions, func(a protocol.CodeAction) bool {
		only := params.Context.Only
		return len(only) > 0 && !slices.Contains(only, "") && (a.Kind == nil || !slices.Contains(only, *a.Kind))
	}), nil
}

func (s *server) questions(document *workspace.Document, location workspace.Location, problems []gather.Diagnostic) (actions []protocol.CodeAction) {
	if document != nil {
		start, end := s.editor().Encoding.Offsets(document.Text, location.Range)
		if question := questionComment(document.Text, start, end); question != "" {
			actions = append(actions, action(brief(question), askCommand, arguments{question, location, problems}))
		}
	}
	for _, command := range assistant.Commands() {
		if command.Action != "" && !command.ForProblem {
			actions = append(actions, action(command.Action, askCommand, arguments{"/" + command.Name, location, problems}))
		}
		if !command.ForProblem {
			continue
		}
		for _, problem := range problems[:min(len(problems), maxProblemActions)] {
			at := workspace.Location{URI: location.URI, Range: problem.Range}
			offered := action(command.Action+": "+brief(problem.Message), askCommand, arguments{"/" + command.Name + " " + problem.Message, at, problems})
			offered.Kind = new(protocol.CodeActionKindQuickFix)
			actions = append(actions, offered)
		}
	}
	return append(actions, action("Open the last conversation", resumeCommand, arguments{Location: location}))
}

func action(title, command string, args arguments) protocol.CodeAction {
	title = "Ask AI: " + title
	encoded, _ := protocol.Marshal(args) // plain data cannot fail
	return protocol.CodeAction{Title: title, Command: protocol.Command{Title: title, Command: command, Arguments: []protocol.LSPAny{encoded}}}
}

// brief fits a text into a menu.
func brief(text string) string { return assistant.Brief(text, 48) }
