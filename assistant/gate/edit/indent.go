package edit

import (
	"slices"
	"strings"
)

// codeLine is a line, with the string that it starts inside, if any.
type codeLine struct {
	text   string
	inside token
}

func (l codeLine) quoted() bool { return l.inside.kind != noToken }

// codeLines splits text, which stands at offset in the text that tokens were read from.
func codeLines(text string, offset int, tokens []token) (lines []codeLine) {
	for line := range strings.Lines(text) {
		inside, _ := tokenAround(tokens, offset)
		if inside.kind == commentToken {
			inside = token{}
		}
		lines, offset = append(lines, codeLine{line, inside}), offset+len(line)
	}
	return lines
}

func joinLines(lines []codeLine) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(line.text)
	}
	return out.String()
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func blank(line string) bool { return strings.TrimSpace(line) == "" }

func width(indent string) int { return len(indent) + 7*strings.Count(indent, "\t") }

func endsInAny(line, characters string) bool {
	line = strings.TrimSpace(line)
	return line != "" && strings.Contains(characters, line[len(line)-1:])
}

// margin is the shortest indentation among the lines outside strings, and whether any of them has text.
func margin(lines []codeLine) (least string, found bool) {
	for _, line := range lines {
		if indent := indentOf(line.text); !line.quoted() && !blank(line.text) && (!found || width(indent) < width(least)) {
			least, found = indent, true
		}
	}
	return least, found
}

// step is the most common rise in indentation from one line to the next, or "".
func step(lines []codeLine) (common string) {
	counts, previous := map[string]int{}, ""
	for _, line := range lines {
		if blank(line.text) || line.quoted() && line.inside.kind != docstringToken {
			continue
		}
		// Only what opens a block counts, since other lines may be aligned with something.
		rise, deeper := strings.CutPrefix(indentOf(line.text), indentOf(previous))
		if deeper && rise != "" && !line.quoted() && endsInAny(previous, "{:([") {
			counts[rise]++
			if counts[rise] > counts[common] {
				common = rise
			}
		}
		previous = line.text
	}
	return common
}

// indentation is how lines are laid out: a margin, and a step for each level inside it.
type indentation struct{ margin, step string }

// convert moves a line from one indentation to another.
func convert(line string, from, to indentation) string {
	text, inside := strings.CutPrefix(line, from.margin)
	if blank(line) || !inside { // as where tabs stand for eight spaces
		return line
	}
	depth := 0
	for from.step != "" && to.step != "" && strings.HasPrefix(text, from.step) {
		depth, text = depth+1, text[len(from.step):]
	}
	return to.margin + strings.Repeat(to.step, depth) + text
}

// reindent converts the lines of code that are to replace old.
func reindent(lines, old []codeLine, from, to indentation) string {
	known := map[string]bool{}
	for _, line := range old {
		known[line.text] = line.quoted() && !blank(line.text)
	}
	fitted := slices.Clone(lines)
	for i := 0; i < len(lines); {
		if !lines[i].quoted() {
			fitted[i].text = convert(lines[i].text, from, to)
			i++
			continue
		}
		end := i
		for end < len(lines) && lines[end].inside == lines[i].inside {
			end++
		}
		// A string can move with the line that opens it, or with the margin.
		moves := [][2]indentation{{}, {{margin: from.margin}, {margin: to.margin}}, {from, to}}
		if i > 0 && lines[i].inside.kind != stringToken {
			moves = slices.Insert(moves, 0, [2]indentation{{margin: indentOf(lines[i-1].text)}, {margin: indentOf(fitted[i-1].text)}})
		}
		if i > 0 && lines[i].inside.kind == scalarToken {
			moves = moves[:1]
		}
		moveString(fitted[i:end], moves, known)
		i = end
	}
	return joinLines(fitted)
}

// moveString makes the move that gives back the most known lines, or else the first. A string's
// lines are data, so they move only where the model is seen to have moved them itself.
func moveString(lines []codeLine, moves [][2]indentation, known map[string]bool) {
	restored := func(move [2]indentation) (count int) {
		for _, line := range lines {
			if known[convert(line.text, move[0], move[1])] {
				count++
			}
		}
		return count
	}
	best := slices.MaxFunc(moves, func(a, b [2]indentation) int { return restored(a) - restored(b) })
	for i, line := range lines {
		lines[i].text = convert(line.text, best[0], best[1])
	}
}
