package blocks

import (
	"fmt"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/model"
)

func newH5dump(definition) (block, error) {
	return inspecting("h5dump -pBH", func(v *experiment.View, _ *evidence.Run, _ *model.Block) string {
		if files := v.Baseline.Benchmark(); subject.IsModel(v.Subject) {
			return fmt.Sprintf("The baseline's file: %s of %v, %s.", units.Plural(files.Datasets(), "dataset"),
				files.Shape(), v.Baseline.Layout)
		}
		return fmt.Sprintf("The structure of the %s's first file.", v.Traits.Medium)
	}), nil
}

// inspecting is a block that runs a tool on the baseline's file, and shows its output under a summary.
func inspecting(command string, summarise func(*experiment.View, *evidence.Run, *model.Block) string) measuring {
	words := strings.Fields(command)
	tool := words[0]
	return measuring{
		title: command, needs: []string{tool}, runsSubject: true,
		wants: probing(func(p experiment.Probes) evidence.Want { return p.Inspection(tool, words[1:]...) }),
		show: func(v *experiment.View, samples []evidence.Sample, b *model.Block) {
			r := samples[0].Newest()
			output := r.Excerpt(tool+".out", evidence.ExcerptBytes)
			if output == "" {
				b.Summary = "No HDF5 file was seen to be written."
				return
			}
			b.Summary = summarise(v, r, b)
			namesDatasets := !subject.IsModel(v.Subject)
			b.Add(model.Part{Raw: &model.Raw{Title: "Output of " + tool, Text: output, IsPrivate: namesDatasets}})
		},
	}
}
