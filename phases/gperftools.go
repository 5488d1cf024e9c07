package phases

import (
	"fmt"
	"slices"

	"hdf5lab/internal/cpuprofile"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/units"
)

const profilePattern = "rank-*.pb.gz"

func newGperftools(definition) (block, error) {
	wanted := func(v *view) want {
		trial := v.profiled("gperftools", nil, nil, "--gperftools", v.program("gperftools"))
		trial.Keep = []string{profilePattern}
		return want{trial, 1}
	}
	return newProfiler("gperftools", []string{"gperftools"}, wanted, showSamples), nil
}

func showSamples(r *run, b *outcome.Block) {
	const ranksShown, fewSamples = 4, 100
	names := r.Files(profilePattern)
	var ranks []cpuprofile.Summary
	for _, name := range names[:min(len(names), ranksShown)] {
		data, err := r.Read(name)
		var summary cpuprofile.Summary
		if err == nil {
			summary, err = cpuprofile.Summarise(data)
		}
		if err != nil {
			b.State, b.Summary = outcome.Failed, fmt.Sprintf("run %s: %s: %v", r.ID, name, err)
			return
		}
		ranks = append(ranks, summary)
	}
	if len(ranks) == 0 || ranks[0].Root.Total == 0 {
		b.Summary = "The run was too short to be sampled."
		return
	}
	first := ranks[0]
	b.Summary = fmt.Sprintf("%s of rank 0's %s samples are in: %s.", units.Percent(first.Libraries[0].Self/first.Root.Total), units.Count(first.Root.Total), first.Libraries[0].Name)
	if first.Root.Total < fewSamples {
		warn(b, "So few samples give only a rough picture; a larger workload gives more.")
	}
	chart, libraries := libraryChart(ranks, r)
	b.Add(outcome.Part{Chart: chart}, outcome.Part{Table: topFunctions(first, r)})
	for rank, summary := range ranks {
		flame := &outcome.Flame{Title: fmt.Sprintf("Flame graph of rank %d", rank)}
		addFrames(flame, summary.Root, 0, 0, summary.Root.Total, libraries)
		b.Add(outcome.Part{Flame: flame})
	}
	b.Add(outcome.Part{Text: fmt.Sprintf("Samples are taken by the wall clock, but a wait that cannot be interrupted, such as a sync, counts as one. "+
		"Each of the %s has its profile in runs/%s: `go tool pprof -callgrind rank-0.pb.gz` turns one into callgrind's format.", units.Plural(len(names), "rank"), r.ID)})
}

// libraryChart also returns the libraries in the order of their colours.
func libraryChart(ranks []cpuprofile.Summary, r *run) (*outcome.Chart, []string) {
	var libraries, labels []string
	for _, summary := range ranks {
		for _, library := range summary.Libraries {
			if !slices.Contains(libraries, library.Name) {
				libraries = append(libraries, library.Name)
			}
		}
	}
	var shares [][]float64
	for rank, summary := range ranks {
		labels, shares = append(labels, fmt.Sprint("rank ", rank)), append(shares, make([]float64, len(libraries)))
		for _, library := range summary.Libraries {
			shares[rank][slices.Index(libraries, library.Name)] = library.Self / summary.Root.Total
		}
	}
	chart := stackChart("Time by library", shareAxis, labels, libraries, shares, []string{r.ID})
	chart.Reading = fmt.Sprintf("The busiest function of rank 0 is %s, with %s.", ranks[0].Functions[0].Name, units.Percent(ranks[0].Functions[0].Self/ranks[0].Root.Total))
	return chart, libraries
}

func topFunctions(summary cpuprofile.Summary, r *run) *outcome.Table {
	const shown = 8
	table := &outcome.Table{Title: "Top functions of rank 0", Columns: []string{"Function", "Library", "In it", "With its callees"}}
	for _, f := range summary.Functions[:min(shown, len(summary.Functions))] {
		table.Add([]string{r.ID}, outcome.Text(f.Name), outcome.Text(f.Library), outcome.Number(f.Self/summary.Root.Total, units.Percent), outcome.Number(f.Total/summary.Root.Total, units.Percent))
	}
	return table
}

// addFrames leaves out what is too narrow to see. left and samples are counts of samples.
func addFrames(flame *outcome.Flame, frame *cpuprofile.Frame, depth int, left, samples float64, libraries []string) {
	const narrowest, deepest, grey = 0.005, 40, 5
	if samples == 0 || frame.Total < narrowest*samples || depth > deepest {
		return
	}
	colour := slices.Index(libraries, frame.Library)
	if colour < 0 || colour > grey {
		colour = grey
	}
	flame.Depth = max(flame.Depth, depth+1)
	flame.Frames = append(flame.Frames, outcome.FlameFrame{
		Name: frame.Name, Detail: units.Percent(frame.Total / samples), Depth: depth, Colour: colour, Left: 100 * left / samples, Width: 100 * frame.Total / samples,
	})
	for _, callee := range frame.Callees() {
		addFrames(flame, callee, depth+1, left, samples, libraries)
		left += callee.Total
	}
}
