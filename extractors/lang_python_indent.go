package extractors

import "strings"

// misindented lists the lines that break Python's rules of indentation. The grammar accepts them.
func misindented(text string) (wrong []int) {
	var s pythonScanner
	levels, number, opener := []int{0}, -1, -1
	for line := range strings.Lines(text) {
		number++
		code := strings.TrimLeft(line, " \t")
		if !s.continued() {
			if rest := strings.TrimSpace(code); rest == "" || rest[0] == '#' {
				continue
			}
			indent := len(line) - len(code)
			deeper := indent > levels[len(levels)-1]
			for indent < levels[len(levels)-1] {
				levels = levels[:len(levels)-1]
			}
			fresh := indent > levels[len(levels)-1]
			if fresh {
				levels = append(levels, indent)
			}
			if deeper != (opener >= 0) || fresh != deeper {
				wrong = append(wrong, number)
			}
			opener = -1
		}
		s.scan(code)
		if !s.continued() && s.last == ':' {
			opener = number
		}
	}
	if opener >= 0 {
		wrong = append(wrong, opener)
	}
	return wrong
}

// pythonScanner knows just enough to tell where a statement ends.
type pythonScanner struct {
	quote    string // the quote that opened the current string, or ""
	brackets int
	last     byte // the last character outside comments and white space
}

func (s *pythonScanner) continued() bool { return s.quote != "" || s.brackets > 0 || s.last == '\\' }

func (s *pythonScanner) scan(line string) {
	for i := 0; i < len(line); i++ {
		c := line[i]
		switch {
		case s.quote != "" && c == '\\':
			i++
		case s.quote != "" && strings.HasPrefix(line[i:], s.quote):
			i, s.quote = i+len(s.quote)-1, ""
		case len(s.quote) == 1 && c == '\n':
			s.quote = ""
		case s.quote != "" || c <= ' ':
			continue
		case c == '#':
			return
		case c == '"' || c == '\'':
			if s.quote = line[i : i+1]; strings.HasPrefix(line[i:], strings.Repeat(s.quote, 3)) {
				s.quote, i = line[i:i+3], i+2
			}
		case c == '(' || c == '[' || c == '{':
			s.brackets++
		case c == ')' || c == ']' || c == '}':
			s.brackets = max(0, s.brackets-1)
		}
		s.last = c
	}
}
