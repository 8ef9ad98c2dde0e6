package textutil

import "fmt"

// Count writes a number with a noun whose plural ends in s, as in "1 file" and "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
