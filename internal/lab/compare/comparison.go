// Package compare gives the verdict on two cases whose runs took turns: whether the candidate is faster, and whether
// it is safe. It reads the record alone, and does not choose what to compare.
package compare

import (
	"cmp"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/tools/result"
)

// The roles of a series that is no step of the search. They are stored in runs.
const (
	HypothesisRole = "hypothesis"
	CureRole       = "cure"
)

// A Comparison is the interleaved runs of two cases on one site: a test of a hypothesis or of a cure, or a step of the
// search.
type Comparison struct {
	store.Series
	Reference, Candidate config.Case
	Runs                 evidence.Runs
	// Traits are those of the subject that it runs.
	Traits subject.Traits
	Site   store.Site
	// BaselineID is the identity of the case that the lab had as its baseline.
	BaselineID, CandidateID string
	// KnobsOnly: both cases do the same work, and are measured in the same way.
	KnobsOnly bool
	// Fault is set by the run that ended the comparison early.
	Fault *Fault
	// Unheeded has the changed settings that did not take full effect, in a comparison that went on.
	Unheeded []result.Effect

	record *Record
}

// Comparisons are ordered oldest first.
type Comparisons []*Comparison

// Where returns a new list of the comparisons that pass a test.
func (cs Comparisons) Where(keep func(*Comparison) bool) (kept Comparisons) {
	for _, c := range cs {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// Newest returns the last comparison, or nil.
func (cs Comparisons) Newest() *Comparison {
	if len(cs) == 0 {
		return nil
	}
	return cs[len(cs)-1]
}

// IsHypothesis reports a test that the user or a finding asked for.
func (c *Comparison) IsHypothesis() bool { return c.Role == HypothesisRole }

// IsStep reports a step of the search.
func (c *Comparison) IsStep() bool { return !c.IsHypothesis() && c.Role != CureRole }

// Fixed reports whether the size was fixed beforehand. Only such a comparison has a verdict.
func (c *Comparison) Fixed() bool { return c.Pairs > 0 }

// Change names the candidate.
func (c *Comparison) Change() string {
	return cmp.Or(c.Candidate.Change(c.Reference), "control (no change)")
}

// Schedule is the order of its runs.
func (c *Comparison) Schedule() Schedule { return ScheduleOf(c.Series, c.Traits) }

// Left is the number of runs that a comparison of fixed size lacks, or that the current pair of any other lacks.
func (c *Comparison) Left() int {
	switch {
	case c.Fault != nil:
		return 0
	case c.StopsEarly && len(c.Runs) < c.Schedule().Size():
		if _, isClear := stats.Sequential(c.Times(c.Side())); isClear && len(c.Runs)%2 == 0 {
			return 0
		}
	case c.Fixed():
		return max(0, c.Schedule().Size()-len(c.Runs))
	}
	return 2 - len(c.Runs)%2
}

// Ended reports a fault, or that a comparison of fixed size has all its runs.
func (c *Comparison) Ended() bool { return c.Left() == 0 }

// Failed reports that one of its runs did not finish, or cannot be used.
func (c *Comparison) Failed() bool { return c.Fault != nil && c.Fault.Verdict == Failed }

// Arm returns the good runs of one case, warm-ups included.
func (c *Comparison) Arm(name string) evidence.Runs {
	return c.Runs.Where(func(r *evidence.Run) bool { return r.Arm == name && r.OK() })
}

func isTimed(r *evidence.Run) bool { return !r.WarmUp }

// Before returns the reference's runs whose times count.
func (c *Comparison) Before() evidence.Runs { return c.Arm(ReferenceArm).Where(isTimed) }

// After returns the candidate's runs whose times count.
func (c *Comparison) After() evidence.Runs { return c.Arm(CandidateArm).Where(isTimed) }

// Side is the time that is compared.
func (c *Comparison) Side() evidence.Side { return c.Runs.Timeable(evidence.Side(c.On)) }

// Sides returns the times that both cases have.
func (c *Comparison) Sides() (sides []evidence.Side) {
	if c.Side() == evidence.Wall {
		return []evidence.Side{evidence.Wall}
	}
	for _, side := range []evidence.Side{evidence.Write, evidence.Read, evidence.Total, evidence.Wall} {
		before, after := c.Times(side)
		if len(before) > 0 && len(after) > 0 && (side != evidence.Wall || c.Traits.RunsProgram) {
			sides = append(sides, side)
		}
	}
	return sides
}

// Share is 1, unless the runs are replays of a slice of a trace.
func (c *Comparison) Share() float64 { return c.Runs.ReplayedShare() }

// Times returns the times of both cases. Those of a slice are scaled to the whole trace. If the candidate moves another
// number of bytes, its times are scaled to the reference's bytes.
func (c *Comparison) Times(side evidence.Side) (before, after []float64) {
	before, after = c.Before().Times(side), c.After().Times(side)
	ratio, share := c.PayloadRatio(side), c.Share()
	for i := range before {
		before[i] /= share
	}
	for i := range after {
		after[i] /= ratio * share
	}
	return before, after
}

// IsSameWork reports cases that differ only in knobs or in advice, and so give the program the same results.
func (c *Comparison) IsSameWork() bool {
	isAdvised := func(key string) bool { return slices.Contains(c.Candidate.Advised(), key) }
	return c.KnobsOnly || evidence.OnlyKnobs(slices.DeleteFunc(c.Candidate.Differences(c.Reference), isAdvised)...)
}

// PayloadRatio is the candidate's bytes over the reference's. It is 1 unless the workload itself was changed.
func (c *Comparison) PayloadRatio(side evidence.Side) float64 {
	if c.IsSameWork() {
		return 1
	}
	before, after := c.Arm(ReferenceArm), c.Arm(CandidateArm)
	if len(before) == 0 || len(after) == 0 || before[0].Bytes(side) == 0 || after[0].Bytes(side) == 0 {
		return 1
	}
	return after[0].Bytes(side) / before[0].Bytes(side)
}
