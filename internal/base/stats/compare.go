package stats

import (
	"math"
	"slices"

	morestats "github.com/aclements/go-moremath/stats"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Verdict is what a comparison says of a candidate. The words are those of the JSON.
type Verdict string

// The verdicts that times can give.
const (
	Faster       Verdict = "faster"
	Slower       Verdict = "slower"
	Same         Verdict = "same"
	Inconclusive Verdict = "inconclusive"
)

// Band is the largest ratio, either way, that counts as no difference.
const Band = 1.05

// MinPairs is the fewest pairs of runs in a comparison. With fewer, two outliers hide a gain of any size.
const MinPairs = 10

// A Comparison is a speed-up: the reference's median time over the candidate's.
type Comparison struct {
	BeforeS, AfterS float64
	// Low and High mean something only if Bounded.
	Speedup, Low, High float64
	Bounded            bool
	Verdict            Verdict
	// PairsNeeded estimates the size that would decide an inconclusive comparison.
	PairsNeeded int
}

// Compare takes the times of interleaved runs. The speed-up is the ratio of the medians, so that a reader can check it.
// Its interval inverts the Mann-Whitney test on logarithms. The intervals of a family of comparisons hold together at
// Confidence.
func Compare(reference, candidate []float64, family int) Comparison {
	ratios := logRatios(reference, candidate)
	if len(ratios) == 0 {
		return Comparison{Verdict: Inconclusive, PairsNeeded: MinPairs}
	}
	c := Comparison{BeforeS: Median(reference), AfterS: Median(candidate), Verdict: Inconclusive}
	c.Speedup = c.BeforeS / c.AfterS
	centre := math.Log(c.Speedup)
	pairs := min(len(reference), len(candidate))
	trim := criticalU(len(reference), len(candidate), (1-Confidence)/float64(2*max(1, family)))
	if trim < 0 {
		c.PairsNeeded = max(MinPairs, 2*pairs)
		return c
	}
	// With over ten pairs, the ratio of the medians can lie outside. The interval then grows to hold it.
	c.Low, c.High = min(math.Exp(ratios[trim]), c.Speedup), max(math.Exp(ratios[len(ratios)-1-trim]), c.Speedup)
	low, high := math.Log(c.Low), math.Log(c.High)
	c.Bounded = true
	switch {
	case c.Low >= 1/Band && c.High <= Band:
		c.Verdict = Same
	case c.Low > 1:
		c.Verdict = Faster
	case c.High < 1:
		c.Verdict = Slower
	default:
		// The interval narrows with the square root of the sample size, until it excludes 1 or fits in the band.
		// Its longer side counts, and a fresh sample that is hardly larger would end as this one did.
		excess := max(high-centre, centre-low) / max(math.Abs(centre), math.Log(Band)-math.Abs(centre))
		c.PairsNeeded = max(pairs*3/2, int(math.Ceil(float64(pairs)*excess*excess)))
	}
	return c
}

// logRatios returns the sorted logarithms of every reference time over every candidate time.
func logRatios(reference, candidate []float64) []float64 {
	ratios := make([]float64, 0, len(reference)*len(candidate))
	for _, r := range reference {
		for _, c := range candidate {
			ratios = append(ratios, math.Log(r/c))
		}
	}
	slices.Sort(ratios)
	return ratios
}

// exactUpTo is the largest sample for which the exact distribution is quick to compute.
const exactUpTo = 20

// criticalU returns the largest value of the Mann-Whitney statistic whose lower tail probability is at most chance.
// It returns -1 if there is none.
func criticalU(n, m int, chance float64) int {
	if max(n, m) > exactUpTo {
		return max(-1, int(math.Floor(normalU(n, m).Quantile(chance)-0.5)))
	}
	exact := morestats.UDist{N1: n, N2: m}
	low, high := -1, n*m/2
	for low < high {
		if middle := (low + high + 1) / 2; exact.CDF(float64(middle)) <= chance {
			low = middle
		} else {
			high = middle - 1
		}
	}
	return low
}

func normalU(n, m int) distuv.Normal {
	return distuv.Normal{Mu: float64(n*m) / 2, Sigma: math.Sqrt(float64(n*m*(n+m+1)) / 12)}
}

// Lead returns the Hodges-Lehmann estimate of the speed-up, which needs fewer runs, and how often chance alone would
// put the candidate at least this far ahead. It is for decisions that are checked again after every run, so it must
// not be used for a verdict.
func Lead(reference, candidate []float64) (speedup, chance float64) {
	ratios := logRatios(reference, candidate)
	behind, _ := slices.BinarySearch(ratios, math.SmallestNonzeroFloat64)
	speedup = math.Exp((ratios[(len(ratios)-1)/2] + ratios[len(ratios)/2]) / 2)
	if max(len(reference), len(candidate)) > exactUpTo {
		return speedup, normalU(len(reference), len(candidate)).CDF(float64(behind) + 0.5)
	}
	return speedup, morestats.UDist{N1: len(reference), N2: len(candidate)}.CDF(float64(behind))
}
