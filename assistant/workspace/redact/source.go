package redact

import (
	"slices"
	"strings"
)

// Restored is a text with the values of its placeholders put back.
type Restored struct {
	Text    string
	Foreign []string // the placeholders whose values are in Text, but not in the source
	Unknown []string // the placeholders that stand for no known value, and are still in Text
}

// RestoreFrom is Restore for a text that a model has derived from sources. A placeholder that a
// source itself spells out is ordinary text, and stays.
func (m *Masker) RestoreFrom(text string, sources ...string) (result Restored) {
	hidden, literal := map[string]int{}, map[string]bool{}
	for _, source := range sources {
		masked := m.Mask(source)
		for _, placeholder := range findPlaceholders(masked) {
			hidden[placeholder.in(masked)]++
		}
		for _, placeholder := range findPlaceholders(source) {
			hidden[placeholder.in(source)]--
			literal[placeholder.in(source)] = true
		}
	}
	var out strings.Builder
	done := 0
	for _, found := range findPlaceholders(text) {
		placeholder := found.in(text)
		value, known := m.vault.value(placeholder)
		switch {
		case hidden[placeholder] <= 0 && literal[placeholder]:
			continue
		case !known:
			result.Unknown = append(result.Unknown, placeholder)
			continue
		case hidden[placeholder] <= 0:
			result.Foreign = append(result.Foreign, placeholder)
		}
		out.WriteString(text[done:found.start])
		out.WriteString(value)
		done = found.end
	}
	result.Text = out.String() + text[done:]
	result.Foreign = slices.Compact(slices.Sorted(slices.Values(result.Foreign)))
	result.Unknown = slices.Compact(slices.Sorted(slices.Values(result.Unknown)))
	return result
}
