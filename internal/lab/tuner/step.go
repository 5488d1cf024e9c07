package tuner

import (
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
)

// A Stage is what a step is for. The words are stored in runs.
type Stage string

// The stages, in their order. Razor takes each setting of the winner away in turn, to find those that are not needed.
const (
	Screening    Stage = "screening"
	Razor        Stage = "razor"
	Confirmation Stage = "confirmation"
)

// A Step is one comparison of the search: interleaved runs of two cases.
// In a step of the razor, From is the winner less one setting.
type Step struct {
	Stage    Stage
	From, To config.Case
	// FromS and ToS are the times so far.
	FromS, ToS []float64
	// FromBroken and ToBroken: that side failed, changed the data, or did not take effect.
	FromBroken, ToBroken bool
	// Pairs is the fixed size of a confirmation.
	Pairs int
	// LeastS is the smallest saving that matters beside the whole run.
	LeastS  float64
	Runs    int
	Elapsed time.Duration
}

// A Result is how To did.
type Result int

// The results.
const (
	Open Result = iota
	Won
	Lost
)

// MaxPairs is the most that a step takes before the confirmation.
const MaxPairs = 8

// leastGain is the smallest speed-up that is worth one more setting.
const leastGain = stats.Band

// dropBelow is the speed-up below which a candidate is dropped, by the number of pairs.
var dropBelow = [MaxPairs]float64{1: 0.4, 2: 0.85, 3: 0.98, 4: 1.02, 5: 1.03, 6: 1.04, 7: 1.04}

// Result is decided after any pair, so that clear cases take few runs.
// It is no verdict: only a confirmation gives one.
func (s Step) Result() Result {
	pairs := len(s.ToS)
	switch {
	case s.ToBroken, s.FromBroken && s.Stage != Razor:
		return Lost
	case s.FromBroken:
		return Won // the setting cannot be taken away
	case pairs == 0 || len(s.FromS) != pairs || s.Stage == Confirmation && pairs < s.Pairs:
		return Open
	case s.Stage == Confirmation:
		return Won
	}
	speedup, chance := stats.Lead(s.FromS, s.ToS)
	if s.savesTooLittle(speedup) {
		speedup = min(speedup, 1)
	}
	switch {
	case pairs >= 2 && chance < 0.17 && speedup >= 2,
		pairs >= 3 && chance <= 0.051 && speedup >= 1.25,
		pairs >= 5 && chance <= 0.02 && speedup >= leastGain:
		return Won
	// In the Razor stage a setting has won before, so it stays on weaker evidence than a new candidate needs.
	case pairs >= MaxPairs && speedup >= leastGain && (s.Stage == Razor || chance <= 0.1):
		return Won
	case pairs >= MaxPairs,
		s.Stage == Razor && pairs >= 5 && speedup < 1,
		s.Stage == Screening && speedup < dropBelow[pairs]:
		return Lost
	}
	return Open
}

func (s Step) savesTooLittle(speedup float64) bool {
	return stats.Median(s.FromS)*(1-1/speedup) < s.LeastS
}

// IsNegligible reports that a step was lost although it looks faster, since it saves too little of the whole run.
func (s Step) IsNegligible() bool {
	const visibleGain = 1.25
	if s.ToBroken || s.FromBroken || s.Result() != Lost {
		return false
	}
	speedup, _ := stats.Lead(s.FromS, s.ToS)
	return speedup >= visibleGain && s.savesTooLittle(speedup)
}
