package stats

import "math"

// A shift between two groups of runs is reported if it is this large, and chance would give it this rarely.
const notableShift, notableChance = 1.1, 0.01

// Shifted reports whether two groups of times differ by more than noise.
func Shifted(earlier, later []float64) bool {
	if len(earlier) == 0 || len(later) == 0 {
		return false
	}
	ratio, faster := Lead(later, earlier)
	_, slower := Lead(earlier, later)
	return 2*min(faster, slower) <= notableChance && max(ratio, 1/ratio) >= notableShift
}

// Outliers returns the indexes of the times that differ from the median by more than a factor of 1.5,
// and lie far outside the usual scatter.
func Outliers(times []float64) (indexes []int) {
	const leastRatio, deviations = 1.5, 5
	median := Median(times)
	distances := make([]float64, len(times))
	for i, t := range times {
		distances[i] = math.Abs(math.Log(t / median))
	}
	limit := max(math.Log(leastRatio), deviations*Median(distances))
	for i, distance := range distances {
		if distance > limit {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
