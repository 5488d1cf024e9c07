// Package stats summarises and compares samples. Each answer carries its own caveats. Only Sequential assumes a
// distribution: that the logarithms of the times are about normal.
package stats

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

// Confidence is the level of every interval.
const Confidence = 0.95

// MinForInterval is the smallest sample whose median has an interval at that level.
const MinForInterval = 6

// A Summary is the median of a sample. Low and High mean something only if Bounded.
type Summary struct {
	N                 int
	Median, Low, High float64
	Bounded           bool
}

// Summarise returns the median with its order-statistic interval. An empty sample gives the zero Summary.
func Summarise(values []float64) Summary {
	if len(values) == 0 {
		return Summary{}
	}
	sample := benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
	s := benchmath.AssumeNothing.Summary(sample, Confidence)
	if math.IsInf(s.Lo, 0) || math.IsInf(s.Hi, 0) {
		return Summary{N: len(values), Median: s.Center}
	}
	return Summary{len(values), s.Center, s.Lo, s.Hi, true}
}

// Median returns the middle of a sample, or 0 if it is empty.
func Median(values []float64) float64 { return Summarise(values).Median }

// Spread is the width of the interval as a share of the median, or 0 without one.
func (s Summary) Spread() float64 {
	if !s.Bounded || s.Median == 0 {
		return 0
	}
	return (s.High - s.Low) / s.Median
}

// Overlaps reports whether two intervals meet. Without intervals, nothing tells the samples apart.
func (s Summary) Overlaps(other Summary) bool {
	return !s.Bounded || !other.Bounded || s.Low <= other.High && other.Low <= s.High
}
