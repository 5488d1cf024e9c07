package experiment

import (
	"fmt"
	"math"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

// A Check is one run of the program with a fix that was confirmed on its replay.
//
// Where recording costs the program next to nothing, that run is recorded too, and set against the first. Otherwise the
// library's own cost could hide in both. The fix then runs as it would under exec, against a plain run, and neither is
// recorded.
type Check struct {
	// Proof is the confirmation on the replay. Candidate is its fix, as a case of the program.
	Proof     *Comparison
	Candidate config.Case
	// Run is nil until it has been made well. Before has the runs that its time is set against.
	Run    *evidence.Run
	Before evidence.Runs
	Output evidence.OutputComparison
	// Objection says why the fix does not stand, or is "". Own is a comparison on the program, which has the last word.
	Objection string
	Own       *Comparison
	// NoPrivateRun says why the program has not run with the fix, if that is the reason.
	NoPrivateRun string

	want, plainWant evidence.Want
	// references are the runs without the fix, for the output.
	references evidence.Runs
	unrecorded bool
	// isUnsure: one run has not borne the replay out, and a comparison on the program could.
	isUnsure, failed bool
}

// checksParam names, in a run of a check, the confirmation that it is for.
const checksParam = "checks"

// MostCheckRuns is with a plain run beside that of the fix.
const MostCheckRuns = 2

// One run can be off by this factor.
const noise = 1.1

func (v *View) checkWant(label string, c config.Case, proof *Comparison, like *evidence.Run) evidence.Want {
	trial := v.Subject.Trial(label, c, v.Place, subject.Instrument{UnrecordedLike: like})
	if trial.Params == nil {
		trial.Params = map[string]string{}
	}
	trial.Params[checksParam] = proof.Runs[0].ID
	return evidence.NewWant(trial, 1)
}

// recordingMatters reports a program whose recorded time cannot stand for that of a plain run.
func (v *View) recordingMatters(recorded *evidence.Run) bool {
	const negligibleShare = 0.02
	return mayGoUnrecorded(v.Baseline) &&
		recorded.Observation.Footprint(v.Site).WatchingS > negligibleShare*recorded.Seconds(evidence.Wall)
}

// mayGoUnrecorded is false where the user has asked for a measurement that only the library can make.
func mayGoUnrecorded(c config.Case) bool {
	return !c.Sync && !c.ColdRead && evidence.Side(c.GoalOn) == evidence.Total
}

// FixCheck returns nil unless a fix was confirmed on a replay of the lab's subject.
func (v *View) FixCheck() *Check {
	r := v.Searching()
	if r == v {
		return nil
	}
	proof := r.Fix()
	if proof == nil {
		return nil
	}
	c := &Check{Proof: proof, Before: v.ownBaseline()}
	c.Candidate, _ = v.Baseline.WithAll(proof.To) // it differs in knobs alone
	c.Own = v.lastWords()[c.Candidate.Identity()]
	recorded, label := c.Before[0], "check of "+proof.Change()
	want := func(like *evidence.Run) (withFix, plain evidence.Sample) {
		c.want, c.plainWant = v.checkWant(label, c.Candidate, proof, like), v.checkWant("plain run", v.Baseline, proof, like)
		return v.Sample(c.want), v.Sample(c.plainWant)
	}
	_, unrecordedPlain := want(recorded)
	sample, plain := want(nil)
	isBegun := sample.Measured() || sample.Failed != nil
	c.unrecorded = !isBegun && v.recordingMatters(recorded) && (unrecordedPlain.Measured() || v.mayStart(2))
	if c.unrecorded {
		sample, plain = want(recorded)
	}
	// A plain run beside that of the fix has met the same machine, as the first run may not have.
	if c.references = slices.Concat(c.Before, plain.Runs); c.unrecorded || plain.Measured() {
		c.Before = plain.Runs
	}
	c.Run, c.Output = sample.Newest(), evidence.OutputComparison{Reason: "the program has not run with the fix"}
	if c.Run == nil {
		c.NoPrivateRun = v.NoPrivateRun()
	} else if doubt := c.references.OutputDoubt(); doubt != "" {
		c.Output = evidence.OutputComparison{Reason: doubt}
	} else {
		c.Output = c.Run.Observation.Compare(stable(c.references))
	}
	// A run that fails where a plain one fails too says nothing about the fix.
	if c.failed = sample.Failed != nil && (c.NoPrivateRun == "" || sample.Failed.Guard.IsReal()); c.failed {
		c.NoPrivateRun, c.Objection = "", "with it the program failed, in "+sample.Failed.Failure()
	} else {
		c.Objection = v.objection(c)
	}
	return c
}

func (v *View) objection(c *Check) string {
	if c.Output.State == evidence.Different {
		return changedOutput(stable(c.references), c.Run).Reason
	}
	if reason := unproven(c.Output, c.Candidate.Differences(v.Baseline)); reason != "" || c.Run == nil {
		return reason
	}
	objection := c.shortfall(v.Speedup(c.Proof, c.Proof.Side()).Low)
	c.isUnsure = objection != ""
	return objection
}

// shortfall sets the run against the lowest speed-up that the replay has predicted. One run can be far off, so it only
// has to show half of that, on a scale of logarithms, less the noise.
func (c *Check) shortfall(predicted float64) string {
	side, wall := c.Proof.Side(), c.Gain(evidence.Wall)
	if c.unrecorded {
		if wall >= noise {
			return ""
		}
		return fmt.Sprintf("as exec would run it, the whole program took %s, and a plain run %s, which is no sure gain",
			units.Seconds(c.Run.Seconds(evidence.Wall)), units.Seconds(c.Before.Time(evidence.Wall).Median))
	}
	if c.Gain(side) < max(1, math.Sqrt(predicted)/noise) {
		return fmt.Sprintf("the program's one run with it gained %s, where the replay predicted at least %s",
			units.Factor(c.Gain(side)), units.Factor(predicted))
	}
	// The whole run may vary by more than the fix saves, but must not lose more than that.
	saved := c.Before.Time(side).Median - c.Run.Seconds(side)
	if lost := c.Run.Seconds(evidence.Wall) - noise*slices.Max(c.Before.Times(evidence.Wall)); lost > saved {
		return "the program's whole run took " + units.Factor(1/wall) + " as long with it"
	}
	return ""
}

// Side is the time on which the run is judged.
func (c *Check) Side() evidence.Side {
	if c.unrecorded {
		return evidence.Wall
	}
	return c.Proof.Side()
}

// Gain is the speed-up of the one run. It has no interval.
func (c *Check) Gain(side evidence.Side) float64 {
	return c.Before.Time(side).Median / c.Run.Seconds(side)
}

// verdict is that of a fix which does not stand.
func (c *Check) verdict() stats.Verdict {
	switch {
	case c.Output.State == evidence.Different:
		return compare.Unsafe
	case c.failed:
		return compare.Failed
	}
	return stats.Inconclusive
}

// Stands reports that the fix counts as the lab's.
func (c *Check) Stands() bool { return c != nil && c.Objection == "" && c.Own == nil }

func (v *View) planCheck() []store.Trial {
	c := v.FixCheck()
	if c == nil {
		return nil
	}
	plain := v.Missing(c.plainWant)
	if failed := v.Sample(c.plainWant).Failed; failed != nil && failed.Guard == store.Private {
		plain = []store.Trial{c.plainWant.Trial} // it is a real one now
	}
	if c.unrecorded && len(c.Before) == 0 {
		if len(plain) == 0 {
			return nil
		}
		return append(plain, c.want.Trial)
	}
	if failed := v.Sample(c.want).Failed; failed != nil && !c.failed {
		return []store.Trial{c.want.Trial} // as above
	}
	// A second plain run tells what the fix has done from what any later run does.
	if c.failed && len(plain) > 0 {
		return plain
	}
	if trials := v.Missing(c.want); len(trials) > 0 || c.Run == nil {
		return trials
	}
	isOutputInDoubt := c.Output.State != evidence.Equal && !c.Output.FilesEqual && len(c.references) < 2
	if len(plain) > 0 && (c.isUnsure || isOutputInDoubt && (c.Objection != "" || v.isCheap())) {
		return plain
	}
	// A small gain, or one that the run did not bear out, needs a comparison of its own.
	const smallGain = 1.3
	isUnsure := c.isUnsure || c.Objection == "" && !c.unrecorded && c.Gain(c.Side()) < smallGain
	if isUnsure && v.isCheap() && v.mayRun(v.TestRuns()) {
		return v.PlanTests(v.Tests([]Hypothesis{{Case: c.Candidate}}), false)
	}
	return nil
}

// OnReplayOnly words a result for which there can be no private run.
func OnReplayOnly(why string) string {
	return "This was measured on a replay, not confirmed on the program. There can be no private run, since " + why + "."
}

// Sentence says what the run has shown.
func (c *Check) Sentence() string {
	switch {
	case c.NoPrivateRun != "":
		return OnReplayOnly(c.NoPrivateRun)
	case c.Run == nil:
		return "The program has not run with it."
	}
	whole := fmt.Sprintf("the whole run went from %s to %s", units.Seconds(c.Before.Time(evidence.Wall).Median),
		units.Seconds(c.Run.Seconds(evidence.Wall)))
	const noInterval = "That is one run with the fix, so it has no interval."
	if c.unrecorded {
		return fmt.Sprintf("In the program, run plainly and then as exec runs it, %s: %s. %s", whole,
			units.Factor(c.Gain(evidence.Wall)), noInterval)
	}
	side := c.Side()
	return fmt.Sprintf("In the program, the %s gained %s (from %s to %s), and %s. %s", side.Activity(),
		units.Factor(c.Gain(side)), units.Seconds(c.Before.Time(side).Median), units.Seconds(c.Run.Seconds(side)), whole,
		noInterval)
}

// Judge is that of the record, with what the check has shown of a fix from the replay.
func (v *View) Judge(c *Comparison) model.Tested {
	t, check := v.Record.Judge(c), v.FixCheck()
	if check == nil || check.Proof != c {
		return t
	}
	t.Output = check.Output.State.String()
	if check.Output.State == evidence.NotCompared {
		t.Warnings = slices.Insert(t.Warnings, 0, notComparedWarning(check.Output))
	}
	if side := check.Side(); check.Run != nil {
		t.Wall = &model.Speedup{Speedup: new(check.Gain(evidence.Wall)),
			BeforeS: check.Before.Time(evidence.Wall).Median, AfterS: check.Run.Seconds(evidence.Wall)}
		t.Checked = &model.Checked{On: string(side),
			BeforeS: check.Before.Time(side).Median, AfterS: check.Run.Seconds(side), Speedup: check.Gain(side)}
		if !check.unrecorded && v.recordingMatters(check.references[0]) {
			t.Warnings = append(t.Warnings, "Both runs of the program were recorded, which slows one with so many calls. "+
				"What the fix gains under exec was not measured; that takes 3 runs.")
		}
	}
	t.Summary += " " + check.Sentence()
	return t
}

// Rejection says why a fix from the replay is not the lab's, or returns "".
func (v *View) Rejection() string {
	c := v.FixCheck()
	if c == nil || c.Stands() || v.proves(c.Own) {
		return ""
	}
	why := c.Objection + "."
	if c.Own != nil {
		why = "on the program it is " + v.overturning(c.Own)
	} else if c.NoPrivateRun != "" {
		why += " " + c.Sentence()
	}
	return fmt.Sprintf("%s gains %s on the replay, but is not recommended: %s", c.Proof.Change(),
		chart.SpeedupText(v.Speedup(c.Proof, c.Proof.Side())), why)
}
