package profile

import (
	"math"
	"math/bits"
)

// growth follows whether a call gets slower as its count grows. It has the sum of the logarithms of the times for the
// calls 1, 2 to 3, 4 to 7 and so on, so that a few slow ones do not count. Of a long loop it takes a part.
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

// ratio sets the last stage against one with a sixteenth of the count. It is 0 unless each stage between them is
// slower than the one before, and the whole by more than a machine's speed varies.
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
