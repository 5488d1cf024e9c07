package experiment

import (
	"cmp"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/tools"
)

// Profiled returns the runs that profile the baseline, least detailed first: its median run, then the profilers'.
func (v *View) Profiled() (runs evidence.Runs) {
	for _, w := range []evidence.Want{v.baselineWant, v.RecorderWant(), v.DarshanWant()} {
		if s := v.Sample(w); s.Measured() {
			runs = append(runs, s.Typical())
		}
	}
	return runs
}

// Findings ranks those of the baseline's own counters, whose times are true, with those that only a profiler sees.
func (v *View) Findings() (all []diagnose.Finding) {
	profiled := v.Profiled()
	for _, r := range profiled {
		p, err := r.Profile()
		if err != nil {
			continue // its own block reports that
		}
		if r.Observation != nil && subject.IsModel(v.Subject) {
			v.addContext(p)
		}
		for _, f := range diagnose.Findings(p) {
			if !slices.ContainsFunc(all, func(known diagnose.Finding) bool { return known.Rule == f.Rule }) {
				f.Runs = []string{r.ID}
				f.Try = slices.DeleteFunc(f.Try, func(idea cure.Cure) bool { return !v.worthShowing(profiled[0], idea) })
				all = append(all, f)
			}
		}
	}
	// A symptom stays behind its cause.
	costs := map[string]float64{}
	for _, f := range all {
		costs[f.Rule] = cmp.Or(costs[f.Cause], f.CostS)
	}
	slices.SortStableFunc(all, func(a, b diagnose.Finding) int { return cmp.Compare(costs[b.Rule], costs[a.Rule]) })
	return all
}

// worthShowing reports an idea that applies to the subject, is safe for it, and has something to work on.
func (v *View) worthShowing(baseline *evidence.Run, idea cure.Cure) bool {
	to, err := v.Baseline.WithAll(idea.Settings())
	if err != nil || v.foreignSetting(to) != "" {
		return false
	}
	seen := baseline.Observation
	return seen == nil || seen.Hazard(to) == "" && !seen.Pointless(to) && !v.unprovable(to)
}

// addContext gives the baseline's profile what other blocks have measured.
func (v *View) addContext(p *profile.Profile) {
	if r := v.Sample(v.InspectionWant("h5stat")).Newest(); r != nil {
		if space, err := r.FileSpace(); err == nil {
			p.FileSpace = &space
		}
	}
	for _, w := range v.ScalingWants(v.Baseline.Scaling) {
		if rate := v.Sample(w).Rate(evidence.Total); rate.Bounded {
			point := profile.ScalingPoint{Ranks: int(w.Ranks()), Rate: rate.Median, Low: rate.Low, High: rate.High}
			p.Scaling = append(p.Scaling, point)
		}
	}
}

// A Proposal is a change that a finding suggests, and that is safe to try.
type Proposal struct {
	diagnose.Finding
	Case config.Case
}

// Proposals returns the changes for the baseline, from the costliest finding down.
func (v *View) Proposals() (all []Proposal) {
	baseline := v.BaselineSample()
	if !baseline.Measured() {
		return nil
	}
	seen := map[string]bool{v.baselineID: true}
	for _, f := range v.Findings() {
		for _, idea := range f.Try {
			to, _ := v.Baseline.WithAll(idea.Settings()) // a finding keeps only ideas that apply
			if f.Minor || seen[to.Identity()] {
				continue
			}
			if v.limits().Allows(to) && v.Refusal(to) == "" && !v.vetoes(baseline.Typical(), to) {
				seen[to.Identity()] = true
				all = append(all, Proposal{f, to})
			}
		}
	}
	return all
}

// vetoes reports a case that is not to be proposed for the subject that a timed run of the baseline shows.
func (v *View) vetoes(baseline *evidence.Run, to config.Case) bool {
	restriped := !slices.Equal(tools.SetStripeArgs(to, nil, "."), tools.SetStripeArgs(v.Baseline, nil, "."))
	if restriped && (v.Site.Tools["lfs"] == "" || baseline.Mount.Type != "lustre") {
		return true
	}
	// What the user lists is worth a try whatever the profile says.
	unlisted := to.Like(v.Baseline, v.Lab.Search.OwnKeys()...)
	return baseline.Observation.Hazard(to) != "" || baseline.Observation.Pointless(unlisted) || v.unprovable(to)
}

// unprovable reports a case that can change data, where not even the baseline's runs compare with each other.
func (v *View) unprovable(to config.Case) bool {
	runs, keys := v.BaselineSample().Runs, to.Differences(v.Baseline)
	return len(runs) > 1 && !v.Traits.CheckedLater && unproven(runs.Newest().Observation.Compare(stable(runs)), keys) != ""
}
