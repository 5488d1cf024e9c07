package blocks

import (
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/timings"
)

func newBaseline(definition) (block, error) {
	return measuring{
		title: "Baseline", runsSubject: true, wants: one(func(v *experiment.View) evidence.Want { return v.BaselineWant }),
		show: func(v *experiment.View, samples []evidence.Sample, b *model.Block) {
			timings.Show(v.Traits.Medium, samples[0], true, b)
		},
	}, nil
}
