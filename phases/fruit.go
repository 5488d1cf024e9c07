package phases

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/tuner"
	"hdf5lab/internal/units"
)

// A fruit is a change that a finding suggests, and that is safe to try.
type fruit struct {
	outcome.Finding
	idea string
	to   config.Case
}

// fruit returns the changes for the baseline, from the costliest finding down.
func (v *view) fruit() (all []fruit) {
	baseline := v.sample(v.baselineWant())
	if len(baseline.runs) == 0 {
		return nil
	}
	seen, allowed := map[string]bool{v.baseline.Identity(): true}, tuner.Search{Baseline: v.baseline, Choices: v.lab.Search}
	for _, f := range v.findings() {
		for _, idea := range f.Try {
			to, err := v.baseline.WithAll(tuner.Parse(idea))
			if !f.Minor && err == nil && !seen[to.Identity()] && allowed.Allows(to) && len(to.Refusals(v.site.Library)) == 0 && !v.vetoes(baseline.typical(), to) {
				all, seen[to.Identity()] = append(all, fruit{f, idea, to}), true
			}
		}
	}
	return all
}

// vetoes reports a case that is not to be proposed for the workload that a run shows.
func (v *view) vetoes(r *run, to config.Case) bool {
	restriped := !slices.Equal(tools.SetStripeArgs(to, "."), tools.SetStripeArgs(v.baseline, "."))
	// What the user lists is worth a try whatever the profile says.
	unlisted := to.Like(v.baseline, v.lab.Search.OwnKeys()...)
	return r.hazard(to) != "" || r.pointless(unlisted) || restriped && (v.site.Tools["lfs"] == "" || r.Mount.Type != "lustre")
}

func newFruit(definition) (block, error) { return onBaseline("Low-hanging fruit", showFruit), nil }

func showFruit(v *view, baseline sample, b *outcome.Block) {
	all, seconds := v.fruit(), baseline.time(total).Median
	if len(all) == 0 {
		b.Summary = "The findings suggest no change."
		return
	}
	// No change gains more than reaching the ceiling would; nor is a cost estimate good to better than a twentieth.
	least, _ := v.ceilingOf(total, baseline.typical())
	gain := func(f fruit) float64 { return max(1, seconds/max(seconds-f.CostS, least, seconds/20)) }
	b.Summary = fmt.Sprintf("%s, as yet estimates; the largest is %s, at %s.", units.Plural(len(all), "idea"), all[0].to.Change(v.baseline), units.Factor(gain(all[0])))
	for _, group := range []string{fileSystemGroup, hintGroup, hdf5Group} {
		table := &outcome.Table{Title: group, Columns: []string{"Change", "Estimated gain", "Effort", "Finding"}}
		for _, f := range all {
			if groupOf(f.idea) == group {
				table.Add(f.Runs, outcome.Text(f.to.Change(v.baseline)), outcome.Number(gain(f), units.Factor), outcome.Text(tuner.EffortOf(f.to.Over(v.baseline)).String()), outcome.Text(f.Title))
			}
		}
		if len(table.Rows) > 0 {
			b.Add(outcome.Part{Table: table})
		} else {
			b.Add(outcome.Part{Text: group + ": the findings suggest none."})
		}
	}
}

const fileSystemGroup, hintGroup, hdf5Group = "File system settings", "MPI-IO hints", "HDF5 settings"

func groupOf(idea string) string {
	switch {
	case strings.HasPrefix(idea, "stripe-"):
		return fileSystemGroup
	case strings.HasPrefix(idea, "hint.") || strings.HasPrefix(idea, "mca."):
		return hintGroup
	}
	return hdf5Group
}
