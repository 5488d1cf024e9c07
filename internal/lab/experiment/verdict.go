package experiment

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

// family counts the comparisons that had the same chance to come out faster by luck: those of this role against this
// baseline.
func (r *Record) family(c *Comparison) (size int) {
	for _, other := range r.Comparisons {
		if other.Role == c.Role && other.baselineID == c.baselineID && other.Fault == nil && other.site.Comparable(c.site) {
			size++
		}
	}
	return size
}

// Speedup compares the two cases on one side, with an interval that allows for the comparison's family.
func (r *Record) Speedup(c *Comparison, side evidence.Side) stats.Comparison {
	before, after := c.times(side)
	return stats.Compare(before, after, r.family(c))
}

// Figures returns a speed-up as JSON has it.
func Figures(c stats.Comparison) (s model.Speedup) {
	if c.Speedup > 0 {
		s.Speedup, s.BeforeS, s.AfterS = &c.Speedup, c.BeforeS, c.AfterS
	}
	if c.Bounded {
		s.Low, s.High = &c.Low, &c.High
	}
	return s
}

// WholeRun is the speed-up of the whole run, where that says more than the comparison's own side.
func (r *Record) WholeRun(c *Comparison) (whole stats.Comparison, differs bool) {
	if !c.traits.RunsProgram || c.Side() == evidence.Wall {
		return whole, false
	}
	return r.Speedup(c, evidence.Wall), true
}

// Verdict is that of a comparison of fixed size that has ended.
func (r *Record) Verdict(c *Comparison) stats.Verdict {
	if c.Fault != nil {
		return c.Fault.Verdict
	}
	compared := r.Speedup(c, c.Side())
	if whole, differs := r.WholeRun(c); differs && compared.Verdict == stats.Faster {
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

// Judge gives the verdict with its figures, in words.
func (r *Record) Judge(c *Comparison) model.Tested {
	t := model.Tested{
		Verdict: r.Verdict(c), On: c.On, ConfirmedOn: c.Medium(), Settings: c.Candidate.Over(c.Reference), Runs: len(c.Runs),
		Output: c.Output().State.String(), Warnings: append(usertext.AppendNew([]string{}, c.OutputWarning()), c.warnings...),
	}
	if c.Fault != nil {
		t.Summary = c.Fault.Reason + "."
		return t
	}
	compared := r.Speedup(c, c.Side())
	t.Speedup, t.Summary = Figures(compared), r.speedupSentence(c, compared)
	if c.traits.RunsProgram {
		t.Wall = new(Figures(r.Speedup(c, evidence.Wall)))
	}
	if whole, differs := r.WholeRun(c); differs {
		t.Summary += fmt.Sprintf(" For the whole run it is %s.", chart.SpeedupText(whole))
	}
	switch {
	case t.Verdict != compared.Verdict:
		t.Summary += " The time has only moved out of HDF5."
	case t.Verdict == stats.Same:
		t.Summary += fmt.Sprintf(" That is within %s either way.", units.Percent(stats.Band-1))
	case t.Verdict == stats.Inconclusive:
		t.RepeatsNeeded = compared.PairsNeeded
		t.Summary += " " + RunsNeeded(t.RepeatsNeeded)
	}
	if consequences := c.Consequences(); consequences != "" {
		t.Summary += " " + consequences
	}
	t.Warnings = append(t.Warnings, c.qualifications()...)
	return t
}

// RunsNeeded tells how to decide an inconclusive comparison.
func RunsNeeded(pairs int) string {
	return fmt.Sprintf("About %d runs would decide it: repeats = %d.", 2*pairs, pairs)
}

func (r *Record) speedupSentence(c *Comparison, compared stats.Comparison) string {
	what := "the " + c.On + " time"
	if c.Side() == evidence.Wall {
		what = "the time of the whole run"
	}
	text := fmt.Sprintf("a speed-up of %s in %s, from %d interleaved pairs of %s",
		chart.SpeedupText(compared), what, c.Pairs, c.RunsWord())
	if family := r.family(c); family > 1 {
		text += fmt.Sprintf(", corrected for %d comparisons", family)
	}
	return text + "."
}

// RunsWord is what the runs are called, so that a reader knows what a figure was measured on.
func (c *Comparison) RunsWord() string {
	if c.traits.Medium == subject.OnReplay {
		return "replays"
	}
	return "runs"
}

// Consequences says what differs between the runs of the two cases besides their settings, or returns "".
func (c *Comparison) Consequences() string {
	references, candidates := c.arm(referenceArm), c.arm(candidateArm)
	if len(references) == 0 || len(candidates) == 0 {
		return ""
	}
	before := map[string]string{}
	for _, condition := range references[0].Observation.Conditions() {
		before[condition.Name] = condition.Value
	}
	changed := c.Candidate.Differences(c.Reference)
	var clauses []string
	for _, now := range candidates[0].Observation.Conditions() {
		if was := before[now.Name]; was != now.Value && was != "" && now.Value != "" && !slices.Contains(changed, now.Key) {
			clauses = append(clauses, fmt.Sprintf("%s from %s to %s", now.Name, was, now.Value))
		}
	}
	if clauses == nil {
		return ""
	}
	return "It also changes " + strings.Join(clauses, ", and ") + "."
}

// qualifications are what a reader of the speed-up has to know.
func (c *Comparison) qualifications() (warnings []string) {
	if c.isSameWork() && !c.KnobsOnly {
		warnings = append(warnings, "Only you can make this change, in the source or in an input, so it is no fix for exec.")
	} else if !c.KnobsOnly {
		warnings = append(warnings, "This changes the workload or the way it is measured, so it is no fix for the baseline.")
	}
	if ratio := c.payloadRatio(c.Side()); ratio != 1 {
		warnings = append(warnings,
			fmt.Sprintf("It moves %s the baseline's bytes, so the speed-up is per byte.", units.Factor(ratio)))
	}
	for _, p := range c.Pitfalls() {
		if p.Seen {
			warnings = append(warnings, p.Text)
		}
	}
	return warnings
}
