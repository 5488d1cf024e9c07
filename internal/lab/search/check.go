package search

import (
	"math"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
)

// A Check is the last stage: one run of the program with a fix that was confirmed on its replay.
//
// Where recording costs the program next to nothing, that run is recorded too, and set against the first. Otherwise the
// library's own cost could hide in both. The fix then runs as it would under exec, against a plain run, and neither is
// recorded.
type Check struct {
	// Proof is the confirmation on the replay. Candidate is its fix, as a case of the program.
	Proof     *compare.Comparison
	Candidate config.Case
	// Run is the successful run with the fix, or nil. Failed is a run with the fix that has failed because of the fix.
	Run, Failed *evidence.Run
	// Before has the runs that Run's time is compared with, and References those that its output is compared with.
	Before, References evidence.Runs
	Unrecorded         bool
	Output             evidence.OutputComparison
	Objection          Objection
	// Own is a full comparison of the fix on the program itself. It overrules the single Run.
	Own *compare.Comparison
	// NoPrivateRun is set if the program has not run with the fix because it cannot have a private run.
	NoPrivateRun *experiment.NoPrivateRun

	want, plainWant evidence.Want
	view            *experiment.View
}

// An Objection is why a fix that was confirmed on the replay is not accepted for the program.
type Objection int

// The objections.
const (
	NoObjection Objection = iota
	ProgramFailed
	DataChanged
	OutputUnproven
	// With these three, the single run has not shown the gain of the replay. A full comparison still could.
	NoSureGainUnderExec
	GainFallsShort
	WholeRunSlower
)

func (o Objection) isAboutTime() bool {
	return o == NoSureGainUnderExec || o == GainFallsShort || o == WholeRunSlower
}

// MostCheckRuns is how many runs a check takes at most: one with the fix, and a plain one.
const MostCheckRuns = 2

// Check returns nil unless a fix was confirmed on a replay of the lab's subject.
func (s Search) Check() *Check {
	if !s.IsOnReplay() {
		return nil
	}
	proof := proofsOf(s.On).best()
	if proof == nil {
		return nil
	}
	c := &Check{Proof: proof, view: s.Lab}
	c.Candidate, _ = s.Lab.Baseline.WithAll(proof.To) // it differs in knobs alone
	c.Own = proofsOf(s.Lab).deciding[c.Candidate.Identity()]
	withFix := c.findRuns()
	if c.Run == nil {
		c.Output = evidence.OutputComparison{Reason: "the program has not run with the fix"}
		c.NoPrivateRun = experiment.StartsOf(s.Lab).NoPrivateRun()
	} else if doubt := c.References.OutputDoubt(); doubt != nil {
		c.Output = evidence.OutputComparison{Reason: doubt.String()}
	} else {
		c.Output = compare.OutputOf(c.Run, c.References)
	}
	// A run that fails where a plain one fails too says nothing about the fix.
	if failed := withFix.Failed; failed != nil && (c.NoPrivateRun == nil || failed.Guard.IsReal()) {
		c.Failed, c.NoPrivateRun = failed, nil
	}
	c.Objection = c.objection()
	return c
}

// findRuns decides whether the check is recorded, and looks up its runs. It returns the runs with the fix.
func (c *Check) findRuns() evidence.Sample {
	v := c.view
	c.Before = v.KeptBaseline()
	recorded := c.Before[0]
	want := func(like *evidence.Run) (withFix, plain evidence.Sample) {
		c.want = c.wantOf("check of "+c.Proof.Change(), c.Candidate, like)
		c.plainWant = c.wantOf("plain run", v.Baseline, like)
		// The plain run that was made for a patch is not recorded. Where that fits, the check needs none of its own.
		ofPatch := patchPlainWant(v, recorded)
		if v.Sample(ofPatch).Measured() && (like != nil || !v.RecordingMatters(recorded)) &&
			!v.Sample(c.plainWant).Measured() {
			c.plainWant = ofPatch
		}
		return v.Sample(c.want), v.Sample(c.plainWant)
	}
	_, unrecordedPlain := want(recorded)
	withFix, plain := want(nil)
	isBegun := withFix.Measured() || withFix.Failed != nil
	c.Unrecorded = !isBegun && v.RecordingMatters(recorded) &&
		(unrecordedPlain.Measured() || experiment.StartsOf(v).AllowsMore(MostCheckRuns))
	if c.Unrecorded {
		withFix, plain = want(recorded)
	}
	c.References = slices.Concat(c.Before, plain.Runs)
	// A plain run is the better reference for the time: the machine's load may have changed since the first run.
	if c.Unrecorded || plain.Measured() && !plain.Newest().Policy.WholeRun {
		c.Before = plain.Runs
	}
	c.Run = withFix.Newest()
	return withFix
}

func (c *Check) wantOf(label string, settings config.Case, unrecordedLike *evidence.Run) evidence.Want {
	trial := c.view.Subject.Trial(label, settings, c.view.Place, subject.Instrument{UnrecordedLike: unrecordedLike})
	if trial.Params == nil {
		trial.Params = map[string]string{}
	}
	trial.Params[experiment.ChecksParam] = c.Proof.Runs[0].ID
	return evidence.NewWant(trial, 1)
}

func (c *Check) objection() Objection {
	switch {
	case c.Failed != nil:
		return ProgramFailed
	case c.Output.State == evidence.Different:
		return DataChanged
	case c.Unproven() != nil:
		return OutputUnproven
	case c.Run == nil:
		return NoObjection
	}
	return c.timeObjection()
}

// timeObjection compares the run with the speed-up that the replay has predicted. One run can be far off, so it only
// has to show the square root of that speed-up, less the noise.
func (c *Check) timeObjection() Objection {
	const noise = 1.1 // one run can be off by this factor
	side := c.Side()
	if c.Unrecorded {
		if c.Gain(side) >= noise {
			return NoObjection
		}
		return NoSureGainUnderExec
	}
	// The interval of a few pairs is so wide that its lower end predicts nothing.
	predicted := c.Proof.Speedup()
	if c.Gain(side) < max(1, math.Sqrt(max(predicted.Low, predicted.Speedup/noise/noise))/noise) {
		return GainFallsShort
	}
	// The whole run may vary by more than the fix saves, but must not lose more than that.
	saved := c.Before.Time(side).Median - c.Run.Seconds(side)
	if lost := c.Run.Seconds(evidence.Wall) - noise*slices.Max(c.Before.Times(evidence.Wall)); lost > saved {
		return WholeRunSlower
	}
	return NoObjection
}

// Unproven is nil unless the fix can change data, and the output was not shown to be equal.
func (c *Check) Unproven() *compare.Unproven {
	return compare.UnprovenBy(c.Output, c.Candidate.Differences(c.view.Baseline))
}

// Side is the time on which the run is judged.
func (c *Check) Side() evidence.Side {
	if c.Unrecorded {
		return evidence.Wall
	}
	return c.Proof.Side()
}

// Gain is the speed-up of the single run with the fix. It has no interval.
func (c *Check) Gain(side evidence.Side) float64 {
	return c.Before.Time(side).Median / c.Run.Seconds(side)
}

// IsSlowedByRecording reports that the check was recorded, although recording slows this program so much that its time
// under exec may differ.
func (c *Check) IsSlowedByRecording() bool {
	return !c.Unrecorded && c.view.RecordingMatters(c.References[0])
}

// Verdict returns the verdict on a fix that the check has not accepted.
func (c *Check) Verdict() stats.Verdict {
	switch {
	case c.Output.State == evidence.Different:
		return compare.Unsafe
	case c.Failed != nil:
		return compare.Failed
	}
	return stats.Inconclusive
}

// Stands reports that the check accepts the fix, and that no comparison on the program overrules it. c may be nil.
func (c *Check) Stands() bool { return c != nil && c.Objection == NoObjection && c.Own == nil }

// plan returns the next runs of the check. It plans a full comparison on the program only if mayCompare.
func (c *Check) plan(mayCompare bool) []store.Trial {
	if c == nil {
		return nil
	}
	v := c.view
	plain := v.Missing(c.plainWant)
	if failed := v.Sample(c.plainWant).Failed; failed != nil && failed.Guard == store.Private {
		plain = []store.Trial{c.plainWant.Trial} // it has failed as a private run, so it is planned again as a real one
	}
	if c.Unrecorded && len(c.Before) == 0 {
		if len(plain) == 0 {
			return nil
		}
		return append(plain, c.want.Trial)
	}
	if v.Sample(c.want).Failed != nil && c.Failed == nil {
		return []store.Trial{c.want.Trial} // as above
	}
	// A plain run shows whether the fix has caused the failure, or whether every run after the first fails.
	if c.Failed != nil && len(plain) > 0 {
		return plain
	}
	if trials := v.Missing(c.want); len(trials) > 0 || c.Run == nil {
		return trials
	}
	return c.planFollowUp(plain, mayCompare)
}

// planFollowUp returns the runs that are needed where the single run has left the time or the output in doubt. plain is
// the plain run, if that is still missing.
func (c *Check) planFollowUp(plain []store.Trial, mayCompare bool) []store.Trial {
	// A cheap program, whose whole comparison takes under a minute, gets more runs where they decide something.
	const cheapS, smallGain = 2, 1.3
	v, hasObjection := c.view, c.Objection != NoObjection
	isCheap := v.KeptBaseline()[0].Seconds(evidence.Wall) <= cheapS
	isOutputInDoubt := c.Output.State != evidence.Equal && !c.Output.FilesEqual && len(c.References) < 2
	if len(plain) > 0 && (c.Objection.isAboutTime() || isOutputInDoubt && (hasObjection || isCheap)) {
		return plain
	}
	// A small gain, or one that the run did not show, needs a full comparison on the program.
	isUnsure := c.Objection.isAboutTime() || !hasObjection && !c.Unrecorded && c.Gain(c.Side()) < smallGain
	if mayCompare && isUnsure && isCheap && v.Allows(v.TestRuns()) {
		return experiment.TestsOf(v, experiment.Hypothesis{Case: c.Candidate}).Plan(false)
	}
	return nil
}
