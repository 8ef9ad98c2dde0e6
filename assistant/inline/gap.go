package inline

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
)

const (
	beforeBytes = 6 << 10
	afterBytes  = 2 << 10
	// The start moves in steps, so that typing leaves the server's prompt cache valid.
	stepBytes = 1 << 10
	// A server may ignore the limit on tokens.
	maxSuggestionBytes = 4 << 10
)

// Around returns whole lines on each side of the cursor, masked, in about room tokens. It fails
// where the cursor is in a secret, whose halves would not be known as one, or in a line too long to send.
func Around(before, after string, room int, masker *redact.Masker) (gap model.Gap, ok bool) {
	const bytesPerToken, leastRoom = 2, 128
	room = max(room, leastRoom) // what a small window has set aside for signatures is seldom all used
	masker.Learn(before + after)
	if start := (len(before) - min(beforeBytes, room*bytesPerToken*3/4)) / stepBytes * stepBytes; start > 0 {
		if _, before, ok = strings.Cut(before[start:], "\n"); !ok {
			return gap, false
		}
	}
	if end := min(afterBytes, room*bytesPerToken/4); end < len(after) {
		if after = after[:strings.LastIndexByte(after[:end], '\n')+1]; after == "" {
			return gap, false
		}
	}
	line := before[strings.LastIndexByte(before, '\n')+1:]
	for _, quote := range []string{`"`, `'`} { // a secret that is still being typed
		if strings.Count(line, quote)%2 == 1 && masker.Mask(line+quote) != masker.Mask(line)+quote {
			return gap, false
		}
	}
	whole := masker.Mask(before + after)
	gap = model.Gap{Before: masker.Mask(before), After: masker.Mask(after)}
	return gap, gap.Before+gap.After == whole
}

// FromChat takes the insertion out of a chat model's reply, which often starts by repeating what is there.
func FromChat(reply string, gap model.Gap) string {
	blocks := edit.Blocks(reply)
	if len(blocks) == 0 {
		return ""
	}
	code := strings.ReplaceAll(blocks[0].Code, Cursor, "")
	if blocks[0].Unclosed == "" {
		code = strings.TrimSuffix(code, "\n")
	}
	start := 0
	for line := range strings.Lines(gap.Before) {
		if repeated := strings.TrimLeft(gap.Before[start:], " \t"); strings.TrimSpace(repeated) != "" {
			if rest, ok := strings.CutPrefix(strings.TrimLeft(code, " \t"), repeated); ok {
				return rest
			}
		}
		start += len(line)
	}
	if line := gap.Before[strings.LastIndexByte(gap.Before, '\n')+1:]; strings.TrimSpace(line) == "" {
		return strings.TrimPrefix(code, line)
	}
	return code
}

// Cursor marks the gap for a chat model.
const Cursor = "<CURSOR>"

// Offer is what the editor is given to insert at the cursor.
type Offer struct {
	Text     string
	Replaces int // the bytes after the cursor that the text takes the place of, all on the cursor's line
}

// Fit returns what should be offered of a suggestion, given the text around the cursor. A reply
// that was cut loses its unfinished line.
func Fit(text, before, after string, cut bool) Offer {
	if text = workspace.Decode(text); len(text) > maxSuggestionBytes {
		text, cut = text[:maxSuggestionBytes], true
	}
	if at := strings.Index(text, redact.Prefix); at >= 0 {
		text, cut = text[:at], true
	}
	if cut {
		text = text[:max(strings.LastIndexByte(text, '\n'), 0)]
	}
	rest, below, _ := strings.Cut(after, "\n")
	next, _, _ := strings.Cut(strings.TrimSpace(below), "\n")
	if rest = strings.TrimRight(rest, " \t"); rest == "" {
		return Offer{Text: strings.TrimRight(upToLine(text, strings.TrimSpace(next)), " \t\n")}
	}
	if strings.Trim(rest, closers+">;:, ") != "" {
		text, _, _ = strings.Cut(text, "\n") // in the middle of a line, more lines would tear it
	}
	if strings.ContainsAny(strings.TrimSpace(rest)[:1], closers) {
		own := strings.TrimRight(upToLine(text, strings.TrimSpace(next)), "\t\n")
		if count, ok := closedBy(own, before[strings.LastIndexByte(before, '\n')+1:], rest); ok && own != rest[:count] {
			return Offer{own, count}
		} else if ok {
			return Offer{}
		}
	}
	return Offer{Text: strings.TrimRight(withoutRest(text, strings.TrimSpace(rest)), "\t\n")}
}

// withoutRest ends text where it starts to repeat the rest of the cursor's line. A bracket that
// the text has opened itself is no repetition.
func withoutRest(text, rest string) string {
	for i := range text {
		line, _, _ := strings.Cut(text[i:], "\n")
		line = strings.TrimRight(line, " \t")
		inWord := i > 0 && isWord(text[i-1]) && isWord(text[i])
		if line != "" && !inWord && (strings.HasPrefix(rest, line) || strings.HasPrefix(line, rest) && len(rest) > 1 || depth(text[:i+1]) < 0 && text[i] == rest[0]) && depth(text[:i]) <= 0 {
			return text[:i]
		}
	}
	return text
}

// upToLine ends text before it reaches the line that follows the cursor's.
func upToLine(text, next string) string {
	start := 0
	for line := range strings.Lines(text) {
		if next != "" && strings.TrimSpace(line) == next && depth(text[:start]) <= 0 {
			return text[:start]
		}
		start += len(line)
	}
	return text
}

func depth(text string) (open int) {
	for _, pair := range []string{"()", "[]", "{}"} {
		open += strings.Count(text, pair[:1]) - strings.Count(text, pair[1:])
	}
	return open
}

func isWord(c byte) bool {
	return c == '_' || c >= utf8.RuneSelf || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
}
