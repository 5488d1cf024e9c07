package phases

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/units"
)

var phaseTitles = []string{"Data gathering", "Diagnosis", "Plan", "Execution"}

func overview(v *view, blocks []outcome.Block, damaged []string) outcome.Overview {
	baseline := v.sample(v.baselineWant())
	o := outcome.Overview{Where: where(v, baseline), Caveats: append([]string{}, damaged...), Findings: []outcome.Finding{}, Next: "hdf5lab try KEY=VALUE"}
	for number := len(phaseTitles); number >= 1; number-- {
		phase := outcome.Phase{Number: number, Title: phaseTitles[number-1], State: phaseState(blocks, number)}
		o.Phases = slices.Insert(o.Phases, 0, phase)
		if phase.State != outcome.Done && phase.State != outcome.Skipped {
			o.Next = fmt.Sprintf("hdf5lab %s phase%d", either(v.site.Job.Nodes > 0, "submit", "run"), number)
		}
	}
	for _, state := range []outcome.State{outcome.Failed, outcome.Stale} {
		var names []string
		for _, b := range blocks {
			if b.State == state {
				names = append(names, b.Name)
			}
		}
		if names != nil {
			o.Caveats = append(o.Caveats, fmt.Sprintf("%s: %s.", map[outcome.State]string{outcome.Failed: "Failed", outcome.Stale: "Stale"}[state], strings.Join(names, ", ")))
		}
	}
	if others := len(slices.DeleteFunc(v.measured(), func(r *run) bool { return r.Site.Comparable(v.site) })); others > 0 {
		o.Caveats = append(o.Caveats, fmt.Sprintf("The environment changed: %s from another host, library, version of the program or set of variables left out.", units.Plural(others, "run")))
	}
	if v.baseline.Command != "" && v.winner() != nil {
		o.Next = execLine(v.baseline)
	}
	answer(v, baseline, &o)
	o.Findings = costliest(v.findings())
	for i, f := range o.Findings {
		o.Findings[i].Try = without(f.Try, v.refuted)
	}
	if v.winner() != nil && len(o.Findings) > 0 {
		o.FindingsLead = fmt.Sprintf("What slowed the baseline, out of its %s when it was diagnosed:", units.Seconds(baseline.time(total).Median))
	}
	return o
}

func where(v *view, baseline sample) []outcome.Fact {
	measured := v.measured()
	if len(measured) == 0 {
		return []outcome.Fact{}
	}
	last := measured[len(measured)-1]
	mount := last.Mount
	if len(baseline.runs) > 0 {
		mount = baseline.newest().Mount
	}
	return []outcome.Fact{
		{Name: "Host", Value: v.site.Host}, {Name: "File system", Value: cmp.Or(mount.Type, "unknown")},
		{Name: "Ranks", Value: units.Count(float64(baseline.Ranks())) + only(v.nodes(v.baseline) > 1, " on "+units.Plural(v.nodes(v.baseline), "node"))},
		{Name: "HDF5", Value: cmp.Or(v.library().HDF5, "unknown")}, {Name: "MPI", Value: cmp.Or(v.site.Library.MPI, "unknown")},
		{Name: "Date", Value: last.Started.UTC().Format(time.DateOnly)},
	}
}

// phaseState is the state that most needs attention. A phase with no blocks, or only skipped ones, is skipped.
func phaseState(blocks []outcome.Block, phase int) outcome.State {
	has := map[outcome.State]bool{}
	for _, b := range blocks {
		has[b.State] = has[b.State] || b.Phase == phase
	}
	if has[outcome.Pending] && has[outcome.Done] {
		has[outcome.Partial] = true
	}
	for _, state := range []outcome.State{outcome.Failed, outcome.Stale, outcome.Partial, outcome.Pending, outcome.Done} {
		if has[state] {
			return state
		}
	}
	return outcome.Skipped
}
