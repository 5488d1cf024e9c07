package testbed

import (
	"math"
	"math/rand/v2"
)

// A Machine is a simulated noisy computer. Its times are skewed, now and then far too long, and drift.
type Machine struct {
	*rand.Rand
	// Noise is the standard deviation of the logarithm of a time.
	Noise float64
	drift float64
}

// NewMachine is seeded.
func NewMachine(seed int, noise float64) *Machine {
	return &Machine{Rand: rand.New(rand.NewPCG(uint64(seed), 7)), Noise: noise}
}

// Time runs something whose typical time is given. One run in twenty takes two to five times as long,
// and the whole machine wanders by 2% a run.
func (m *Machine) Time(seconds float64) float64 {
	m.drift = 0.98*m.drift + 0.02*m.NormFloat64()
	skewed := (m.ExpFloat64() - 1 + m.NormFloat64()) / math.Sqrt2
	if m.IntN(20) == 0 {
		seconds *= 2 + 3*m.Float64()
	}
	return seconds * math.Exp(m.Noise*skewed+m.drift)
}

// Pair times two things in random order.
func (m *Machine) Pair(a, b float64) (timeA, timeB float64) {
	if m.IntN(2) == 0 {
		return m.Time(a), m.Time(b)
	}
	timeB = m.Time(b)
	return m.Time(a), timeB
}
