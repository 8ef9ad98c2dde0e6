package model

import "slices"

// Efforts lists the efforts of reasoning, from the least up.
var Efforts = []string{NoEffort, "minimal", "low", "medium", "high", "xhigh", "max"}

// NoEffort turns reasoning off, where the model allows that.
const NoEffort = "none"

// NearestEffort picks the greatest of choices that is not over wanted, or else the least, but
// turns reasoning off only if that is wanted. Choices go from the least up.
func NearestEffort(wanted string, choices []string) (nearest string) {
	for _, choice := range choices {
		if nearest == "" || nearest == NoEffort && wanted != NoEffort || slices.Index(Efforts, choice) <= slices.Index(Efforts, wanted) {
			nearest = choice
		}
	}
	return nearest
}
