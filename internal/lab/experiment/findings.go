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
)

// A Diagnosis is what the rules see in the baseline.
type Diagnosis struct {
	// Profiled has the runs that profile the baseline, least detailed first: its median run, then the profilers'.
	Profiled evidence.Runs

	view *View
}

// DiagnosisOf gathers the profiles of the baseline.
func DiagnosisOf(v *View) Diagnosis {
	d, probes := Diagnosis{view: v}, ProbesOf(v)
	for _, w := range []evidence.Want{v.BaselineWant, probes.Recorder(), probes.Darshan()} {
		if s := v.Sample(w); s.Measured() {
			d.Profiled = append(d.Profiled, s.Typical())
		}
	}
	return d
}

// Findings ranks the findings from the baseline's own counters, together with those that only a profiler sees. Where
// both have a rule, the baseline's is kept, since no profiler has changed its times.
func (d Diagnosis) Findings() (all []diagnose.Finding) {
	for _, r := range d.Profiled {
		p, err := r.Profile()
		if err != nil {
			continue // its own block reports that
		}
		if r.Observation != nil && subject.IsModel(d.view.Subject) {
			d.addContext(p)
		}
		for _, f := range diagnose.Findings(p) {
			if !slices.ContainsFunc(all, func(known diagnose.Finding) bool { return known.Rule == f.Rule }) {
				f.Runs = []string{r.ID}
				f.Try = slices.DeleteFunc(f.Try, func(idea cure.Cure) bool { return !d.worthShowing(idea) })
				all = append(all, f)
			}
		}
	}
	// A finding that is a symptom is sorted by the cost of its cause, so that it follows that.
	costs := map[string]float64{}
	for _, f := range all {
		costs[f.Rule] = cmp.Or(costs[f.Cause], f.CostS)
	}
	slices.SortStableFunc(all, func(a, b diagnose.Finding) int { return cmp.Compare(costs[b.Rule], costs[a.Rule]) })
	return all
}

// Lines explains the slow lines of the baseline's program, and says whether most of its run is outside I/O.
func (d Diagnosis) Lines() (lines []diagnose.Line, outside string) {
	if len(d.Profiled) > 0 {
		if p, err := d.Profiled[0].Profile(); err == nil {
			return diagnose.Lines(p, d.Findings()), diagnose.Outside(p)
		}
	}
	return []diagnose.Line{}, ""
}

// ProgramIOS is the time of the baseline's program in HDF5 and in the packages above it, or 0 if that is not known.
func (d Diagnosis) ProgramIOS() (seconds float64) {
	if len(d.Profiled) == 0 {
		return 0
	}
	p, err := d.Profiled[0].Profile()
	if err != nil {
		return 0
	}
	if !p.Replayed {
		return d.view.BaselineSample().Time(evidence.Total).Median + p.WrapperS
	}
	for _, line := range p.AllLines() {
		seconds += line.Seconds
	}
	return seconds
}

// worthShowing reports an idea that applies to the subject, is safe for it, and has something to work on.
func (d Diagnosis) worthShowing(idea cure.Cure) bool {
	v := d.view
	to, err := v.Baseline.WithAll(idea.Settings())
	if err != nil || v.foreignSetting(to) != nil {
		return false
	}
	seen := d.Profiled[0].Observation
	return seen == nil || seen.Hazard(to) == nil && !seen.Pointless(to) && !VetoOf(v).IsUnprovable(to)
}

// addContext gives the baseline's profile what other blocks have measured.
func (d Diagnosis) addContext(p *profile.Profile) {
	v, probes := d.view, ProbesOf(d.view)
	if r := v.Sample(probes.Inspection("h5stat")).Newest(); r != nil {
		if space, err := r.FileSpace(); err == nil {
			p.FileSpace = &space
		}
	}
	for _, w := range probes.Scaling(v.Baseline.Scaling) {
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
func (d Diagnosis) Proposals() (all []Proposal) {
	v := d.view
	if !v.BaselineSample().Measured() {
		return nil
	}
	seen, veto := map[string]bool{v.BaselineID: true}, VetoOf(v)
	for _, f := range d.Findings() {
		for _, idea := range f.Try {
			to, _ := v.Baseline.WithAll(idea.Settings()) // a finding keeps only ideas that apply
			if f.Minor || seen[to.Identity()] {
				continue
			}
			if v.Limits().Allows(to) && v.Refusal(to) == nil && !veto.Forbids(to) {
				seen[to.Identity()] = true
				all = append(all, Proposal{f, to})
			}
		}
	}
	return all
}
