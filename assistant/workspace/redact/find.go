package redact

import "strings"

// find returns the secrets in text, in no order. They may overlap.
func find(text string) []span {
	found := privateKeyLines(text)
	for start := 0; start < len(text); {
		if !isWord(text[start]) {
			start++
			continue
		}
		end := skip(text, start, "")
		if escaped := start + escapeEnd(text[:start], text[start:end]); escaped < end {
			start = escaped
		}
		for _, rule := range [...]func(string, span) span{vendorKey, assignedSecret, addressSecret, labelledSecret, headerSecret} {
			if secret := rule(text, span{start, end}); secret.end > secret.start && !strings.Contains(text[secret.start:secret.end], Prefix) {
				found = append(found, secret)
				end = max(end, secret.end)
				break
			}
		}
		start = end
	}
	return found
}

// escapeEnd is how much of word belongs to an escape that began before it: \n, %3D, or a terminal's colour.
func escapeEnd(before, word string) int {
	const longestColour = 24
	switch near := before[max(0, len(before)-longestColour):]; {
	case strings.HasSuffix(near, `\`):
		return 1
	case strings.HasSuffix(near, "%") && len(word) > 1 && word[0] >= '2' && word[0] <= '7' && (isDigit(word[1]) || isUpper(word[1])):
		return 2
	case near != "" && (near[len(near)-1] == '[' || near[len(near)-1] == ';') && strings.HasSuffix(strings.TrimRight(near, "0123456789;"), "\x1b["):
		return len(word) - len(strings.TrimLeft(word, "0123456789")) + 1
	}
	return 0
}

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }
func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }
func isDigit(c byte) bool { return c >= '0' && c <= '9' }
func isAlnum(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) }
func isWord(c byte) bool  { return isAlnum(c) || c == '_' || c == '-' }

// maxKeyBytes bounds how far one rule looks, which keeps the whole scan linear.
const maxKeyBytes = 8 << 10

// skip returns the end of the run of word characters, and of any in extra, at start.
func skip(text string, start int, extra string) int {
	end := start
	for end < len(text) && (isWord(text[end]) || end-start < maxKeyBytes && strings.IndexByte(extra, text[end]) >= 0) {
		end++
	}
	return end
}

// keyAt returns the key-like run at start, without the full stop of a sentence.
func keyAt(text string, start int) span {
	return span{start, start + len(strings.TrimRight(text[start:skip(text, start, ".+/=~")], "."))}
}
