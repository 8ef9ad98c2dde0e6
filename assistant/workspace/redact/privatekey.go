package redact

import "strings"

// privateKeyLines finds the lines of each private key's body, also inside string literals.
func privateKeyLines(text string) (lines []secret) {
	const (
		headerBytes = 200 // for lines such as Proc-Type
		gapBytes    = 40  // for quotes, indentation and "+"
	)
	for at := 0; ; {
		i := strings.Index(text[at:], "PRIVATE KEY")
		if i < 0 {
			return lines
		}
		at += i + len("PRIVATE KEY")
		if !strings.Contains(text[max(0, at-60):at], "BEGIN") {
			continue
		}
		for limit, started := at+headerBytes, false; at < min(limit, len(text)) && !strings.HasPrefix(text[at:], "--END"); {
			if text[at] == '+' && text[at-1] == '\n' { // the mark of a diff
				at++
				continue
			}
			if text[at] == '\\' {
				at = min(at+2, len(text))
				continue
			}
			end := at
			for end < len(text) && (isAlnum(text[end]) || strings.IndexByte("+/=", text[end]) >= 0) {
				end++
			}
			closing := strings.HasPrefix(strings.TrimLeft(text[end:min(len(text), end+gapBytes)], "\\nr\r\n\t \"'`+,"), "-----END")
			if end-at >= 24 && !strings.Contains(text[at:end], Prefix[:len(Prefix)-1]) || started && end-at >= 4 && closing {
				lines, started, limit = append(lines, secret{span: span{at, end}}), true, end+gapBytes
			}
			at = max(end, at+1)
		}
	}
}
