package model

import "slices"

// Efforts lists the reasoning efforts in ascending order.
var Efforts = []string{NoEffort, "minimal", "low", "medium", "high", "xhigh", "max"}

// NoEffort turns reasoning off, where the model allows that.
const NoEffort = "none"

// NearestEffort picks the highest choice that is not above wanted, or else the lowest choice. It
// picks NoEffort only if that is wanted. Choices must be in ascending order.
func NearestEffort(wanted string, choices []string) (nearest string) {
	for _, choice := range choices {
		if nearest == "" || nearest == NoEffort && wanted != NoEffort || slices.Index(Efforts, choice) <= slices.Index(Efforts, wanted) {
			nearest = choice
		}
	}
	return nearest
}
