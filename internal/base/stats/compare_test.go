package stats_test

import (
	"math"
	"testing"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/testing/testbed"
)

func simulate(m *testbed.Machine, speedup float64, pairs, family int) stats.Comparison {
	reference, candidate := make([]float64, pairs), make([]float64, pairs)
	for i := range pairs {
		reference[i], candidate[i] = m.Pair(speedup, 1)
	}
	return stats.Compare(reference, candidate, family)
}

// share is how often something holds on 4,000 machines with 15% noise.
func share(holds func(*testbed.Machine) bool) float64 {
	const machines = 4000
	count := 0
	for seed := range machines {
		if holds(testbed.NewMachine(seed, 0.15)) {
			count++
		}
	}
	return float64(count) / machines
}

func differs(c stats.Comparison) bool {
	return c.Verdict == stats.Faster || c.Verdict == stats.Slower
}

func TestVerdictsSurviveNoise(t *testing.T) {
	for _, c := range []struct {
		name        string
		least, most float64
		holds       func(*testbed.Machine) bool
	}{
		{"identical settings differ", 0.01, 0.05, func(m *testbed.Machine) bool {
			return differs(simulate(m, 1, stats.MinPairs, 1))
		}},
		{"identical settings differ, 30 pairs", 0.01, 0.05, func(m *testbed.Machine) bool {
			return differs(simulate(m, 1, 30, 1))
		}},
		{"any of 5 identical settings differs", 0.01, 0.05, func(m *testbed.Machine) (any1 bool) {
			for range 5 {
				any1 = differs(simulate(m, 1, stats.MinPairs, 5)) || any1
			}
			return any1
		}},
		{"the interval covers 1.3", 0.93, 0.995, func(m *testbed.Machine) bool {
			c := simulate(m, 1.3, stats.MinPairs, 1)
			return c.Low <= 1.3 && 1.3 <= c.High
		}},
		{"1.5 is found", 0.9, 1, func(m *testbed.Machine) bool {
			return simulate(m, 1.5, stats.MinPairs, 1).Verdict == stats.Faster
		}},
	} {
		got := share(c.holds)
		t.Logf("%s: %.1f%%", c.name, 100*got)
		if got < c.least || got > c.most {
			t.Errorf("%s: %.3f, want %.3f to %.3f", c.name, got, c.least, c.most)
		}
	}
}

func TestSameNeedsANarrowInterval(t *testing.T) {
	steady := func(centre, step float64) (times []float64) {
		for i := range stats.MinPairs {
			times = append(times, centre+step*float64(i))
		}
		return times
	}
	for want, candidate := range map[stats.Verdict][]float64{
		stats.Same:         steady(0.98, 0.001),
		stats.Faster:       steady(0.9, 0.001),
		stats.Slower:       steady(1.1, 0.001),
		stats.Inconclusive: steady(0.8, 0.05),
	} {
		c := stats.Compare(steady(1, 0.001), candidate, 1)
		if c.Verdict != want || (c.PairsNeeded > stats.MinPairs) != (want == stats.Inconclusive) {
			t.Errorf("got %+v, want %s", c, want)
		}
	}
	if c := stats.Compare([]float64{9, 8, 7}, []float64{1, 2, 3}, 1); c.Bounded || c.Verdict != stats.Inconclusive {
		t.Errorf("three pairs gave %+v", c)
	}
}

func TestSwappingTheSidesInvertsTheSpeedup(t *testing.T) {
	for seed := range 200 {
		m := testbed.NewMachine(seed, 0.3)
		var a, b []float64
		for range stats.MinPairs + m.IntN(25) {
			a, b = append(a, m.Time(1)), append(b, m.Time(2))
		}
		there, back := stats.Compare(a, b, 3), stats.Compare(b, a, 3)
		asymmetry := math.Abs(there.Speedup*back.Speedup-1) + math.Abs(there.Low*back.High-1)
		if asymmetry > 1e-9 || there.Low > there.Speedup || there.Speedup > there.High {
			t.Fatalf("seed %d: %+v against %+v", seed, there, back)
		}
	}
}

func TestDisturbances(t *testing.T) {
	calm := []float64{1, 1.02, 0.97, 1.01, 0.99, 1.03, 0.98, 1}
	shifted := []float64{1.3, 1.31, 1.28, 1.33, 1.29, 1.3, 1.32, 1.27}
	if !stats.Shifted(calm, shifted) {
		t.Error("a shift of 1.3 was not seen")
	}
	if stats.Shifted(calm[:4], calm[4:]) || stats.Outliers(calm) != nil {
		t.Error("calm runs were called disturbed")
	}
	if got := stats.Outliers(append(calm, 3)); len(got) != 1 || got[0] != len(calm) {
		t.Errorf("outliers: %v", got)
	}
}
