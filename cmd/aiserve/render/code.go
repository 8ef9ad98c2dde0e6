package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/support/textutil"
	"aiserve/extractors"
)

// longestColoured is the length past which a line is left plain, as generated code is.
const longestColoured = 1500

var colours = map[extractors.Class]Style{
	extractors.Keyword: magenta, extractors.Comment: Dim, extractors.Quoted: green,
	extractors.Constant: Yellow, extractors.TypeName: Cyan, extractors.FunctionName: blue,
}

// codeBlock colours a fenced block. Its lines are neither wrapped nor indented, so that they can be copied.
type codeBlock struct {
	fences   string // the lines that may be fences, which alone decide where it ends
	indent   string
	diff     bool
	language *extractors.Language
	context  lineContext
}

func newCodeBlock(fence, name string) *codeBlock {
	if strings.HasPrefix(name, "json") {
		name = "javascript"
	}
	return &codeBlock{
		fences: fence + "\n", indent: fence[:len(fence)-len(strings.TrimLeft(fence, " \t"))],
		diff: name == "diff" || name == "patch", language: extractors.Detect("."+name, name, ""),
	}
}

func label(language string, number int) string {
	if number > 1 {
		language = fmt.Sprintf("%s · %d", cmp.Or(language, "code"), number)
	}
	return strings.TrimPrefix(" "+language+" ", "  ")
}

func (c *codeBlock) endsWith(line string) bool {
	if len(edit.Blocks(line)) == 0 {
		return false
	}
	c.fences += line + "\n"
	return edit.Blocks(c.fences)[0].Unclosed == ""
}

func (c *codeBlock) paint(line string) string {
	line = strings.TrimPrefix(line, c.indent)
	if c.diff {
		return diffStyle(line).paint(line)
	} else if c.language == nil || len(line) > longestColoured || strings.TrimSpace(line) == "" {
		return line
	}
	var painted strings.Builder
	above := c.context.text()
	code, at, continues := above+line, len(above), false
	for _, token := range c.language.Tokens(code) {
		if start := max(token.Start, at); token.End > at {
			painted.WriteString(code[at:start] + colours[token.Class].paint(code[start:token.End]))
			at, continues = token.End, continues || token.Start < len(above)
		}
	}
	c.context.add(line, continues)
	return painted.String() + code[at:]
}

// lineContext holds the few earlier lines that decide how the next line parses: those that open
// the blocks around it, its nearest neighbours, and the start of an open comment or string.
// Parsing all earlier lines again for each new line would take milliseconds a line.
type lineContext []contextLine

type contextLine struct {
	indent int
	first  string
	last   string // stands for the rest of the comment, string or block that first opens
}

func (c lineContext) text() string {
	var text strings.Builder
	for _, line := range c {
		text.WriteString(line.first)
		text.WriteString(line.last)
	}
	return text.String()
}

// add takes in a line. A line continues if it starts inside a token that began above it.
func (c *lineContext) add(line string, continues bool) {
	const maxSiblings, maxLines = 3, 16
	lines := *c
	if continues {
		lines[len(lines)-1].last = line + "\n"
		return
	}
	indent := len(line) - len(strings.TrimLeft(line, " \t"))
	if body := slices.IndexFunc(lines, func(above contextLine) bool { return above.indent > indent }); body == 0 {
		lines = nil
	} else if body > 0 {
		// A finished block shrinks to one line, since in Python a header needs a body.
		if header := &lines[body-1]; strings.HasSuffix(header.first, ":\n") {
			header.last = strings.Repeat(" ", lines[body].indent) + "0\n"
		}
		lines = lines[:body]
	}
	lines = append(lines, contextLine{indent: indent, first: line + "\n"})
	if oldest := len(lines) - 1 - maxSiblings; oldest >= 0 && lines[oldest].indent == indent {
		lines = slices.Delete(lines, oldest, oldest+1)
	}
	*c = lines[max(0, len(lines)-maxLines):]
}

func diffStyle(line string) Style {
	for _, kind := range []piece{{"+++ ", Bold}, {"--- ", Bold}, {"@@", Cyan}, {"+", green}, {"-", Red}} {
		if strings.HasPrefix(line, kind.text) {
			return kind.style
		}
	}
	return Plain
}

// Escaped spells out what textutil.Printable would drop. It is for text that the user is asked
// to approve, of which no part may be out of sight.
func Escaped(text string) string {
	var out strings.Builder
	for _, r := range text {
		if textutil.Printable(string(r)) == "" {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
