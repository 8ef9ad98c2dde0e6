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
		if start > 0 && text[start-1] == '\\' && end-start > 1 {
			start++ // past the letter of an escape such as \n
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
