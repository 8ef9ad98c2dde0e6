package notebook

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A script starts with a heading. Each cell then follows a marker, in the percent format that
// Jupytext and many editors use. Text cells are comments, so that the script parses as code.
const (
	headingStart = "# Notebook in "
	headingEnd   = `, without its outputs. A line "# %% [code]" or "# %% [markdown]" adds a cell.`
)

// markerPattern also matches an escaped marker, which has more than one "#".
var markerPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(#+) %% \[(code|markdown|raw)\](?: cell (\d{1,9}))?\s*$`)
})

func marker(kind string, number int) string { return fmt.Sprintf("# %%%% [%s] cell %d", kind, number) }

// Script is the notebook as a model reads and edits it.
func (n *Notebook) Script() string {
	script, _ := n.render()
	return script
}

// render returns the script, and the offset in it of each cell's first line.
func (n *Notebook) render() (script string, starts []int) {
	var out strings.Builder
	out.WriteString(headingStart + strings.Join(strings.Fields(n.language), " ") + headingEnd + "\n")
	for i, c := range n.cells {
		out.WriteString("\n" + marker(c.kind, i+1) + "\n")
		starts = append(starts, out.Len())
		for _, line := range c.lines() {
			out.WriteString(c.prefix(line) + line + "\n")
		}
	}
	return out.String(), starts
}

// lines is the source without the empty lines at its end, which a script cannot tell from those between cells.
func (c cell) lines() []string {
	text := strings.TrimRight(c.source, "\n")
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

// prefix comments a line of text out, and escapes a line that would pass for a marker.
func (c cell) prefix(line string) (prefix string) {
	if c.kind != code && line == "" {
		return "#"
	}
	if c.kind != code {
		prefix = "# "
	}
	if markerPattern().MatchString(prefix + line) {
		return "#" + prefix
	}
	return prefix
}

// section is a cell as a script gives it.
type section struct {
	kind   string
	number int // 0 for a new cell
	lines  []string
}

func (s section) source() string { return strings.TrimRight(strings.Join(s.lines, "\n"), "\n") }

// sectionsOf reads a script. Code above the first marker is a new cell.
func sectionsOf(script string) []section {
	sections := []section{{kind: code}}
	for line := range strings.SplitSeq(script, "\n") {
		last := &sections[len(sections)-1]
		match := markerPattern().FindStringSubmatch(line)
		switch {
		case match != nil && match[1] == "#":
			number, _ := strconv.Atoi(match[3]) // a marker with no number gives 0
			sections = append(sections, section{kind: match[2], number: number})
			continue
		case match != nil:
			line = line[1:]
		case len(sections) == 1 && (isHeading(line) || len(last.lines) == 0 && strings.TrimSpace(line) == ""):
			continue
		}
		if last.kind != code && (line == "#" || strings.HasPrefix(line, "# ")) {
			line = line[min(len(line), 2):]
		}
		last.lines = append(last.lines, line)
	}
	if sections[0].source() == "" {
		return sections[1:]
	}
	return sections
}

func isHeading(line string) bool {
	return strings.HasPrefix(line, headingStart) && strings.HasSuffix(line, headingEnd)
}

// IsScript reports whether a file's readable text is a notebook's script.
func IsScript(name, text string) bool {
	return HasExtension(name) && strings.HasPrefix(text, headingStart)
}

// Language is the language of a script's code, as its kernel names it. It is "" for any other text.
func Language(name, text string) string {
	if !IsScript(name, text) {
		return ""
	}
	language, _, _ := strings.Cut(text[len(headingStart):], ",")
	return language
}

var magicPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[ \t]*[%!]%?[A-Za-z].*$`) })

// WithoutMagics empties the lines that only a kernel understands, such as "%time" and "!pip".
func WithoutMagics(script string) string { return magicPattern().ReplaceAllString(script, "") }
