package experiment

import (
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
)

// A Sweep is several cases to time, sorted by whether they may run and whether their times count.
type Sweep struct {
	// Wants are the cases that count.
	Wants []evidence.Want
	// Skipped cannot run, or repeat an earlier case. Unsafe would change the data, or did.
	Skipped, Unsafe []Exclusion
	// References are run first. They show what is safe, and what the output should be.
	References []evidence.Want
	// Doubt says why no output can be compared, and so no case runs. Unchecked says why some were not compared.
	Doubt, Unchecked string
}

// An Exclusion is a case that is left out, and why.
type Exclusion struct {
	Label, Reason string
	Runs          []string
}

// Sweep sorts cases. It skips one that measures the same as an earlier one, such as two chunk shapes of a contiguous
// layout. Where the subject has its own output, each case has to pass the checks of a hypothesis.
func (v *View) Sweep(wants []evidence.Want) (s Sweep) {
	labelOf, references := map[string]string{}, map[string]bool{}
	for _, w := range wants {
		if refusal := v.Refusal(w.Case); refusal != "" {
			s.Skipped = append(s.Skipped, Exclusion{Label: w.Label, Reason: refusal})
		} else if twin, seen := labelOf[w.Key]; seen {
			reason := "it differs from " + twin + " only in settings that have no effect"
			s.Skipped = append(s.Skipped, Exclusion{Label: w.Label, Reason: reason})
		} else {
			labelOf[w.Key] = w.Label
			v.admit(&s, w, references)
		}
	}
	if s.Doubt != "" {
		s.Wants = nil
	}
	return s
}

// admit adds a case as safe or as unsafe. It is checked against its reference, which
// does the same work with the baseline's knobs.
func (v *View) admit(s *Sweep, w evidence.Want, references map[string]bool) {
	knobs := slices.DeleteFunc(w.Case.Differences(v.Baseline), func(key string) bool { return !evidence.OnlyKnobs(key) })
	if !v.Traits.RunsProgram || len(knobs) == 0 {
		s.Wants = append(s.Wants, w)
		return
	}
	reference := v.Sample(v.referenceWant(w.Case, knobs))
	if !references[reference.Key] {
		references[reference.Key] = true
		s.References = append(s.References, reference.Want)
		if doubt := reference.OutputDoubt(); doubt != "" {
			s.Doubt = usertext.Sentence(doubt)
		}
	}
	own := v.Sample(w)
	if v.Again && v.done(w) == 0 {
		own = evidence.Sample{Want: w} // its runs are about to be replaced
	}
	if !reference.Measured() && (own.Measured() || reference.Failed != nil) {
		s.Unchecked = "The output of these cases was not compared, since the baseline has not been measured."
		if reference.Failed != nil {
			s.Unchecked = "The output of these cases was not compared, since the baseline failed, in " +
				reference.Failed.Failure() + "."
		}
	}
	if fault := v.faultOf(own, reference, knobs); fault != nil {
		s.Unsafe = append(s.Unsafe, Exclusion{w.Label, fault.Reason, []string{fault.Run.ID}})
	} else {
		s.Wants = append(s.Wants, w)
	}
}

func (v *View) referenceWant(c config.Case, knobs []string) evidence.Want {
	reference := c.Like(v.Baseline, knobs...)
	// Two runs show whether the output is the same each time.
	reference.Repeats = 2
	if change := reference.Change(v.Baseline); change != "" {
		return v.Timed("baseline with "+change, reference)
	}
	reference.Repeats = max(2, v.Baseline.Repeats)
	return v.Timed("baseline", reference)
}

// faultOf returns why a case is unsafe, or nil.
func (v *View) faultOf(own, reference evidence.Sample, knobs []string) *Fault {
	if own.Failed != nil && v.Subject.ChangedData(own.Failed) {
		return failure(v.Subject, own.Failed)
	}
	if !reference.Measured() {
		if reference.Failed != nil && slices.ContainsFunc(knobs, needsCalls) {
			return notRun("the baseline failed, and so cannot show that it is safe", reference.Failed)
		}
		return nil
	}
	first := reference.Runs[0]
	if hazard := first.Observation.Hazard(own.Case); hazard != "" {
		return notRun(hazard, first)
	}
	for _, r := range own.Runs {
		if fault := changedOutput(stable(reference.Runs), r); fault != nil {
			return fault
		}
		if reason := unproven(r.Observation.Compare(stable(reference.Runs)), knobs); reason != "" && len(reference.Runs) > 1 {
			return &Fault{Verdict: compare.Unsafe, Reason: reason, Run: r}
		}
	}
	return nil
}

// needsCalls reports a knob that changes the subject's calls, and not only its environment.
func needsCalls(key string) bool {
	setting, _ := config.Lookup(key) // a case holds known keys only
	return setting.Effort > config.EnvironmentOnly
}

// PlanSweep returns the missing runs of the references, then those of the cases.
func (v *View) PlanSweep(s Sweep) []store.Trial {
	return append(v.Missing(s.References...), v.Missing(s.Wants...)...)
}
