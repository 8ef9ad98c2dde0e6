package inline

import "strings"

// closers are what an editor types by itself after an opening bracket or quote.
const closers = ")]}\"'`"

// pairs is the brackets and the quote that are open at some point of the code.
type pairs struct {
	quotes   string // the characters that start a string
	brackets string // the closers that are due, innermost last
	quote    string
	strays   string // the closers that match nothing that was scanned
	lowest   int    // the fewest brackets and quotes that have been open
}

// after returns the pairs that are open once text has been read too.
func (p pairs) after(text string) pairs {
	for i := 0; i < len(text); i++ {
		switch c := text[i : i+1]; {
		case p.quote != "" && c == `\`:
			i++
		case p.quote != "" && strings.HasPrefix(text[i:], p.quote):
			i, p.quote = i+len(p.quote)-1, ""
		case p.quote != "":
		case strings.Contains(p.quotes, c):
			if p.quote = c; strings.HasPrefix(text[i:], c+c+c) {
				i, p.quote = i+2, c+c+c
			}
		case strings.Contains("([{", c):
			p.brackets += string(closers[strings.Index("([{", c)])
		case strings.HasSuffix(p.brackets, c):
			p.brackets = p.brackets[:len(p.brackets)-1]
		case strings.Contains(")]}", c):
			p.strays += c
		}
		p.lowest = min(p.lowest, p.depth())
	}
	return p
}

func (p pairs) depth() int { return len(p.brackets) + min(len(p.quote), 1) }

// closedBy returns how many bytes at the start of rest a suggestion has written itself, so that
// accepting it must replace them. line and rest are the cursor's line, before and after the cursor.
// ok is false if no count leaves the line's brackets and quotes in order.
func closedBy(text, line, rest string) (count int, ok bool) {
	leading := len(rest) - len(strings.TrimLeft(rest, closers+" ,;:"))
	// The second reading is for an apostrophe that starts no string, as in a comment or a Rust lifetime.
	for _, quotes := range []string{"\"'`", "\"`"} {
		start := pairs{quotes: quotes}.after(line)
		start.lowest = start.depth()
		wanted, typed := start.after(rest), start.after(text)
		for count := range leading + 1 {
			if count > 0 && count < len(start.quote) {
				continue // It would divide a triple quote.
			}
			if got := typed.after(rest[count:]); got.brackets == wanted.brackets && got.quote == wanted.quote && got.strays == wanted.strays {
				return withRepeated(text, rest, count), true
			}
		}
		// The suggestion may close all that the editor has, and go on to open a block.
		if leading == len(rest) && typed.lowest <= wanted.depth() && typed.quote == "" && typed.strays == wanted.strays {
			return len(rest), true
		}
	}
	return 0, false
}

// withRepeated adds to count what follows the closers, such as the colon of "):", if the suggestion has that too.
func withRepeated(text, rest string, count int) int {
	left := strings.TrimSpace(rest[count:])
	if count == 0 || left == "" || strings.ContainsAny(left[:1], closers) {
		return count
	}
	closer := rest[count-1 : count]
	for line := range strings.Lines(text) {
		if strings.Contains(line, closer+rest[count:]) || strings.Contains(line, closer) && strings.HasSuffix(strings.TrimSpace(line), left) {
			return len(rest)
		}
	}
	return count
}
