package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// falsePositiveRate is how often one call of Sequential may find equal cases different. Over the calls after 2 to 10
// pairs, in up to four comparisons, the total rate then stays below 5%, which the tests simulate.
const falsePositiveRate = 0.002

// leastNoise is the least standard deviation assumed for the logarithms of the times, since two runs can agree by
// chance.
const leastNoise = 0.03

// A shared machine switches between speeds that differ by up to twoSpeeds. In fewer than pairsOverTwoSpeeds pairs, each
// case may meet only one of them, and then shows no spread.
const twoSpeeds, pairsOverTwoSpeeds = 1.8, 5

// Sequential may be called after each pair of interleaved runs. Its interval is Student's, on logarithms, and is wide
// enough for that repeated testing. isClear reports that more runs would not change the answer: there is a verdict, or
// a gain is unlikely.
func Sequential(reference, candidate []float64) (c Comparison, isClear bool) {
	c.Verdict = Inconclusive
	pairs := min(len(reference), len(candidate))
	if pairs == 0 {
		return c, false
	}
	reference, candidate = reference[:pairs], candidate[:pairs]
	c.BeforeS, c.AfterS = Median(reference), Median(candidate)
	if c.Speedup = c.BeforeS / c.AfterS; pairs < 2 {
		return c, false
	}
	before, beforeVariance := stat.MeanVariance(logarithms(reference), nil)
	after, afterVariance := stat.MeanVariance(logarithms(candidate), nil)
	standardError := max(leastNoise, math.Sqrt((beforeVariance+afterVariance)/2)) * math.Sqrt(2/float64(pairs))
	margin := distuv.StudentsT{Sigma: 1, Nu: float64(2*pairs - 2)}.Quantile(1-falsePositiveRate/2) * standardError
	if pairs < pairsOverTwoSpeeds {
		margin = max(margin, math.Log(twoSpeeds))
	}
	c.Low, c.High = min(c.Speedup, math.Exp(before-after-margin)), max(c.Speedup, math.Exp(before-after+margin))
	switch c.Bounded = true; {
	case c.Low > 1:
		c.Verdict = Faster
	case c.High < 1:
		c.Verdict = Slower
	case c.Low >= 1/Band && c.High <= Band:
		c.Verdict = Same
	}
	// Giving up can only lose a gain, never invent one.
	const leastPairs = 3
	gainIsUnlikely := pairs >= leastPairs && math.Exp(before-after) < Band
	if c.Verdict == Inconclusive && !gainIsUnlikely {
		c.PairsNeeded = 2 * max(pairs, MinPairs)
	}
	// The interval from two pairs can be very wide, and a third pair makes it much narrower.
	const widest = 6
	isTooWide := c.Verdict == Faster && pairs < leastPairs && c.High > widest*c.Low
	return c, c.Verdict != Inconclusive && !isTooWide || gainIsUnlikely
}

func logarithms(values []float64) (logs []float64) {
	for _, value := range values {
		logs = append(logs, math.Log(value))
	}
	return logs
}
