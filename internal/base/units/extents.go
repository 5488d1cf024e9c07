package units

import (
	"fmt"
	"strings"
)

// Extents words a shape, such as 100×200.
func Extents[T int64 | float64](shape []T) string {
	var words []string
	for _, extent := range shape {
		words = append(words, fmt.Sprint(int64(extent)))
	}
	return strings.Join(words, "×")
}
