package redact

import (
	"encoding/hex"
	"slices"
	"strings"
)

// Prefix starts every placeholder. A placeholder is a valid name, so masked code still parses.
const Prefix = "MASKED_"

// secretID is what a placeholder spells in hexadecimal after Prefix.
type secretID [5]byte

const idDigits = 2 * len(secretID{})

func (id secretID) appendPlaceholder(to []byte) []byte {
	return hex.AppendEncode(append(to, Prefix...), id[:])
}

// parsePlaceholder fails for a placeholder that has been cut short.
func parsePlaceholder(placeholder string) (id secretID, ok bool) {
	n, err := hex.Decode(id[:], []byte(placeholder[len(Prefix):]))
	return id, err == nil && n == len(id)
}

// findPlaceholders returns the placeholders in text, in order, with those that have been cut short.
func findPlaceholders(text string) (found []span) {
	const fewestDigits = 4
	for end := 0; ; {
		i := strings.Index(text[end:], Prefix)
		if i < 0 {
			return found
		}
		digits := end + i + len(Prefix)
		end = digits
		for end < min(len(text), digits+idDigits) && (isDigit(text[end]) || text[end] >= 'a' && text[end] <= 'f') {
			end++
		}
		if end-digits >= fewestDigits {
			found = append(found, span{digits - len(Prefix), end})
		}
	}
}

// Placeholders lists the whole placeholders in text, each once.
func Placeholders(text string) (placeholders []string) {
	for _, found := range findPlaceholders(text) {
		if placeholder := found.in(text); len(placeholder) == len(Prefix)+idDigits {
			placeholders = append(placeholders, placeholder)
		}
	}
	slices.Sort(placeholders)
	return slices.Compact(placeholders)
}
