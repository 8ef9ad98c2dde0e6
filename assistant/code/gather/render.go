package gather

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"aiserve/assistant/code/slice"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/support/marker"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

// maxLineBytes is the length past which a line is cut, as in generated code.
const maxLineBytes = 2000

var ellipsis = " " + marker.Cut + " "

func (s *sheet) text(line int) string {
	if text, cut := s.clipped[line]; cut {
		return text
	}
	text := s.LineText(line)
	if len(text) > maxLineBytes {
		return wholeWords(text[:maxLineBytes/4]) + ellipsis
	}
	return text
}

// wholeWords drops a last word that may have been cut in two: half a key would not be masked.
func wholeWords(text string) string {
	return strings.ToValidUTF8(strings.TrimRightFunc(text, inWord), "")
}

func inWord(r rune) bool {
	return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-+/=.", r))
}

// Clip keeps as much of text as costs limit, ending at a line where it can.
func Clip(text string, limit int) string {
	head := tokens.Head(text, limit)
	if len(head) == len(text) {
		return text
	}
	if i := strings.LastIndexByte(head, '\n'); i > len(head)/2 {
		return head[:i+1] + strings.TrimSpace(ellipsis)
	}
	if head = wholeWords(head); head == "" {
		return ""
	}
	return head + ellipsis
}

// pending is the lines of an item that must be sent. It is empty if the model has them all.
func (it *item) pending() []extractors.Lines {
	if it.Detail == slice.Outline {
		return slices.DeleteFunc(slices.Clone(it.lines), func(run extractors.Lines) bool { return it.sheet.knows([]extractors.Lines{run}) })
	}
	if it.sheet.knows(it.lines) && (it.Symbol == "" || !it.sheet.outdated[it.Symbol]) {
		return nil
	}
	return it.lines
}

// lineToOpen is where an item's own subject starts, from 1.
func (it *item) lineToOpen() int {
	if it.Line > 0 || len(it.lines) == 0 {
		return it.Line
	}
	return it.lines[0].First + 1
}

// describe lists the slices for the user and for later turns.
func (p *plan) describe() []slice.Slice {
	described := make([]slice.Slice, 0, len(p.items))
	for _, it := range p.items {
		about := it.Slice
		if it.sheet != nil {
			lines := it.pending()
			if about.Earlier = len(lines) == 0; about.Earlier {
				lines = it.lines
			}
			for _, run := range lines {
				about.Lines = append(about.Lines, [2]int{run.First + 1, run.Last + 1})
			}
			about.Digest = it.sheet.digest(lines)
			about.Line = it.lineToOpen()
		} else {
			about.Earlier = it.Detail == slice.Note && p.knownNotes[it.Path] == it.Digest
		}
		if about.Earlier {
			about.Tokens = 0
		}
		described = append(described, about)
	}
	return described
}

// render writes the notes, then each file once, with the focus last: nearest to the question.
func (g *gatherer) render() string {
	p, focus := g.plan, g.Focus
	var out strings.Builder
	var order []*sheet
	runs, guesses := map[*sheet][]extractors.Lines{}, map[*sheet][]string{}
	for _, it := range p.items {
		switch {
		case it.Detail == slice.Gone:
			fmt.Fprintf(&out, "%s no longer exists.\n\n", strings.TrimPrefix(it.Symbol+" in "+plain(it.Path), " in "))
		case it.sheet == nil && p.knownNotes[it.Path] != it.Digest:
			fmt.Fprintf(&out, "%s:\n%s\n\n", plain(it.heading), textutil.Fenced("", it.text))
		case it.sheet != nil && len(it.pending()) > 0:
			if runs[it.sheet] == nil {
				order = append(order, it.sheet)
			}
			if runs[it.sheet] = append(runs[it.sheet], it.pending()...); it.Guess {
				guesses[it.sheet] = append(guesses[it.sheet], it.Symbol)
			}
		}
	}
	if i := slices.IndexFunc(order, func(s *sheet) bool { return focus != nil && s.Source == focus.Source }); i >= 0 {
		order = append(slices.Delete(order, i, i+1), p.sheet(focus.Source))
	}
	for _, sheet := range order {
		g.masker.Learn(sheet.Text)
		out.WriteString(plain(sheet.Path))
		if len(sheet.outdated) > 0 {
			out.WriteString(" (it has changed since you last saw it)")
		}
		if len(guesses[sheet]) > 0 {
			fmt.Fprintf(&out, " (a guess, matched by name only: %s)", strings.Join(guesses[sheet], ", "))
		}
		code := sheet.render(extractors.Merge(runs[sheet]))
		fmt.Fprintf(&out, "%s\n%s\n\n", g.encodingRemark(sheet.Path, code), code)
	}
	return out.String()
}

// encodingRemark tells the user if code comes from bytes that are not UTF-8, and returns the remark for the model.
func (g *gatherer) encodingRemark(path, code string) string {
	if !workspace.LossyFile(g.files.Abs(path), code) {
		return ""
	}
	g.notice("%s", workspace.NotUTF8(path))
	return " (" + workspace.NotUTF8("It") + ")"
}

func (s *sheet) render(runs []extractors.Lines) string {
	var lines []string
	next := 0
	for _, run := range runs {
		if run.First == next+1 && strings.TrimSpace(s.LineText(next)) == "" {
			run.First-- // an empty line is cheaper than a marker
		} else if run.First > next {
			lines = append(lines, marker.NextLine(run.First+1))
		}
		for next = run.First; next <= run.Last; next++ {
			lines = append(lines, s.text(next))
		}
	}
	if next < s.LineCount() && s.Language == nil {
		lines = append(lines, marker.MoreLines(s.LineCount()-next))
	}
	language := ""
	if s.Language != nil {
		language = s.Language.Name
	}
	return textutil.Fenced(language, strings.Join(lines, "\n"))
}

// plain quotes a name that could otherwise pass for more lines of the prompt.
func plain(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}
