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
	"aiserve/assistant/gate/edit"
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

func (v *turnView) show(event assistant.Event) {
	switch event.Type {
	case assistant.StartEvent:
		v.begin(event.Conversation)
	case assistant.ContextEvent:
		if event.Text != "" {
			v.write(v.heading(event.Text) + contextList(event.Slices))
		}
	case assistant.ReasoningEvent:
		if !v.thinking && v.answer.Len() == 0 {
			v.thinking = true
			v.write("\n\n*Thinking…*")
		}
	case assistant.TextEvent:
		text := textutil.Printable(event.Text)
		if v.answer.Len() == 0 {
			text = v.heading("") + "\n\n" + strings.TrimLeft(text, "\n")
		}
		v.answer.WriteString(event.Text)
		v.insert(text)
	case assistant.ToolEvent:
		if event.Output != "" {
			v.write(v.heading("") + "\n\n" + textutil.Fenced("text", textutil.LastLines(event.Output)))
		} else {
			v.write(v.heading("") + "\n\n*" + event.Name + "* " + event.Text)
		}
	case assistant.EditEvent:
		v.write(v.heading("") + "\n\n" + textutil.Fenced("diff", strings.TrimSuffix(event.Diff, "\n")))
	case assistant.UsageEvent:
		v.write(v.heading("") + "\n\n*" + event.Text + "*")
	case assistant.RewindEvent:
		v.turn.Text = event.Text
		v.held += quoted("This turn replaces an earlier one, and those after it.")
	case assistant.NoticeEvent:
		if v.held += quoted(event.Text); v.headed {
			v.write(v.heading(""))
		}
	}
}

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
			reason := each.Reason
			if strings.HasPrefix(reason, "in the signature of") {
				reason = "in their signatures"
			}
			if groups[reason] = append(groups[reason], each); !slices.Contains(reasons, reason) {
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
func missingTurns(document string, turns []assistant.StoredTurn, s *server) string {
	var out strings.Builder
	for _, turn := range turns {
		if _, rest, present := strings.Cut(document, textutil.Printable("## "+turn.Events[0].Text)); present {
			document = rest
			continue
		}
		view := turnView{document: &answerDocument{server: s}, turn: assistant.Turn{Text: turn.Text}, insert: func(text string) { out.WriteString(text) }}
		for _, event := range turn.Events {
			view.show(event)
		}
		view.write("")
	}
	return out.String()
}
