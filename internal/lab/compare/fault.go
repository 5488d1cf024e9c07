package compare

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/tools/result"
)

// The verdicts of a fault. They come with no speed-up.
const (
	NotInEffect stats.Verdict = "not-in-effect"
	Unsafe      stats.Verdict = "unsafe"
	Failed      stats.Verdict = "failed"
)

// A Fault is why a candidate gets no speed-up. Its Reason is for the reader alone.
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
		return &Fault{Verdict: Unsafe, Reason: "it changed the data, in " + r.Failure(), Run: r, ChangedData: true}
	}
	return &Fault{Verdict: Failed, Reason: r.Failure(), Run: r}
}

// notRun is the fault of a candidate that a run of the reference shows to be unsafe.
func notRun(reason string, reference *evidence.Run) *Fault {
	return &Fault{Verdict: Unsafe, Reason: "it was not run, since " + reason, Run: reference}
}

// ChangedOutput returns the fault of a candidate's run whose output is not that of the references, or nil.
func ChangedOutput(candidate *evidence.Run, references evidence.Runs) *Fault {
	compared := OutputOf(candidate, references)
	if compared.State != evidence.Different {
		return nil
	}
	reason := fmt.Sprintf("it changed the data: in runs %s and %s, %s", references[0].ID, candidate.ID, compared.Reason)
	return &Fault{Verdict: Unsafe, Reason: reason, Run: candidate, ChangedData: true}
}

// SampleFault is for a case whose runs were not interleaved with its reference's. It returns why some knobs make that
// case unsafe, or nil.
func SampleFault(s subject.Subject, own, reference evidence.Sample, knobs []string) *Fault {
	if own.Failed != nil && s.ChangedData(own.Failed) {
		return failure(s, own.Failed)
	}
	if !reference.Measured() {
		if reference.Failed != nil && slices.ContainsFunc(knobs, changesCalls) {
			return notRun("the baseline failed, and so cannot show that it is safe", reference.Failed)
		}
		return nil
	}
	first := reference.Runs[0]
	if hazard := first.Observation.Hazard(own.Case); hazard != nil {
		return notRun(hazard.Reason, first)
	}
	for _, r := range own.Runs {
		if fault := ChangedOutput(r, reference.Runs); fault != nil {
			return fault
		}
		if unproven := UnprovenBy(OutputOf(r, reference.Runs), knobs); unproven != nil && len(reference.Runs) > 1 {
			return &Fault{Verdict: Unsafe, Reason: unproven.String(), Run: r}
		}
	}
	return nil
}

// changesCalls reports a knob that changes the subject's calls, and not only its environment.
func changesCalls(key string) bool {
	setting, _ := config.Lookup(key) // a case holds known keys only
	return setting.Effort > config.EnvironmentOnly
}

// An inspection looks at the newest run of a comparison for a reason to end it.
type inspection struct {
	comparison *Comparison
	run        *evidence.Run
	subject    subject.Subject
}

// fault returns nil if the comparison may go on.
func (i inspection) fault() *Fault {
	c, r := i.comparison, i.run
	ofReference, isFirst := r.Arm == ReferenceArm, len(c.Arm(r.Arm)) == 1
	fidelity := evidence.Runs{r}.Fidelity()
	switch {
	case !r.OK() && ofReference:
		return i.failed("the case to beat failed, in " + r.Failure())
	case !r.OK():
		return failure(i.subject, r)
	case r.Observation == nil || r.Seconds(evidence.Side(c.On)) <= 0:
		return i.failed(fmt.Sprintf("run %s has no %s time to compare; change goal-on", r.ID, c.On))
	case fidelity.IsUnusable():
		return i.failed("run " + r.ID + " is no faithful replay: " + fidelity.Why())
	case isFirst && ofReference && c.IsHypothesis():
		if hazard := r.Observation.Hazard(c.Candidate); hazard != nil {
			return notRun(hazard.Reason, r)
		}
	case isFirst && !ofReference:
		if fault := i.effects(); fault != nil {
			return fault
		}
	}
	return i.output()
}

func (i inspection) failed(reason string) *Fault {
	return &Fault{Verdict: Failed, Reason: reason, Run: i.run, OfReference: i.run.Arm == ReferenceArm}
}

// output compares the newest output of each case with that of the reference's first run.
func (i inspection) output() *Fault {
	references, candidate := i.comparison.Arm(ReferenceArm), i.comparison.Arm(CandidateArm).Newest()
	if len(references) == 0 {
		return nil
	}
	if i.run.Arm == ReferenceArm {
		if doubt := (evidence.Runs{references[0], i.run}).OutputDoubt(); doubt != nil {
			return i.failed(doubt.String())
		}
	}
	if candidate == nil {
		return nil
	}
	return ChangedOutput(candidate, references)
}

// effects ends a comparison in which no changed setting took effect. Otherwise it notes each setting that did not take
// full effect.
func (i inspection) effects() *Fault {
	c, idle := i.comparison, 0
	keys := c.Candidate.Differences(c.Reference)
	var unheeded []result.Effect
	var clauses []string
	for _, effect := range i.run.Observation.Effects(keys) {
		if effect.LacksFullEffect() {
			unheeded, clauses = append(unheeded, effect), append(clauses, EffectClause(c.Candidate, effect))
		}
		if effect.State == result.NotInEffect {
			idle++
		}
	}
	if idle > 0 && idle == len(keys) {
		return &Fault{Verdict: NotInEffect, Reason: strings.Join(clauses, ". "), Run: i.run}
	}
	c.Unheeded = unheeded
	return nil
}

// EffectClause says what became of one setting of a case.
func EffectClause(c config.Case, effect result.Effect) string {
	return fmt.Sprintf("%s is %s: %s", c.Assignment(effect.Key), effect.State, effect.Detail)
}
