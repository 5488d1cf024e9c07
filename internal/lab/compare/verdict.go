package compare

import (
	"slices"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/lab/evidence"
)

// Family counts the comparisons that had the same chance to come out faster by luck: those of this role against this
// baseline.
func (c *Comparison) Family() (size int) {
	for _, other := range c.record.Comparisons {
		if other.Role == c.Role && other.BaselineID == c.BaselineID && other.Fault == nil && other.Site.Comparable(c.Site) {
			size++
		}
	}
	return size
}

// SpeedupOn compares the two cases on one side. The interval is widened for the size of the Family, unless the
// comparison is a sequential test.
func (c *Comparison) SpeedupOn(side evidence.Side) stats.Comparison {
	before, after := c.Times(side)
	if c.StopsEarly {
		compared, _ := stats.Sequential(before, after)
		return compared
	}
	return stats.Compare(before, after, c.Family())
}

// Speedup is that of the side that is compared.
func (c *Comparison) Speedup() stats.Comparison { return c.SpeedupOn(c.Side()) }

// Alone is the speed-up with an interval that is not widened for the Family. It is too optimistic for a step that
// stopped as soon as it looked decided.
func (c *Comparison) Alone() stats.Comparison {
	if c.StopsEarly {
		return c.Speedup()
	}
	before, after := c.Times(c.Side())
	return stats.Compare(before, after, 1)
}

// WholeRun is the speed-up of the whole run, where that says more than the comparison's own side.
func (c *Comparison) WholeRun() (whole stats.Comparison, differs bool) {
	if !c.Traits.RunsProgram || c.Side() == evidence.Wall {
		return whole, false
	}
	return c.SpeedupOn(evidence.Wall), true
}

// Verdict is that of a comparison of fixed size that has ended.
func (c *Comparison) Verdict() stats.Verdict {
	if c.Fault != nil {
		return c.Fault.Verdict
	}
	compared := c.Speedup()
	if whole, differs := c.WholeRun(); differs && compared.Verdict == stats.Faster {
		if whole.Verdict == stats.Slower {
			return stats.Slower
		}
		if contradicts(c, compared, whole) {
			return stats.Same
		}
	}
	return compared.Verdict
}

// contradicts reports a whole run that, at its best, saves less than half of what the I/O saves at its worst.
func contradicts(c *Comparison, io, whole stats.Comparison) bool {
	saved := func(side evidence.Side, speedup float64) float64 {
		return c.Before().Time(side).Median * (1 - 1/speedup)
	}
	return whole.Bounded && saved(evidence.Wall, whole.High) < saved(c.Side(), io.Low)/2
}

// A Consequence is a choice of the libraries that has changed with the candidate, though no setting asked for that.
type Consequence struct{ Name, From, To string }

// Consequences lists what differs between the runs of the two cases besides their settings.
func (c *Comparison) Consequences() (all []Consequence) {
	references, candidates := c.Arm(ReferenceArm), c.Arm(CandidateArm)
	if len(references) == 0 || len(candidates) == 0 {
		return nil
	}
	before := map[string]string{}
	for _, condition := range references[0].Observation.Conditions() {
		before[condition.Name] = condition.Value
	}
	changed := c.Candidate.Differences(c.Reference)
	for _, now := range candidates[0].Observation.Conditions() {
		if was := before[now.Name]; was != now.Value && was != "" && now.Value != "" && !slices.Contains(changed, now.Key) {
			all = append(all, Consequence{now.Name, was, now.Value})
		}
	}
	return all
}

// SavedShare is the part of the compared time that the candidate saves.
func (c *Comparison) SavedShare() float64 { return 1 - 1/c.Speedup().Speedup }
