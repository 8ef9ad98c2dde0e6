package render

import (
	"strings"

	"aiserve/assistant/gate/edit"
)

// markdown draws an answer a line at a time, and prose a word at a time. Libraries parse whole
// documents, in which later text changes earlier. Here what is drawn is final, and is the same
// wherever the stream was cut into pieces.
type markdown struct {
	*Page
	pending string // of the current line, and not yet understood
	prose   *spans // while the current line is known to be prose
	code    *codeBlock
	blocks  int // of code so far, as /run and /write count them
	table   []string
}

func (m *markdown) write(text string) {
	for line := range strings.Lines(text) {
		line, complete := strings.CutSuffix(line, "\n")
		m.pending += line
		m.advance(complete)
	}
}

// end draws all that was held back.
func (m *markdown) end() {
	if m.pending != "" || m.prose != nil {
		m.advance(true)
	}
	if m.endTable(); m.code != nil {
		m.rule("")
	}
	m.code = nil
}

func (m *markdown) advance(complete bool) {
	if m.prose == nil {
		// A line's kind is known once it has more than marks. Only prose is drawn before its end.
		trimmed := strings.TrimLeft(m.pending, " \t")
		mayBeBlock := strings.Trim(trimmed, " \t#>-*+_`~.)0123456789") == "" || trimmed[0] == '|' ||
			strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~")
		if m.code != nil || mayBeBlock {
			if !complete {
				return
			} else if m.block(m.pending) {
				m.pending = ""
				return
			}
		}
		m.beginProse()
	}
	if m.pending = m.prose.read(m.pending, complete); complete {
		m.flow.end()
		m.prose = nil
	}
}

// block draws a whole line, unless it is prose.
func (m *markdown) block(line string) bool {
	bare := strings.Join(strings.Fields(line), "")
	if m.code != nil {
		if m.code.endsWith(line) {
			m.rule("")
			m.code = nil
		} else {
			m.row(m.code.paint(line))
		}
		return true
	} else if strings.HasPrefix(bare, "|") {
		m.table = append(m.table, line)
		return true
	}
	m.endTable()
	switch opened := edit.Blocks(line); {
	case len(opened) > 0:
		m.blocks++
		m.code = newCodeBlock(line, opened[0].Language)
		m.rule(label(opened[0].Language, m.blocks))
	case bare == "":
		m.gap = true
	case len(bare) >= 3 && strings.Contains("-*_", bare[:1]) && strings.Trim(bare, bare[:1]) == "":
		m.rule("")
	default:
		return false
	}
	return true
}

// beginProse draws the marks of a quotation, list item or heading.
func (m *markdown) beginProse() {
	m.endTable()
	m.beginRow()
	m.prose = &spans{emit: m.flow.add}
	var marker, hang string
	for {
		text := strings.TrimLeft(m.pending, " \t")
		indent := strings.ReplaceAll(m.pending[:len(m.pending)-len(text)], "\t", "    ")
		indent = indent[:min(len(indent), m.flow.width()/3)]
		marker, hang, m.pending = marker+indent, hang+indent, text
		mark, rest, spaced := strings.Cut(text, " ")
		switch number := strings.TrimLeft(mark, "0123456789"); {
		case text == ">" || spaced && mark == ">":
			marker, hang = marker+Dim.paint("│ "), hang+Dim.paint("│ ")
		case spaced && (mark == "-" || mark == "*" || mark == "+"):
			marker, hang = marker+"• ", hang+"  "
		case spaced && number != mark && (number == "." || number == ")"):
			marker, hang = marker+mark+" ", hang+strings.Repeat(" ", len(mark)+1)
		case spaced && len(mark) <= 6 && strings.Trim(mark, "#") == "":
			m.prose.style, m.pending = Bold.with(magenta), rest
			fallthrough
		default:
			m.flow.begin(marker, hang)
			return
		}
		m.pending = rest
	}
}

func (m *markdown) rule(label string) {
	const longest = 40
	m.row(Dim.paint(Clip("───"+label+strings.Repeat("─", longest), min(longest, m.flow.width()))))
}

func (m *markdown) endTable() {
	for _, row := range table(m.table, m.flow.width()) {
		m.row(row)
	}
	m.table = nil
}
