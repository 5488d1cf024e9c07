// Package units formats numbers for people, and reads those that people write.
// All other packages work in bytes and seconds.
package units

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// MiB is the unit of rates on charts.
const MiB = 1 << 20

// Number keeps three significant digits, and all the digits before the point.
func Number(v float64) string {
	if v == 0 {
		return "0"
	}
	if math.Abs(v) >= 99.95 {
		return humanize.Comma(int64(math.Round(v)))
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', 2, 64), 64)
	return strconv.FormatFloat(rounded, 'f', 2-int(math.Floor(math.Log10(math.Abs(rounded)))), 64)
}

// Seconds picks s, ms or µs.
func Seconds(s float64) string {
	switch size := math.Abs(s); {
	case size >= 0.9995 || s == 0:
		return Number(s) + " s"
	case size >= 0.9995e-3:
		return Number(s*1e3) + " ms"
	}
	return Number(s*1e6) + " µs"
}

// Bytes uses binary units.
func Bytes(n float64) string {
	if n < 1024 {
		return Count(n) + " B"
	}
	name, bytes := UnitOfBytes(n)
	return Number(n/bytes) + " " + name
}

// UnitOfBytes returns the unit in which Bytes words a size, and the bytes of that unit.
func UnitOfBytes(n float64) (name string, bytes float64) {
	names := []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}
	for bytes = 1; n >= 1024*bytes && len(names) > 1; bytes *= 1024 {
		names = names[1:]
	}
	return names[0], bytes
}

var baseUnits = map[string]string{
	Seconds(1): "s", Bytes(1): "bytes", Rate(1): "bytes/s", Factor(1): "ratio", Percent(1): "share of 1",
}

// BaseOf returns the unit of the values that one of this package's functions takes; "" for a count.
func BaseOf(word func(float64) string) string { return baseUnits[word(1)] }

// Rate takes bytes per second. It keeps to MiB/s, so that rates compare at a glance.
func Rate(bytesPerSecond float64) string { return Number(bytesPerSecond/MiB) + " MiB/s" }

// Count groups the digits of a whole number.
func Count(n float64) string { return humanize.Comma(int64(math.Round(n))) }

// Percent takes a share of 1.
func Percent(share float64) string {
	if share > 0 && share < 0.005 {
		return "under 1%"
	}
	return Count(share*100) + "%"
}

// Factor formats a ratio.
func Factor(ratio float64) string { return Number(ratio) + "×" }

// Plural counts things whose plural ends in s, or in es after ch and ss.
func Plural[T int | int64](n T, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ch"), strings.HasSuffix(noun, "ss"):
		noun += "es"
	default:
		noun += "s"
	}
	return Count(float64(n)) + " " + noun
}

// Shape words extents, as h5repack takes them.
func Shape(extents []float64) string {
	var words []string
	for _, extent := range extents {
		words = append(words, fmt.Sprintf("%.0f", extent))
	}
	return strings.Join(words, "x")
}
