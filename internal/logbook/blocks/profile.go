package blocks

import (
	"fmt"
	"slices"

	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

func newProfile(definition) (block, error) {
	return onBaseline("The baseline's profile", showProfile), nil
}

// showProfile draws the most detailed profile that there is.
func showProfile(v *experiment.View, _ evidence.Sample, b *model.Block) {
	b.Summary = "There is no profile, since no HDF5 call was seen."
	for _, r := range slices.Backward(experiment.DiagnosisOf(v).Profiled) {
		if p, err := r.Profile(); err == nil {
			b.Summary = fmt.Sprintf("From %s, in run %s.", p.Source, r.ID)
			b.Warn(p.Notes...)
			b.Add(chart.Profile(p, []string{r.ID})...)
			return
		}
	}
}
