// Package spelling suggests the name that the user probably meant.
package spelling

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the name within two edits of word, or "".
func Nearest(word string, names []string) (nearest string) {
	least := min(3, len(word)/2+1)
	for _, name := range names {
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), name); distance < least {
			nearest, least = name, distance
		}
	}
	return nearest
}

// Hint ends a complaint about word with the nearest of names, or else with all of them.
func Hint(word string, names []string) string {
	if nearest := Nearest(word, names); nearest != "" {
		return ": did you mean " + nearest + "?"
	}
	return ": choose from " + strings.Join(names, ", ")
}
