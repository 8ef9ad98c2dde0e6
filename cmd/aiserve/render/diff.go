package render

import (
	"fmt"
	"strings"

	"aiserve/assistant/support/textutil"
)

const (
	longestUnfolded = 40 // lines of a diff
	maxSummaryRows  = 20
	absent          = "/dev/null"
)

// Diff draws a unified diff.
func (p *Page) Diff(diff string) {
	p.folded = ""
	p.Gap()
	for line := range strings.Lines(Escaped(diff)) {
		p.row(p.Paint(diffStyle(line), strings.TrimSuffix(line, "\n")))
	}
	p.Gap()
}

// FoldedDiff draws a short diff whole, and a long one as a row for each file. command shows it all.
func (p *Page) FoldedDiff(diff, command string) {
	lines := strings.Split(strings.TrimSuffix(Escaped(diff), "\n"), "\n")
	if len(lines) <= longestUnfolded {
		p.Diff(diff)
		return
	}
	rows := summarize(lines)
	if len(rows) > maxSummaryRows+1 {
		rows = append(rows[:maxSummaryRows], "and "+textutil.Count(len(rows)-maxSummaryRows, "more file"))
	}
	p.Note(Plain, "  ", strings.Join(rows, "\n"))
	p.Note(Dim, "  ", fmt.Sprintf("(%s shows the %d lines of this diff.)", command, len(lines)))
	p.folded = diff
}

// Unfold draws the latest diff if only its summary has been drawn, and reports whether that was so.
func (p *Page) Unfold() bool {
	if p.folded == "" {
		return false
	}
	p.Diff(p.folded)
	return true
}

// summarize returns a row for each file of a diff. A sentence in the place of a file's diff stays as it is.
func summarize(lines []string) (rows []string) {
	for len(lines) > 0 {
		if !startsFile(lines) {
			rows, lines = append(rows, lines[0]), lines[1:]
			continue
		}
		name, added, removed := fileName(lines[0][len("--- "):], lines[1][len("+++ "):]), 0, 0
		for lines = lines[2:]; len(lines) > 0 && inHunk(lines[0]) && !startsFile(lines); lines = lines[1:] {
			if strings.HasPrefix(lines[0], "+") {
				added++
			} else if strings.HasPrefix(lines[0], "-") {
				removed++
			}
		}
		rows = append(rows, fmt.Sprintf("%s +%d -%d", name, added, removed))
	}
	return rows
}

// startsFile looks at both lines of a header, since a removed line may start with two dashes of its own.
func startsFile(lines []string) bool {
	names := func(line, mark, side string) bool {
		name, marked := strings.CutPrefix(line, mark)
		return marked && (name == absent || strings.HasPrefix(strings.TrimPrefix(name, `"`), side))
	}
	return len(lines) >= 2 && names(lines[0], "--- ", "a/") && names(lines[1], "+++ ", "b/")
}

// inHunk is true for remarks in brackets too.
func inHunk(line string) bool { return line == "" || strings.ContainsAny(line[:1], `+- @\([`) }

func fileName(from, to string) string {
	switch {
	case from == absent:
		return strings.TrimPrefix(to, "b/") + " (created)"
	case to == absent:
		return strings.TrimPrefix(from, "a/") + " (deleted)"
	}
	return strings.TrimPrefix(to, "b/")
}
