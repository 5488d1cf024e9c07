package experiment

import (
	"fmt"
	"strings"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/tools/result"
)

// A Fault is why a candidate gets no speed-up.
type Fault struct {
	Verdict stats.Verdict
	Reason  string
	Run     *evidence.Run
	// OfReference: the case that was to be beaten is at fault, not the candidate.
	OfReference bool
	ChangedData bool
}

// failure is the fault of a candidate's run that did not end well.
func failure(s subject.Subject, r *evidence.Run) *Fault {
	if s.ChangedData(r) {
		return &Fault{Verdict: compare.Unsafe, Reason: "it changed the data, in " + r.Failure(), Run: r, ChangedData: true}
	}
	return &Fault{Verdict: compare.Failed, Reason: r.Failure(), Run: r}
}

// notRun is the fault of a candidate that a run of the reference shows to be unsafe.
func notRun(hazard string, reference *evidence.Run) *Fault {
	return &Fault{Verdict: compare.Unsafe, Reason: "it was not run, since " + hazard, Run: reference}
}

// changedOutput returns the fault of a candidate's run whose output is not that of the references, or nil.
func changedOutput(references evidence.Runs, candidate *evidence.Run) *Fault {
	compared := candidate.Observation.Compare(references)
	if compared.State != evidence.Different {
		return nil
	}
	reason := fmt.Sprintf("it changed the data: in runs %s and %s, %s", references[0].ID, candidate.ID, compared.Reason)
	return &Fault{Verdict: compare.Unsafe, Reason: reason, Run: candidate, ChangedData: true}
}

// unproven says why some changed knobs must not be recommended on an output that was not compared, or returns "".
func unproven(output evidence.OutputComparison, keys []string) string {
	risky := subject.CanChangeData(keys)
	if output.State == evidence.Equal || output.FilesEqual || len(risky) == 0 {
		return ""
	}
	return fmt.Sprintf("%s can change data, and the output was not compared, since %s", strings.Join(risky, " and "),
		output.Reason)
}

// Output is how the candidate's output compares with the reference's: equal only if that holds for all of its runs.
func (c *Comparison) Output() evidence.OutputComparison {
	references, candidates := c.arm(referenceArm), c.arm(candidateArm)
	switch {
	case c.Fault != nil && c.Fault.ChangedData:
		return evidence.OutputComparison{State: evidence.Different, Reason: c.Fault.Reason}
	case c.Fault != nil || len(references) == 0 || len(candidates) == 0:
		return evidence.OutputComparison{State: evidence.NotCompared, Reason: "not all runs were made"}
	}
	all := evidence.OutputComparison{State: evidence.Equal}
	for _, r := range candidates {
		if compared := r.Observation.Compare(stable(references)); compared.FilesEqual {
			all = compared
		} else if compared.State != evidence.Equal {
			return compared
		}
	}
	return all
}

// stable returns enough runs of a case to tell which part of its output is the same each time.
func stable(references evidence.Runs) evidence.Runs { return references[:min(len(references), 4)] }

// Unproven says why the candidate is never recommended, however fast it is, or returns "".
func (c *Comparison) Unproven() string {
	keys := c.Candidate.Differences(c.Reference)
	if c.traits.CheckedLater || c.Fault != nil || len(subject.CanChangeData(keys)) == 0 || len(c.arm(referenceArm)) < 2 ||
		len(c.arm(candidateArm)) == 0 {
		return ""
	}
	return unproven(c.Output(), keys)
}

// OutputWarning is for a candidate whose output was not compared; otherwise it is "".
func (c *Comparison) OutputWarning() string {
	if reason := c.Unproven(); reason != "" {
		return "It is not recommended: " + reason + "."
	}
	if output := c.Output(); c.Fault == nil && !c.traits.CheckedLater && output.State != evidence.Equal {
		return notComparedWarning(output)
	}
	return ""
}

func notComparedWarning(output evidence.OutputComparison) string {
	if output.FilesEqual {
		return "The HDF5 files have the same data as before. The rest of the output was not compared, since " +
			output.Reason + "."
	}
	return "The output was not compared, since " + output.Reason + "."
}

func (c *Comparison) add(r *evidence.Run) {
	c.Runs = append(c.Runs, r)
	if c.Fault == nil {
		c.Fault = c.inspect(r)
	}
}

// inspect returns the fault that the newest run shows, if any.
func (c *Comparison) inspect(r *evidence.Run) *Fault {
	ofReference, isFirst := r.Arm == referenceArm, len(c.arm(r.Arm)) == 1
	switch {
	case !r.OK() && ofReference:
		return &Fault{Verdict: compare.Failed, Reason: "the case to beat failed, in " + r.Failure(), Run: r,
			OfReference: true}
	case !r.OK():
		return failure(c.subject, r)
	case r.Observation == nil || r.Seconds(evidence.Side(c.On)) <= 0:
		reason := fmt.Sprintf("run %s has no %s time to compare; change goal-on", r.ID, c.On)
		return &Fault{Verdict: compare.Failed, Reason: reason, Run: r, OfReference: ofReference}
	case evidence.Runs{r}.Fidelity().IsUnusable():
		reason := "run " + r.ID + " is no faithful replay: " + evidence.Runs{r}.Fidelity().Why()
		return &Fault{Verdict: compare.Failed, Reason: reason, Run: r, OfReference: ofReference}
	case isFirst && ofReference && c.IsHypothesis():
		if hazard := r.Observation.Hazard(c.Candidate); hazard != "" {
			return notRun(hazard, r)
		}
	case isFirst && !ofReference:
		if fault := c.inspectEffects(r); fault != nil {
			return fault
		}
	}
	return c.inspectOutput(r)
}

// inspectOutput compares the newest output of each case with that of the reference's first run.
func (c *Comparison) inspectOutput(r *evidence.Run) *Fault {
	references, candidate := c.arm(referenceArm), c.arm(candidateArm).Newest()
	if len(references) == 0 {
		return nil
	}
	if r.Arm == referenceArm {
		if doubt := (evidence.Runs{references[0], r}).OutputDoubt(); doubt != "" {
			return &Fault{Verdict: compare.Failed, Reason: doubt, Run: r, OfReference: true}
		}
	}
	if candidate == nil {
		return nil
	}
	return changedOutput(stable(references), candidate)
}

// inspectEffects ends a comparison in which none of the changed settings did anything. Otherwise it warns of each that
// did not.
func (c *Comparison) inspectEffects(r *evidence.Run) *Fault {
	keys, idle := c.Candidate.Differences(c.Reference), 0
	var warnings []string
	for _, effect := range r.Observation.Effects(keys) {
		if effect.Disappoints() {
			warnings = append(warnings,
				fmt.Sprintf("%s is %s: %s.", c.Candidate.Assignment(effect.Key), effect.State, effect.Detail))
		}
		if effect.State == result.NotInEffect {
			idle++
		}
	}
	if idle > 0 && idle == len(keys) {
		return &Fault{Verdict: compare.NotInEffect, Reason: strings.TrimSuffix(strings.Join(warnings, " "), "."), Run: r}
	}
	c.warnings = warnings
	return nil
}
