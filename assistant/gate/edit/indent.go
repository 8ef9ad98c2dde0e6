package edit

import (
	"slices"
	"strings"
)

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func blank(line string) bool { return strings.TrimSpace(line) == "" }

func width(indent string) int { return len(indent) + 7*strings.Count(indent, "\t") }

// margin is the shortest indentation among lines, and whether any of them has text.
func margin(lines []string) (least string, found bool) {
	for _, line := range lines {
		if indent := indentOf(line); !blank(line) && (!found || width(indent) < width(least)) {
			least, found = indent, true
		}
	}
	return least, found
}

// step is the most common rise in indentation from one line to the next, or "".
func step(lines []string) (common string) {
	counts, previous := map[string]int{}, ""
	for _, line := range lines {
		if blank(line) {
			continue
		}
		// Only what opens a block counts, since other lines may be aligned with something.
		rise, deeper := strings.CutPrefix(indentOf(line), indentOf(previous))
		if opener := strings.TrimSpace(previous); deeper && rise != "" && opener != "" && strings.Contains("{:([", opener[len(opener)-1:]) {
			if counts[rise]++; counts[rise] > counts[common] {
				common = rise
			}
		}
		previous = line
	}
	return common
}

// Reindent gives code the indentation of the whole lines that it replaces, in the steps that file uses.
func Reindent(code, replaced, file string) string {
	lines, old := linesOf(code), linesOf(replaced)
	quoted, quotedBefore := inStrings(lines), inStrings(old)
	have, anyNew := margin(without(lines, quoted))
	want, anyOld := margin(without(old, quotedBefore))
	if !anyNew || !anyOld {
		return code
	}
	// A model often trims the first line alone.
	rest, _ := margin(without(lines[1:], quoted[1:]))
	if oldRest, _ := margin(without(old[1:], quotedBefore[1:])); indentOf(lines[0]) == "" && rest != "" && rest == oldRest && indentOf(old[0]) != "" {
		lines[0] = indentOf(old[0]) + lines[0]
		have, _ = margin(without(lines, quoted))
	}
	from, to := step(lines), step(old)
	if to == "" {
		to = step(linesOf(file))
	}
	if from == "" || to == "" || from == to {
		from = ""
	}
	for i, line := range lines {
		if blank(line) || !strings.HasPrefix(line, have) { // as where tabs stand for eight spaces
			continue
		}
		depth, text := 0, strings.TrimPrefix(line, have)
		for from != "" && strings.HasPrefix(text, from) {
			depth, text = depth+1, text[len(from):]
		}
		// A string's lines are data. They move only if they were, or are, laid out with the code.
		fitted := want + strings.Repeat(to, depth) + text
		if !quoted[i] || slices.Contains(old, fitted) || !slices.Contains(old, line) && len(indentOf(line)) > len(have) {
			lines[i] = fitted
		}
	}
	return strings.Join(lines, "")
}

// inStrings says of each line whether it starts inside a string of several lines.
func inStrings(lines []string) []bool {
	quoted := make([]bool, len(lines))
	for i := 0; i < len(lines); i++ {
		for _, quote := range []string{`"""`, "'''", "`"} {
			odd := func(line string) bool { return strings.Count(line, quote)%2 == 1 }
			if odd(lines[i]) && !remark(lines[i]) {
				for range slices.IndexFunc(lines[i+1:], odd) + 1 {
					i++
					quoted[i] = true
				}
				break
			}
		}
	}
	return quoted
}

func without(lines []string, dropped []bool) (kept []string) {
	for i, line := range lines {
		if !dropped[i] {
			kept = append(kept, line)
		}
	}
	return kept
}

// Replace puts code in the place of text[start:end], fitted to it. The result ends in a newline
// there exactly if the replaced text did.
func Replace(text string, start, end int, code string) string {
	lineStart := strings.LastIndexByte(text[:start], '\n') + 1
	lead, old := text[lineStart:start], text[start:end]
	code = strings.TrimRight(code, " \t\n") + "\n"
	code = code[strings.LastIndexByte(code[:len(code)-len(strings.TrimLeft(code, " \t\n"))], '\n')+1:]
	if old == "" {
		return text[:start] + code + text[end:]
	}
	// The selection's own empty lines, at either end, stay.
	trimmed := strings.TrimLeft(old, "\n")
	opening, closing := old[:len(old)-len(trimmed)], trimmed[len(strings.TrimRight(trimmed, " \t\n")):]
	if opening != "" {
		lead, lineStart = "", start
	}
	if blank(lead) {
		code, start = Reindent(code, lead+trimmed+"\n", text), lineStart
	} else {
		code = strings.TrimLeft(Reindent(code, indentOf(lead)+trimmed+"\n", text), " \t")
		code = indentOf(old) + code
	}
	return text[:start] + opening + strings.TrimSuffix(code, "\n") + closing + text[end:]
}
