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
		for _, rule := range [...]func(string, span) span{vendorKey, assignedSecret, addressSecret, headerSecret} {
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

// parts splits a name at marks, digits and changes of case: "APIKey_2" is API and Key.
func parts(name string, yield func(part string)) {
	for start := 0; start < len(name); {
		end := start
		for end < len(name) && isUpper(name[end]) {
			end++
		}
		if end-start > 1 && end < len(name) && isLower(name[end]) {
			end--
		} else {
			for end < len(name) && isLower(name[end]) {
				end++
			}
		}
		if end > start {
			yield(name[start:end])
		}
		start = max(end, start+1)
	}
}

// wordShare is how much of a value's letters and digits could be words: about 1 for a name
// or a phrase, and about a quarter for random text.
func wordShare(value string) float64 {
	inWords, all := 0, 0
	parts(value, func(part string) {
		if pronounceable(part) {
			inWords += len(part)
		}
	})
	for _, c := range []byte(value) {
		if isAlnum(c) {
			all++
		}
	}
	return float64(inWords) / float64(max(all, 1))
}

func pronounceable(part string) bool {
	vowels, consonants := 0, 0
	for _, c := range []byte(part) {
		if consonants++; strings.IndexByte("aeiouy", c|0x20) >= 0 {
			vowels, consonants = vowels+1, 0
		} else if consonants > 4 {
			return false
		}
	}
	return len(part) >= 3 && len(part) <= 15 && vowels*5 >= len(part)-1 && vowels > 0
}

// varied tells a real value from a filler such as "xxxxxxxx".
func varied(value string) bool {
	var seen [256]bool
	distinct := 0
	for _, c := range []byte(value) {
		if !seen[c] && isAlnum(c) {
			seen[c], distinct = true, distinct+1
		}
	}
	return distinct >= 5 && !strings.Contains(strings.ToLower(value), "xxxxxx")
}

// random reports whether value looks generated rather than written.
func random(value string) bool {
	if len(value) < 16 || !varied(value) || strings.ContainsAny(value, " \t") {
		return false
	}
	longest, run := 0, 0
	for _, c := range []byte(value) {
		if run++; !isAlnum(c) {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest >= 12 && wordShare(value) < 0.7 || longest >= 8 && wordShare(value) < 0.35
}
