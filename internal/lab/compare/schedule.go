package compare

import (
	"math/rand/v2"

	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
)

// The arms of a series. They are stored in runs.
const (
	ReferenceArm = "from"
	CandidateArm = "to"
)

// A Schedule is the order in which the two cases of a series run.
type Schedule struct {
	series store.Series
	// warmUps has the arms of the untimed runs that open a series of fixed size.
	warmUps []string
}

// ScheduleOf returns the schedule of a series on a subject.
func ScheduleOf(series store.Series, traits subject.Traits) Schedule {
	switch {
	case series.Pairs == 0, series.StopsEarly:
		return Schedule{series: series}
	case traits.RunsProgram:
		// Two runs show whether the output is the same each time.
		return Schedule{series, []string{ReferenceArm, ReferenceArm, CandidateArm}}
	}
	return Schedule{series, []string{ReferenceArm, CandidateArm}}
}

// Size is the number of runs that a series of fixed size takes.
func (s Schedule) Size() int { return len(s.warmUps) + 2*s.series.Pairs }

// At returns the arm of a run. Each pair has a seeded order. An open series begins with the candidate, since that one
// run may be all it takes.
func (s Schedule) At(position int, seed int64) (arm string, isWarmUp bool) {
	if position < len(s.warmUps) {
		return s.warmUps[position], true
	}
	position -= len(s.warmUps)
	pair := position / 2
	random := rand.New(rand.NewPCG(uint64(seed)<<32|uint64(s.series.Attempt)<<16|uint64(s.series.Step), uint64(pair)))
	candidateFirst := pair == 0 && s.series.Pairs == 0 || random.IntN(2) == 0
	if candidateFirst == (position%2 == 0) {
		return CandidateArm, false
	}
	return ReferenceArm, false
}
