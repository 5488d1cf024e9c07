package blocks

import (
	"fmt"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/logbook/model"
)

func newFruit(definition) (block, error) { return onBaseline("Low-hanging fruit", showFruit), nil }

const fileSystemGroup, hintGroup, hdf5Group = "File system settings", "MPI-IO hints", "HDF5 settings"

// groupOf takes the first key that a proposal changes.
func groupOf(key string) string {
	switch {
	case strings.HasPrefix(key, "stripe-"):
		return fileSystemGroup
	case strings.HasPrefix(key, "hint.") || strings.HasPrefix(key, "mca."):
		return hintGroup
	}
	return hdf5Group
}

func showFruit(v *experiment.View, baseline evidence.Sample, b *model.Block) {
	proposals, seconds := experiment.DiagnosisOf(v).Proposals(), baseline.Time(evidence.Total).Median
	if len(proposals) == 0 {
		b.Summary = "The findings suggest no change."
		return
	}
	// No estimate of a cost is good to better than a twentieth, and no change gains more than reaching the ceiling would.
	leastS := seconds / 20
	if ceiling := experiment.StorageOf(v).CeilingOf(evidence.Total, baseline.Typical()); ceiling.Holds() {
		leastS = max(leastS, ceiling.Median)
	}
	gain := func(p experiment.Proposal) model.Cell {
		return model.Number(max(1, seconds/max(seconds-p.CostS, leastS)), units.Factor)
	}
	b.Summary = fmt.Sprintf("%s, as yet estimates; the largest is %s, at %s.",
		units.Plural(len(proposals), "idea"), proposals[0].Case.Change(v.Baseline), gain(proposals[0]).Text)
	for _, group := range []string{fileSystemGroup, hintGroup, hdf5Group} {
		table := &model.Table{Title: group, Columns: []string{"Change", "Estimated gain", "Effort", "Finding"}}
		for _, p := range proposals {
			if keys := p.Case.Differences(v.Baseline); groupOf(keys[0]) == group {
				effort := tuner.EffortOf(p.Case.Over(v.Baseline)).String()
				table.Add(p.Runs, model.Text(p.Case.Change(v.Baseline)), gain(p), model.Text(effort), model.Text(p.Title))
			}
		}
		addTable(b, table)
		if len(table.Rows) == 0 {
			b.Add(model.Part{Text: group + ": the findings suggest none."})
		}
	}
}
