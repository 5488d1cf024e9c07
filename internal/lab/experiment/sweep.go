package experiment

import (
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
)

// A Sweep is several cases to time, grouped by whether they may run and whether their times count.
type Sweep struct {
	// Wants are the cases that count.
	Wants []evidence.Want
	// Skipped cannot run, or repeat an earlier case. Unsafe would change the data, or did.
	Skipped, Unsafe []Exclusion
	// References are run first. They show what is safe, and what the output should be.
	References []evidence.Want
	// Doubt is set if no output can be compared, and so no case runs.
	Doubt *evidence.OutputDoubt
	// Unmeasured is a reference that has no good run, so that the output of some cases was not compared.
	Unmeasured *evidence.Sample

	view *View
}

// An Exclusion is a case that is left out, and why.
type Exclusion struct {
	Label, Reason string
	Runs          []string
}

// SweepOf groups cases. It skips one that measures the same as an earlier one, such as two chunk shapes of a contiguous
// layout. Where the subject has its own output, each case has to pass the checks of a hypothesis.
func SweepOf(v *View, wants []evidence.Want) *Sweep {
	s, labelOf := &Sweep{view: v}, map[string]string{}
	for _, w := range wants {
		if refusal := v.Refusal(w.Case); refusal != nil {
			s.Skipped = append(s.Skipped, Exclusion{Label: w.Label, Reason: refusal.Reason})
		} else if twin, seen := labelOf[w.Key]; seen {
			reason := "it differs from " + twin + " only in settings that have no effect"
			s.Skipped = append(s.Skipped, Exclusion{Label: w.Label, Reason: reason})
		} else {
			labelOf[w.Key] = w.Label
			s.admit(w)
		}
	}
	if s.Doubt != nil {
		s.Wants = nil
	}
	return s
}

// admit adds a case as safe or as unsafe. It is checked against its reference, which
// does the same work with the baseline's knobs.
func (s *Sweep) admit(w evidence.Want) {
	v := s.view
	knobs := slices.DeleteFunc(w.Case.Differences(v.Baseline), func(key string) bool { return !evidence.OnlyKnobs(key) })
	if !v.Traits.RunsProgram || len(knobs) == 0 {
		s.Wants = append(s.Wants, w)
		return
	}
	reference := v.Sample(s.referenceWant(w.Case, knobs))
	if !slices.ContainsFunc(s.References, func(known evidence.Want) bool { return known.Key == reference.Key }) {
		s.References = append(s.References, reference.Want)
		if doubt := reference.OutputDoubt(); doubt != nil {
			s.Doubt = doubt
		}
	}
	own := v.Sample(w)
	if v.Again && v.done(w) == 0 {
		own = evidence.Sample{Want: w} // its runs are about to be replaced
	}
	if !reference.Measured() && (own.Measured() || reference.Failed != nil) {
		s.Unmeasured = &reference
	}
	if fault := compare.SampleFault(v.Subject, own, reference, knobs); fault != nil {
		s.Unsafe = append(s.Unsafe, Exclusion{w.Label, fault.Reason, []string{fault.Run.ID}})
	} else {
		s.Wants = append(s.Wants, w)
	}
}

func (s *Sweep) referenceWant(c config.Case, knobs []string) evidence.Want {
	v := s.view
	reference := c.Like(v.Baseline, knobs...)
	// Two runs show whether the output is the same each time.
	reference.Repeats = 2
	if change := reference.Change(v.Baseline); change != "" {
		return v.Timed("baseline with "+change, reference)
	}
	reference.Repeats = max(2, v.Baseline.Repeats)
	return v.Timed("baseline", reference)
}

// Plan returns the missing runs of the references, then those of the cases.
func (s *Sweep) Plan() []store.Trial {
	return append(s.view.Missing(s.References...), s.view.Missing(s.Wants...)...)
}
