package blocks

import (
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/timings"
)

// The sequential baseline is the first point of the baseline's own kind of scaling.
func newSequential(definition) (block, error) {
	return measuring{
		title: "Sequential baseline", runsSubject: true,
		wants: one(func(v *experiment.View) evidence.Want {
			alone := v.Subject.(subject.Model).Scaled(v.Baseline, v.Baseline.Scaling, 1) // the kind needs a model
			return v.Timed("sequential", alone)
		}),
		show: func(v *experiment.View, samples []evidence.Sample, b *model.Block) {
			timings.Show(v.Traits.Medium, samples[0], false, b)
		},
	}, nil
}
