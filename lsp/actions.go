package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/support/textutil"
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
	waiting := s.approvals.All()
	for _, each := range waiting {
		for _, choice := range each.Labels() {
			title := choice
			if len(waiting) > 1 {
				title += " (" + brief(each.Question) + ")"
			}
			actions = append(actions, action(title, chooseCommand, arguments{Text: choice, Approval: each.ID}))
		}
	}
	if s.answers.running() {
		actions = append(actions, action("Stop", stopCommand, arguments{Location: location}))
	}
	if document != nil && s.isAnswer(document.Key) {
		actions = append(actions, action("Send", sendCommand, arguments{Location: location}))
		actions = append(actions, s.onBlock(document, location)...)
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

// onBlock offers what can be done with the code block at the cursor, in an answer.
func (s *server) onBlock(document *workspace.Document, location workspace.Location) (actions []protocol.CodeAction) {
	at := s.editor().Encoding.Offset(document.Text, location.Range.Start)
	for _, block := range edit.Blocks(document.Text) {
		if block.Start > at || at >= block.End || block.Unclosed != "" {
			continue
		}
		title, command := "Apply this code", "/apply\n"+textutil.Fenced(block.Language, strings.TrimSuffix(block.Code, "\n"))
		if s.assistant.Runnable(s.editor(), &location, block) {
			title, command = "Run this block", strings.Replace(command, "/apply", "/run", 1)
		} else if block.Language == "diff" {
			title, command = "Apply the kept proposal", "/apply"
		}
		actions = append(actions, action(title, sendCommand, arguments{Text: command, Location: location}))
	}
	return append(actions, action("Undo the last edit", sendCommand, arguments{Text: "/undo", Location: location}))
}

func (s *server) questions(document *workspace.Document, location workspace.Location, problems []gather.Diagnostic) (actions []protocol.CodeAction) {
	if document != nil {
		start, end := s.editor().Encoding.Offsets(document.Text, location.Range)
		if question := questionComment(document.Text, start, end); question != "" {
			actions = append(actions, action(brief(question), askCommand, arguments{Text: question, Location: location, Diagnostics: problems}))
			instruction := "/edit " + question + "\nRemove the ai: comment that asks for this."
			actions = append(actions, action("Do it: "+brief(question), askCommand, arguments{Text: instruction, Location: location, Diagnostics: problems}))
		}
	}
	for _, command := range s.assistant.Commands(s.editor(), &location) {
		if command.Action != "" && !command.ForProblem {
			actions = append(actions, action(command.Action, askCommand, arguments{Text: "/" + command.Name, Location: location, Diagnostics: problems}))
		}
		if !command.ForProblem {
			continue
		}
		for _, problem := range problems[:min(len(problems), maxProblemActions)] {
			at := workspace.Location{URI: location.URI, Range: problem.Range}
			offered := action(command.Action+": "+brief(problem.Message), askCommand,
				arguments{Text: "/" + command.Name + " " + problem.Message, Location: at, Diagnostics: problems})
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
func brief(text string) string { return textutil.Brief(text, 48) }
