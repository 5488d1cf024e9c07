package blocks

import (
	"hdf5lab/internal/evidence"
	"hdf5lab/internal/experiment"
	"hdf5lab/internal/outcome"
)

func newBaseline(definition) (block, error) {
	return measuring{
		title: "Baseline", runsSubject: true, wants: one((*experiment.View).BaselineWant),
		show: func(v *experiment.View, samples []evidence.Sample, b *outcome.Block) {
			v.Subject.Show(samples[0], true, b)
		},
	}, nil
}
