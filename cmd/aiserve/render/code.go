package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/support/textutil"
	"aiserve/extractors"
)

// A line is parsed together with those above it, as far back as these limits allow.
const (
	enoughContext = 1500 // if a top-level statement starts here
	mostContext   = 6000
)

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
	above    string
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
	} else if c.language == nil || len(line) > enoughContext {
		return line
	}
	if len(c.above) > mostContext || len(c.above) > enoughContext && strings.HasSuffix(c.above, "\n\n") && line != "" && line[0] > ' ' {
		c.above = ""
	}
	var painted strings.Builder
	code, at := c.above+line, len(c.above)
	for _, token := range c.language.Tokens(code) {
		if start := max(token.Start, at); token.End > at {
			painted.WriteString(code[at:start] + colours[token.Class].paint(code[start:token.End]))
			at = token.End
		}
	}
	c.above = code + "\n"
	return painted.String() + code[at:]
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
