package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

// untilClear draws pairs as a confirmation does, and returns its verdict.
func untilClear(draw func() float64, gain float64) (Verdict, int) {
	var reference, candidate []float64
	for {
		reference, candidate = append(reference, draw()), append(candidate, draw()/gain)
		if c, isClear := Sequential(reference, candidate); isClear || len(reference) == 10 {
			return c.Verdict, len(reference)
		}
	}
}

func TestASearchOfEqualCasesRarelyFindsADifference(t *testing.T) {
	const searches, confirmations = 3000, 4
	random := rand.New(rand.NewPCG(1, 2))
	drift := 0.0
	for name, draw := range map[string]func() float64{
		"normal":     func() float64 { return math.Exp(0.2 * random.NormFloat64()) },
		"stalls":     func() float64 { return 1 + 0.03*random.NormFloat64() + float64(random.IntN(8)/7)*random.ExpFloat64() },
		"two speeds": func() float64 { return (1 + 0.6*float64(random.IntN(2))) * (1 + 0.1*random.Float64()) },
		"drift": func() float64 {
			drift = 0.9*drift + 0.1*random.NormFloat64()
			return math.Exp(drift)
		},
	} {
		random, drift = rand.New(rand.NewPCG(1, 2)), 0
		wrong := 0
		for range searches {
			for range confirmations {
				if verdict, _ := untilClear(draw, 1); verdict == Faster || verdict == Slower {
					wrong++
					break
				}
			}
		}
		if t.Logf("%s: %.1f%%", name, 100*float64(wrong)/searches); wrong > searches/20 {
			t.Errorf("with noise of the kind %q, %d of %d searches were wrong", name, wrong, searches)
		}
	}
}

func TestALargeGainIsClearAfterAFewPairs(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		verdict, pairs := untilClear(func() float64 { return math.Exp(0.15 * random.NormFloat64()) }, 10)
		if verdict != Faster || pairs > 4 {
			t.Fatalf("%s after %d pairs", verdict, pairs)
		}
	}
}
