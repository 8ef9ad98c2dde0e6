package redact

import "strings"

// span is a half-open range of bytes. A rule that finds nothing returns an empty one.
type span struct{ start, end int }

func (s span) in(text string) string { return text[s.start:s.end] }
func (s span) empty() bool           { return s.end <= s.start }

// secret is the place of a value that must be masked.
type secret struct {
	span
	local bool // the same text is harmless elsewhere, so it is not searched for
}

// find returns the secrets in text, in no order. They may overlap.
// Each rule looks a bounded distance from its word, which keeps the whole scan linear.
func find(text string) []secret {
	return append(multilineSecrets(text), secretsAtWords(text, span{0, len(text)})...)
}

// multilineSecrets applies the rules that read on for any number of lines.
func multilineSecrets(text string) []secret {
	return append(privateKeyLines(text), kubernetesSecrets(text)...)
}

// secretsAtWords applies the other rules to each word in a part of text.
func secretsAtWords(text string, part span) (found []secret) {
	for start := part.start; start < part.end; {
		if !isWord(text[start]) {
			start++
			continue
		}
		end := skip(text, start, "")
		if escaped := start + escapeEnd(text[:start], text[start:end]); escaped < end {
			start = escaped
		}
		if value := secretAt(text, span{start, end}); !value.empty() {
			found = append(found, secret{value, namesAccount(text, value)})
			end = max(end, value.end)
		}
		start = end
	}
	return found
}

// secretAt returns the secret that a word starts or announces.
func secretAt(text string, word span) span {
	for _, rule := range [...]func(string, span) span{vendorKey, assignedSecret, addressSecret, commandPassword, sqlPassword, labelledSecret, headerSecret, encodedSecret} {
		if value := rule(text, word); !value.empty() && !strings.Contains(value.in(text), Prefix) {
			return value
		}
	}
	return span{}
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
		return len(word) - len(strings.TrimLeft(word, digits)) + 1
	}
	return 0
}
