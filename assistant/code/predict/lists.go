package predict

import (
	"cmp"
	"slices"
)

// sortedBy returns items with the highest score first, and keeps the order of equals.
func sortedBy[T comparable](items []T, scores map[T]float64) []T {
	type scored struct {
		item  T
		score float64
	}
	all := make([]scored, len(items))
	for i, item := range items {
		all[i] = scored{item, scores[item]}
	}
	slices.SortStableFunc(all, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	sorted := make([]T, len(items))
	for i, each := range all {
		sorted[i] = each.item
	}
	return sorted
}

// keep returns a new list of the wanted items.
func keep[T any](items []T, wanted func(T) bool) (kept []T) {
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// first returns at most n items.
func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }
