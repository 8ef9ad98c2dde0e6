package edit

import (
	"errors"
	"strings"
	"unicode/utf8"

	"aiserve/assistant/workspace"
)

const byteOrderMark = "\uFEFF"

var errEncoding = errors.New("it is not UTF-8 where the edit would change it, so characters would be lost")

// Restyle returns the bytes of a file that was raw and now reads as plain. Lines that have not
// changed keep their bytes, and new ones end as their neighbours do.
func Restyle(raw, plain string) (string, error) {
	if strings.HasPrefix(raw, "\xff\xfe") || strings.HasPrefix(raw, "\xfe\xff") {
		return "", errEncoding
	}
	body, marked := strings.CutPrefix(raw, byteOrderMark)
	lines, old := rawLines(body), linesOf(workspace.Decode(raw))
	hunks := hunksOf(old, linesOf(plain))
	valid := utf8.ValidString(body)
	for i, h := range hunks {
		lossy := !utf8.ValidString(strings.Join(lines[h.start:h.end], ""))
		hunks[i].lines = make([]string, len(h.lines))
		for j, line := range h.lines {
			if strings.ContainsRune(line, utf8.RuneError) && lossy || !valid && len(line) != utf8.RuneCountInString(line) {
				return "", errEncoding
			}
			hunks[i].lines[j] = strings.Replace(line, "\n", endingNear(lines, max(h.start, min(h.start+j, h.end-1))), 1)
		}
	}
	lines = patched(lines, hunks)
	for i := 1; i < len(lines); i++ {
		if lines[i] == "\n" && strings.HasSuffix(lines[i-1], "\r") { // the two would read as one ending
			lines[i] = "\r"
		}
	}
	if body = strings.Join(lines, ""); marked {
		return byteOrderMark + body, nil
	}
	return body, nil
}

// rawLines splits where decoding sees the end of a line.
func rawLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		for {
			i := strings.IndexByte(line, '\r')
			if i < 0 || i == len(line)-1 || line[i+1] == '\n' {
				break
			}
			lines, line = append(lines, line[:i+1]), line[i+1:]
		}
		lines = append(lines, line)
	}
	return lines
}

func endingNear(lines []string, at int) string {
	for at = min(at, len(lines)-1); at >= 0; at-- {
		if strings.HasSuffix(lines[at], "\r\n") {
			return "\r\n"
		} else if strings.HasSuffix(lines[at], "\n") {
			break
		}
	}
	return "\n"
}
