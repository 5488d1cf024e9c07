package blocks

import (
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

func newFindings(definition) (block, error) { return onBaseline("Findings", showFindings), nil }

func showFindings(v *experiment.View, baseline evidence.Sample, b *model.Block) {
	diagnosis := experiment.DiagnosisOf(v)
	lines, _ := diagnosis.Lines()
	b.Add(chart.SlowLines(lines, baseline.IDs())...)
	b.Summary = b.AddFindings(diagnosis.Findings(), lines...)
	showSource(v, b)
	if baseline.Newest().Policy.WholeRun {
		b.Summary = "Nothing can be diagnosed, since no HDF5 call was seen."
	}
}
