package profile

import (
	"math"
	"math/bits"
)

// growth follows whether a call gets slower as its count grows. A stage is the calls 1, 2 to 3, 4 to 7 and so on. Each
// stage sums the logarithms of the times, so that a few slow calls matter little. A long stage is sampled.
type growth []struct{ logs, calls float64 }

func (g *growth) add(count, ns int64) {
	const mostOfEach = 256
	stage := bits.Len64(uint64(count)) - 1
	if count&(1<<stage/mostOfEach-1) != 0 && 1<<stage > mostOfEach {
		return
	}
	if stage == len(*g) {
		*g = append(*g, struct{ logs, calls float64 }{})
	}
	(*g)[stage].logs += math.Log(float64(max(1, ns)))
	(*g)[stage].calls++
}

// ratio divides the mean time of the last stage by that of the stage at a sixteenth of the count. It is 0 if a stage
// between them is clearly faster than the one before, or if the ratio is within what a machine's speed varies.
func (g growth) ratio(count int64) float64 {
	const stages, leastCalls, leastRatio = 4, 100, 3
	if count < leastCalls {
		return 0
	}
	mean := func(stage int) float64 { return g[stage].logs / g[stage].calls }
	last := len(g) - 1
	if g[last].calls < g[last-1].calls/8 {
		last--
	}
	for stage := last - stages; stage < last; stage++ {
		if mean(stage+1) < mean(stage)-0.1 {
			return 0
		}
	}
	if ratio := math.Exp(mean(last) - mean(last-stages)); ratio >= leastRatio {
		return ratio
	}
	return 0
}
