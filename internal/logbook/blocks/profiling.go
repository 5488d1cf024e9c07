package blocks

import (
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

// A profiling block runs the baseline once under a profiler. It blames the profiler for a crash that the baseline does
// not have without it.
type profiling struct{ measuring }

func newProfiling(
	title string, needs []string, probe func(experiment.Probes) evidence.Want, show func(*evidence.Run, *model.Block),
) profiling {
	return profiling{measuring{
		title: title, needs: needs, runsSubject: true, wants: probing(probe),
		show: func(_ *experiment.View, samples []evidence.Sample, b *model.Block) { show(samples[0].Newest(), b) },
	}}
}

func (p profiling) assess(v *experiment.View) model.Block {
	b := p.measuring.assess(v)
	if b.State == model.Failed && v.BaselineSample().Measured() {
		b.Summary = fmt.Sprintf("The baseline runs without %s, so the fault is the profiler's; "+
			"check that it was built for this MPI and HDF5. In %s", p.title, b.Summary)
	}
	return b
}

// showRequests shows the run of a profiler that counts the requests at each layer.
func showRequests(r *evidence.Run, b *model.Block) {
	p, err := r.Profile()
	if err != nil {
		b.State, b.Summary = model.Failed, fmt.Sprintf("run %s: %v", r.ID, err)
		return
	}
	requests := units.Count(p.POSIX.Calls()) + " requests to the file system"
	b.Summary = fmt.Sprintf("%s HDF5 calls became %s.", units.Count(p.HDF5.Calls()), requests)
	if p.HDF5.Calls() == 0 {
		b.Summary = requests + "; this build of the profiler does not see HDF5."
	}
	b.Warn(p.Notes...)
	b.Add(model.Part{Table: chart.LayerTable(p, []string{r.ID})})
}
