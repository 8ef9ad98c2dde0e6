package lsp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"aiserve/assistant"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/command"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/session"
	"aiserve/assistant/support/textutil"
)

// turnView writes one turn's events into its document.
type turnView struct {
	waited   bool // for the turn before it
	document *answerDocument
	insert   func(text string) // into that
	root     string
	turn     assistant.Turn
	stop     context.CancelFunc

	conversation string
	endProgress  func()
	headed       bool
	held         string // notices that came before the heading
	thinking     bool
	answer       strings.Builder // since the last paragraph of ours
}

func (v *turnView) show(e event.Event) {
	switch e := e.(type) {
	case event.Start:
		v.begin(e.Conversation)
	case event.Context:
		if e.Title != "" {
			v.write(v.heading(e.Title) + contextList(e.Slices))
		}
	case event.Reasoning:
		if !v.thinking && v.answer.Len() == 0 {
			v.thinking = true
			v.write("\n\n*Thinking…*")
		}
	case event.Text:
		text := textutil.Printable(e.Text)
		if v.answer.Len() == 0 {
			text = v.heading("") + "\n\n" + strings.TrimLeft(text, "\n")
		}
		v.answer.WriteString(e.Text)
		v.insert(text)
	case event.ToolStart:
		v.paragraph("*" + e.Name + "* " + e.Subject)
	case event.ToolUpdate:
		if e.Output != "" {
			v.paragraph(textutil.Fenced("text", textutil.LastLines(e.Output)))
		} else if remark := e.Remark(); remark != "" {
			v.paragraph("*" + remark + "*")
		}
	case event.Edit:
		v.paragraph(textutil.Fenced("diff", strings.TrimSuffix(e.Diff, "\n")))
	case event.Usage:
		v.paragraph("*" + e.Summary + "*")
	case event.Rewind:
		v.turn.Text = e.Question
		v.held += quoted("This turn replaces an earlier one, and those after it.")
	case event.Notice:
		v.held += quoted(e.Text)
		if v.headed {
			v.write(v.heading(""))
		}
	}
}

func (v *turnView) paragraph(text string) { v.write(v.heading("") + "\n\n" + text) }

func (v *turnView) begin(conversation string) {
	s := v.document.server
	v.conversation = conversation
	if v.turn.Conversation == "" {
		v.document.start(s.answerPath(v.root, conversation))
	} else {
		v.document.takeDraft(v.turn.Text, v.waited)
	}
	v.endProgress = s.service.BeginProgress(s.client.newProgress(), v.stop)
}

func (v *turnView) end(failure error) {
	if v.conversation != "" {
		if failure != nil {
			v.held += quoted("**No answer:** " + failure.Error())
		}
		v.write(v.heading(""))
		defer v.endProgress()
	}
	v.document.claim.release()
	if failure != nil {
		v.document.server.client.say(protocol.MessageTypeError, failure.Error())
	}
}

// heading returns what must come before anything else: the question, once, and held notices.
func (v *turnView) heading(title string) (text string) {
	if !v.headed {
		question := v.document.server.assistant.Mask(v.turn.Text)
		if strings.HasPrefix(question, "/apply\n") || strings.HasPrefix(question, "/run\n") {
			question, _, _ = strings.Cut(question, "\n") // the block stands just above
		}
		text = questionHeading(cmp.Or(title, textutil.Brief(question, textutil.TitleLength)), question)
	}
	text, v.held, v.headed = text+v.held, "", true
	return text
}

// write adds paragraphs of our own, outside any code block that the answer left open.
func (v *turnView) write(text string) {
	v.insert(edit.Closed(v.answer.String())[v.answer.Len():] + textutil.Printable(text))
	v.answer.Reset()
}

func questionHeading(title, question string) string {
	heading := "\n\n## " + title
	if textutil.Brief(question, textutil.TitleLength) == title && question != title {
		heading += quoted(question)
	}
	return heading
}

func quoted(text string) string {
	return "\n\n> " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n> ")
}

// contextList says in a line for each reason what was sent. /context gives every slice.
func contextList(all []slice.Slice) string {
	var reasons []string
	groups := map[string][]slice.Slice{}
	for _, each := range all {
		if !each.Earlier {
			reason := each.Group()
			groups[reason] = append(groups[reason], each)
			if !slices.Contains(reasons, reason) {
				reasons = append(reasons, reason)
			}
		}
	}
	list := ""
	for _, reason := range reasons {
		list += fmt.Sprintf("\n- %s, %d tokens%s", reason, slice.Total(groups[reason]), places(groups[reason], all[0]))
	}
	if list == "" {
		return ""
	}
	return "\n\nSent:" + list + "\n\n---"
}

// places names the first few of a group. The file of the first slice of all is named once.
func places(group []slice.Slice, first slice.Slice) string {
	const named = 4
	var names []string
	for _, each := range group[:min(len(group), named)] {
		name := each.Symbol
		if len(each.Lines) > 0 && (each.Path != first.Path || each.Reason == first.Reason) {
			name += fmt.Sprintf(" `%s`", each.Place())
		}
		if name != "" {
			names = append(names, strings.TrimSpace(name))
		}
	}
	if len(group) > named {
		names = append(names, fmt.Sprintf("%d more", len(group)-named))
	}
	return strings.TrimSuffix(": "+strings.Join(names, ", "), ": ")
}

// missingTurns renders the turns that a document does not hold: those asked elsewhere, or all
// of them if it was never saved.
func missingTurns(document string, turns []session.StoredTurn, s *server) string {
	var out strings.Builder
	for _, turn := range turns {
		if _, rest, present := strings.Cut(document, textutil.Printable("## "+turn.Title)); present {
			document = rest
			continue
		}
		view := turnView{document: &answerDocument{server: s}, turn: assistant.Turn{Message: command.Message{Text: turn.Text}}, insert: func(text string) { out.WriteString(text) }}
		for _, e := range turn.Events {
			view.show(e)
		}
		view.write("")
	}
	return out.String()
}
