package answerdoc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/code/slice"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/support/textutil"
)

// Writer turns one turn's events into Markdown.
type Writer struct {
	Question string // masked
	Insert   func(markdown string)

	headed   bool
	held     string // notices that came before the heading
	thinking bool
	progress event.Progress
	printing bool            // the last thing written is a running command's output
	answer   strings.Builder // since the last paragraph of ours
}

// Render returns the Markdown of a whole turn.
func Render(question string, events []event.Event) string {
	var out strings.Builder
	w := Writer{Question: question, Insert: func(markdown string) { out.WriteString(markdown) }}
	for _, e := range events {
		w.Show(e)
	}
	w.End(nil)
	return out.String()
}

// Show writes an event.
func (w *Writer) Show(e event.Event) {
	switch e := e.(type) {
	case event.Context:
		if e.Title != "" {
			w.write(w.heading(e.Title) + contextList(e.Slices))
		}
	case event.Reasoning:
		if !w.thinking && w.answer.Len() == 0 {
			w.thinking = true
			w.write("\n\n*Thinking…*")
		}
	case event.Text:
		text := textutil.Printable(e.Text)
		if w.answer.Len() == 0 {
			text = w.heading("") + "\n\n" + strings.TrimLeft(text, "\n")
		}
		w.answer.WriteString(e.Text)
		w.Insert(text)
	case event.ToolStart:
		w.paragraph("*" + e.Name + "* " + textutil.Literal(e.Subject))
	case event.Output:
		w.showOutput(w.progress.Next(e))
	case event.ToolUpdate:
		if e.Output != "" && w.printing {
			w.showOutput(w.progress.Rest(e))
		} else if e.Output != "" {
			w.paragraph(textutil.Fenced("text", w.progress.Rest(e)))
		} else if remark := e.Remark(); remark != "" {
			w.paragraph("*" + remark + "*")
		}
	case event.Edit:
		w.paragraph(textutil.Fenced("diff", strings.TrimSuffix(e.Diff, "\n")))
	case event.Steer:
		w.paragraph(quoted("You: " + e.Text))
	case event.Usage:
		w.paragraph("*" + e.Summary + "*")
	case event.Rewind:
		w.Question = e.Question
		w.held += quoted("This turn replaces an earlier one, and those after it.")
	case event.Notice:
		w.held += quoted(textutil.Literal(e.Text))
		if w.headed {
			w.write(w.heading(""))
		}
	}
}

// showOutput adds lines to an indented code block, which unlike a fenced one is whole at every moment.
func (w *Writer) showOutput(lines string) {
	if lines == "" {
		return
	}
	text := "\n    " + strings.ReplaceAll(strings.TrimSuffix(lines, "\n"), "\n", "\n    ")
	if !w.printing {
		text = w.heading("") + "\n" + text
	}
	w.write(text)
	w.printing = true
}

func (w *Writer) paragraph(text string) { w.write(w.heading("") + "\n\n" + text) }

// End writes what is still held back, and why there is no answer if failure is not nil.
func (w *Writer) End(failure error) {
	if failure != nil {
		w.held += quoted("**No answer:** " + textutil.Literal(failure.Error()))
	}
	w.write(w.heading(""))
}

// heading returns what must come before anything else: the question, once, and held notices.
func (w *Writer) heading(title string) (text string) {
	if !w.headed {
		question := w.Question
		if strings.HasPrefix(question, "/apply\n") || strings.HasPrefix(question, "/run\n") {
			question, _, _ = strings.Cut(question, "\n") // the block stands just above
		}
		text = questionHeading(cmp.Or(title, textutil.Brief(question, textutil.TitleLength)), question)
	}
	text, w.held, w.headed = text+w.held, "", true
	return text
}

// write adds paragraphs of our own, outside any code block that the answer left open.
func (w *Writer) write(text string) {
	w.Insert(edit.Closed(w.answer.String())[w.answer.Len():] + textutil.Printable(text))
	w.answer.Reset()
	w.printing = false
}

func questionHeading(title, question string) string {
	heading := "\n\n" + headingStart + title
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
		name := textutil.Literal(each.Symbol)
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
