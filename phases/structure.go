package phases

import (
	"fmt"

	"hdf5lab/internal/inject"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/units"
)

// inspection writes the baseline's file once more and runs a tool on it. It is not a timing.
func (v *view) inspection(tool string, flags ...string) want {
	c := v.baseline
	if c.Command != "" {
		// The list holds a library and then a file, each ended by a zero byte.
		const onFirstFile = `file=$(tr '\0' '\n' < ` + inject.WrittenFile + ` | sed -n 2p); [ ! -f "$file" ] || exec "$@" "$file"`
		inspect := record.Command{Name: tool, Argv: append([]string{"sh", "-c", onFirstFile, "sh", v.program(tool)}, flags...)}
		trial := v.ownProgram(tool, inject.Launch{Case: c}, inspect)
		trial.Kind, trial.Keep = tool, nil
		return want{trial, 1}
	}
	c.HDF5File = "baseline.h5"
	c, _ = c.WithAll(map[string]string{"sync": "false", "cold-read": "false", "verify": "false", "delay": "0"})
	if c.Filtered() {
		c.Verify = v.baseline.Verify // it chooses the data, and so the size of the file
	}
	trial := v.benchmark(tool, c)
	trial.Kind = tool
	trial.Commands = append(trial.Commands, record.Command{Name: tool, Argv: append(append([]string{v.program(tool)}, flags...), c.FileName(1, 0))})
	return want{trial, 1}
}

func newH5dump(definition) (block, error) {
	return measuring{
		title: "h5dump -pBH", needs: append([]string{"h5dump"}, benchmarkNeeds...),
		wants: func(v *view) []want { return []want{v.inspection("h5dump", "-pBH")} },
		show: func(_ *view, samples []sample, b *outcome.Block) {
			c := samples[0].Case
			b.Summary = fmt.Sprintf("The baseline's file: %s of %v, %s.", units.Plural(c.Datasets(), "dataset"), c.Shape(), c.Layout)
			if c.Command != "" {
				b.Summary = "The structure of the program's first file."
			}
			showToolOutput("h5dump", samples[0].newest(), b)
		},
	}, nil
}

func newH5stat(definition) (block, error) {
	return measuring{
		title: "h5stat", needs: append([]string{"h5stat"}, benchmarkNeeds...),
		wants: func(v *view) []want { return []want{v.inspection("h5stat")} }, show: showH5stat,
	}, nil
}

func (r *run) fileSpace() (tools.FileSpace, error) {
	output, err := r.Read("h5stat.out")
	if err != nil {
		return tools.FileSpace{}, err
	}
	return tools.ParseH5stat(output)
}

func showH5stat(_ *view, samples []sample, b *outcome.Block) {
	r := samples[0].newest()
	if space, err := r.fileSpace(); err != nil || space.Total == 0 {
		b.Summary = "The output of h5stat has no summary of the file's space."
	} else {
		b.Summary = fmt.Sprintf("%s of data and %s of metadata, which is %s of the file.", units.Bytes(space.Raw), units.Bytes(space.Metadata), units.Percent(space.Metadata/space.Total))
		if unused := space.Total - space.Raw - space.Metadata; unused > space.Total/4 {
			warn(b, fmt.Sprintf("%s of the file's %s holds nothing. Alignment and paging leave such gaps; a higher alignment-threshold spares small objects.", units.Bytes(unused), units.Bytes(space.Total)))
		}
	}
	showToolOutput("h5stat", r, b)
}

func showToolOutput(tool string, r *run, b *outcome.Block) {
	if text := r.Excerpt(tool+".out", excerptBytes); text != "" {
		b.Add(outcome.Part{Raw: &outcome.Raw{Title: "Output of " + tool, Text: text}})
	} else {
		b.Summary = "No HDF5 file was seen to be written."
	}
}
