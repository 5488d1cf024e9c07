package phases

import (
	"cmp"
	"fmt"
	"slices"

	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/tuner"
	"hdf5lab/internal/units"
)

// onBaseline is a block that needs the baseline, and so measures it if no earlier block has.
func onBaseline(title string, show func(v *view, baseline sample, b *outcome.Block)) measuring {
	return measuring{
		title: title, needs: benchmarkNeeds, wants: func(v *view) []want { return []want{v.baselineWant()} },
		show: func(v *view, samples []sample, b *outcome.Block) {
			b.Warnings = nil // the baseline's own block has them
			show(v, samples[0], b)
		},
	}
}

func newFindings(definition) (block, error) {
	return onBaseline("Findings", func(v *view, _ sample, b *outcome.Block) {
		if b.Summary = showFindings(v.findings(), b); v.baseline.Command != "" && v.library().HDF5 == "" {
			b.Summary = "Nothing can be diagnosed, since no HDF5 call was seen."
		}
	}), nil
}

func newProfile(definition) (block, error) {
	return onBaseline("The baseline's profile", showProfile), nil
}

// profiles returns the runs that have a profile of the baseline: its median run, then those under profilers.
func (v *view) profiles() []*run {
	var runs []*run
	for _, w := range []want{v.baselineWant(), v.recorderWant(), v.darshanWant()} {
		if s := v.sample(w); len(s.runs) > 0 {
			runs = append(runs, s.typical())
		}
	}
	return runs
}

// showProfile draws the most detailed profile that there is.
func showProfile(v *view, _ sample, b *outcome.Block) {
	b.Summary = "There is no profile, since no HDF5 call was seen."
	for _, r := range slices.Backward(v.profiles()) {
		if p, err := r.profile(); err == nil {
			b.Summary = fmt.Sprintf("From %s, in run %s.", p.Source, r.ID)
			warn(b, p.Notes...)
			b.Add(pictures(p, []string{r.ID})...)
			return
		}
	}
}

// findings are those of the baseline's own counters, whose times are true, and then those that only a profiler sees.
func (v *view) findings() []outcome.Finding {
	var all []outcome.Finding
	profiles := v.profiles()
	for i, r := range profiles {
		p, err := r.profile()
		if err != nil {
			continue // its own block reports that
		}
		if i == 0 && v.baseline.Command == "" {
			v.addContext(p)
		}
		for _, f := range diagnose.Findings(p) {
			f.Try = without(f.Try, func(idea string) bool { return v.unsound(profiles[0], idea) })
			if f.Runs = []string{r.ID}; !slices.ContainsFunc(all, func(known outcome.Finding) bool { return known.Rule == f.Rule }) {
				all = append(all, f)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b outcome.Finding) int { return cmp.Compare(b.CostS, a.CostS) })
	return all
}

// unsound reports an idea that is not to be shown, since it is unsafe for the workload or has no hold on it.
func (v *view) unsound(baseline *run, idea string) bool {
	to, err := v.baseline.WithAll(tuner.Parse(idea))
	return err != nil || baseline.hazard(to) != "" || baseline.pointless(to)
}

// findings returns what the run's own counters show.
func (r *run) findings() []outcome.Finding {
	if r.found == nil {
		if p, err := r.profile(); err == nil {
			r.found = diagnose.Findings(p)
		}
	}
	return r.found
}

// addContext gives the baseline's profile what other blocks have measured.
func (v *view) addContext(p *diagnose.Profile) {
	if s := v.sample(v.inspection("h5stat")); len(s.runs) > 0 {
		if space, err := s.newest().fileSpace(); err == nil {
			p.FileSpace = &space
		}
	}
	for _, w := range v.scalingWants(v.baseline.Scaling) {
		if rate := v.sample(w).rate(total); rate.Bounded {
			p.Scaling = append(p.Scaling, diagnose.ScalingPoint{Ranks: int(w.Ranks()), Rate: rate.Median, Low: rate.Low, High: rate.High})
		}
	}
}

// showFindings folds the cheap ones away, and returns the summary.
func showFindings(findings []outcome.Finding, b *outcome.Block) string {
	worthwhile := without(findings, func(f outcome.Finding) bool { return f.Minor })
	b.Add(outcome.Part{Findings: worthwhile, Cheap: without(findings, func(f outcome.Finding) bool { return !f.Minor })})
	if len(worthwhile) == 0 {
		return "No rule finds a fault worth fixing."
	}
	first := worthwhile[0]
	return fmt.Sprintf("%s; the costliest is %s, at about %s.", units.Plural(len(worthwhile), "finding"), first.Rule, units.Seconds(first.CostS))
}

// costliest returns the first screen's findings. Of two that count the same seconds, it keeps the first,
// unless that is only the symptom of one that explains most of it.
func costliest(findings []outcome.Finding) []outcome.Finding {
	const shown = 3
	top := []outcome.Finding{}
	for _, f := range findings {
		twin := slices.ContainsFunc(top, func(kept outcome.Finding) bool {
			return kept.Rule == f.Overlaps || kept.Overlaps == f.Rule || f.Overlaps != "" && kept.Overlaps == f.Overlaps
		})
		explained := len(f.Overlaps) > 0 && slices.ContainsFunc(findings, func(cause outcome.Finding) bool {
			return cause.Rule == f.Overlaps && cause.Overlaps != f.Rule && !cause.Minor && cause.CostS > f.CostS/2
		})
		if !f.Minor && !twin && !explained && len(top) < shown {
			top = append(top, f)
		}
	}
	return top
}
