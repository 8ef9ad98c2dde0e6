package console

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/command"
	"aiserve/assistant/support/textutil"
	"aiserve/cmd/aiserve/render"
)

// editor reads one input, of any number of lines. No library serves: reeflective/readline 1.3.0
// drops accented letters and misplaces the cursor after a wide one, and Bubble Tea's text area adds
// 2 MB and a search of PATH to every start.
type editor struct {
	*terminal
	buffer
	prompt   string
	complete func(text string) []gather.Completion // may be nil
	history  func() []string                       // newest first; may be nil

	recalled []string // the draft, and then the history
	place    int      // in recalled
	menu     menu
	drawn    []int // the cells in each row above the cursor, and in its own up to it
}

// menu offers replacements for the text from start to the cursor.
type menu struct {
	items    []gather.Completion
	start    int
	selected int // from 1
}

const menuRows = 8

// read returns io.EOF for Ctrl+D, and errInterrupted, with the text that it gave up, for Ctrl+C.
func (e *editor) read(ctx context.Context) (string, error) {
	if e.cooked == nil {
		if IsTerminal(e.in) {
			e.print(e.prompt)
		}
		return e.line(ctx)
	}
	defer e.leave()
	for {
		if len(e.ahead) == 0 && len(e.unread) == 0 {
			e.draw(false)
		}
		pressed, err := e.next(ctx)
		switch {
		case err != nil:
			return "", err
		case e.choose(pressed):
		case pressed.name == "enter" && strings.HasSuffix(e.text[:e.cursor], `\`):
			e.replace(e.cursor-1, "\n")
		case pressed.name == "enter":
			return e.text, nil
		case pressed.name == "interrupt":
			return e.text, errInterrupted
		case pressed.name == "leave" && e.text == "":
			return "", io.EOF
		default:
			e.press(pressed)
		}
	}
}

func (e *editor) press(pressed key) {
	switch pressed.name {
	case "up", "down":
		if by := map[string]int{"up": -1, "down": 1}[pressed.name]; !e.climb(by, e.width()) {
			e.recall(-by)
		}
	case "tab":
		e.offer()
		e.extend()
	case "search":
		e.search()
	case "clear":
		e.print("\x1b[H\x1b[2J")
		e.drawn = nil
	case "suspend":
		e.leave()
		e.suspend()
	default:
		typing := pressed.name == "" || pressed.name == "backspace"
		if e.edit(pressed); typing && strings.HasPrefix(e.text, "/") && !strings.ContainsAny(e.text, " \n") {
			e.offer()
		}
	}
}

func (e *editor) loadHistory() {
	if e.recalled == nil && e.history != nil {
		e.recalled = append([]string{e.text}, e.history()...)
	}
}

func (e *editor) recall(by int) {
	if e.loadHistory(); e.place+by >= 0 && e.place+by < len(e.recalled) {
		e.recalled[e.place] = e.text
		e.place += by
		e.set(e.recalled[e.place])
	}
}

// search offers the earlier inputs that hold the text.
func (e *editor) search() {
	e.loadHistory()
	e.cursor = len(e.text)
	for i, earlier := range e.recalled {
		if i > 0 && strings.Contains(strings.ToLower(earlier), strings.ToLower(e.text)) {
			e.menu.items = append(e.menu.items, gather.Completion{Text: earlier})
		}
	}
}

func (e *editor) offer() {
	if before := e.text[:e.cursor]; e.complete != nil {
		e.menu = menu{items: e.complete(before), start: len(before) - len(command.LastWord(before))}
	}
}

// extend types an only completion, or else as much as all of them share.
func (e *editor) extend() {
	if len(e.menu.items) == 0 {
		return
	}
	shared := []rune(e.menu.items[0].Text)
	for _, item := range e.menu.items {
		for !strings.HasPrefix(item.Text, string(shared)) {
			shared = shared[:len(shared)-1]
		}
	}
	if len(e.menu.items) == 1 {
		e.accept(e.menu.items[0])
	} else if len(string(shared)) > e.cursor-e.menu.start && !slices.Contains(shared, '"') {
		e.replace(e.menu.start, textutil.Printable(string(shared)))
	}
}

// accept ends the menu with one of its items, and a space unless more may follow directly.
func (e *editor) accept(item gather.Completion) {
	if item.Kind != "folder" && item.Kind != "" {
		item.Text += " "
	}
	e.replace(e.menu.start, textutil.Printable(item.Text))
	e.menu = menu{}
}

// choose reports whether the menu has used a key. One that it has no use for closes it.
func (e *editor) choose(pressed key) bool {
	count := len(e.menu.items)
	switch name := pressed.name; {
	case count == 0 || name == "resize":
		return false
	case name == "tab" && count == 1, name == "enter" && e.menu.selected > 0:
		e.accept(e.menu.items[max(e.menu.selected-1, 0)])
	case name == "tab" || name == "down" || name == "search" || name == "shift-tab" || name == "up":
		if name != "shift-tab" && name != "up" {
			e.menu.selected = e.menu.selected%count + 1
		} else if e.menu.selected--; e.menu.selected < 1 {
			e.menu.selected = count
		}
		e.replace(e.menu.start, textutil.Printable(e.menu.items[e.menu.selected-1].Text))
	default:
		e.menu = menu{}
		return name == "escape"
	}
	return true
}

// width is the room for text, which leaves the last column to the cursor.
func (e *editor) width() int {
	columns, _ := e.size()
	return max(columns-1-render.Width(e.prompt), 2)
}

// leave shows all of the text, and goes to the row below it.
func (e *editor) leave() {
	e.menu, e.cursor = menu{}, len(e.text)
	e.draw(true)
	e.print("\n")
	e.drawn = nil
}

// draw replaces what was drawn before. Unless it is final, that stays within the screen, since
// rows that have scrolled off cannot be reached again.
func (e *editor) draw(final bool) {
	columns, height := e.size()
	rows, at, cell := e.rows(e.width())
	below := e.menuRows(min(menuRows, height/2), columns-1)
	first, indent := 0, render.Width(e.prompt)
	if room := max(height-len(below)-1, 1); !final && len(rows) > room {
		first = min(max(at-room/2, 0), len(rows)-room)
		rows, at = rows[first:first+room], at-first
	}
	var lines []string
	for i, each := range rows {
		margin := strings.Repeat(" ", indent)
		if first+i == 0 {
			margin = e.Paint(render.Cyan, e.prompt)
		}
		lines = append(lines, margin+e.Paint(render.Bold, shown(e.text[each.start:each.end])))
	}
	lines = append(lines, below...)

	above := -1
	for _, cells := range e.drawn { // a terminal that was narrowed has wrapped them
		above += 1 + max(cells-1, 0)/columns
	}
	// Erasing from the top left corner would make tmux save the screen as history.
	e.print("\r", move(above, 'A'), " \x1b[J\r", strings.Join(lines, "\n"), "\r", move(len(lines)-1-at, 'A'), move(indent+cell, 'C'))
	e.drawn = e.drawn[:0]
	for _, line := range lines[:at] {
		e.drawn = append(e.drawn, render.Width(line))
	}
	e.drawn = append(e.drawn, indent+cell)
}

func move(count int, direction rune) string {
	if count <= 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%d%c", count, direction)
}

func (e *editor) menuRows(most, width int) (lines []string) {
	first := max(e.menu.selected-most, 0)
	items, widest := e.menu.items[first:min(first+most, len(e.menu.items))], 0
	label := func(item gather.Completion) string {
		return render.Clip("  "+textutil.Printable(item.Text)+"  ", width)
	}
	for _, item := range items {
		widest = max(widest, render.Width(label(item)))
	}
	for i, item := range items {
		text := label(item) + strings.Repeat(" ", widest-render.Width(label(item)))
		if first+i+1 == e.menu.selected {
			text = e.Paint(render.Reverse, "›"+strings.TrimPrefix(text, " "))
		}
		lines = append(lines, text+e.Paint(render.Dim, render.Clip(textutil.Printable(item.Detail), width-widest)))
	}
	if more := len(e.menu.items) - first - len(items); more > 0 {
		lines = append(lines, e.Paint(render.Dim, render.Clip(fmt.Sprintf("  %d more", more), width)))
	}
	return lines
}
