package blocks

import (
	"fmt"
	"slices"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/tools/cpuprofile"
)

func newGperftools(definition) (block, error) {
	return newProfiling("gperftools", []string{"gperftools"}, experiment.Probes.Gperftools, showCPUProfiles), nil
}

func readCPUProfiles(r *evidence.Run, names []string) (ranks []cpuprofile.Summary, err error) {
	for _, name := range names {
		data, err := r.Read(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		summary, err := cpuprofile.Summarise(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		ranks = append(ranks, summary)
	}
	return ranks, nil
}

func showCPUProfiles(r *evidence.Run, b *model.Block) {
	const ranksShown, fewSamples = 4, 100
	names := r.Files(experiment.CPUProfiles)
	if len(names) == 0 && r.Mount.HangsOnSignals() {
		b.State = model.Skipped
		b.Summary = fmt.Sprintf("The run was not sampled, since the profiler's signals can hang %s. "+
			"For a profile, put scratch on another file system.", r.Mount.Type)
		return
	}
	ranks, err := readCPUProfiles(r, names[:min(len(names), ranksShown)])
	if err != nil {
		b.State, b.Summary = model.Failed, fmt.Sprintf("run %s: %v", r.ID, err)
		return
	}
	if len(ranks) == 0 || ranks[0].Root.Total == 0 {
		b.Summary = "The run was too short to be sampled."
		return
	}
	samples, busiest := ranks[0].Root.Total, ranks[0].Libraries[0]
	b.Summary = fmt.Sprintf("%s of rank 0's %s samples are in: %s.",
		units.Percent(busiest.Self/samples), units.Count(samples), busiest.Name)
	if samples < fewSamples {
		b.Warn("So few samples give only a rough picture; a larger workload gives more.")
	}
	shares := libraryShares(ranks, r)
	byLibrary, top := chart.Stack("Time by library", chart.Share, shares), ranks[0].Functions[0]
	byLibrary.Reading = fmt.Sprintf("The busiest function of rank 0 is %s, with %s.", top.Name,
		units.Percent(top.Self/samples))
	b.Add(model.Part{Chart: byLibrary}, model.Part{Table: topFunctions(ranks[0], r)})
	for rank, summary := range ranks {
		f := flame{&model.Flame{Title: fmt.Sprintf("Flame graph of rank %d", rank)}, summary.Root.Total, shares.Series}
		f.add(summary.Root, 0, 0)
		b.Add(model.Part{Flame: f.Flame})
	}
	b.Add(model.Part{Text: fmt.Sprintf("Samples are taken by the wall clock, but a wait that cannot be interrupted, "+
		"such as a sync, counts as one. Each of the %s has its profile in runs/%s: "+
		"`go tool pprof -callgrind rank-0.pb.gz` turns one into callgrind's format.",
		units.Plural(len(names), "rank"), r.ID)})
}

// libraryShares has a label for each rank, and a series for each library.
func libraryShares(ranks []cpuprofile.Summary, r *evidence.Run) chart.Grid {
	grid := chart.Grid{Runs: []string{r.ID}}
	for _, summary := range ranks {
		for _, library := range summary.Libraries {
			grid.Series = usertext.AppendNew(grid.Series, library.Name)
		}
	}
	for rank, summary := range ranks {
		shares := make([]float64, len(grid.Series))
		for _, library := range summary.Libraries {
			shares[slices.Index(grid.Series, library.Name)] = library.Self / summary.Root.Total
		}
		grid.Labels = append(grid.Labels, fmt.Sprint("rank ", rank))
		grid.Values = append(grid.Values, shares)
	}
	return grid
}

func topFunctions(summary cpuprofile.Summary, r *evidence.Run) *model.Table {
	const shown = 8
	share := func(samples float64) model.Cell { return model.Number(samples/summary.Root.Total, units.Percent) }
	table := &model.Table{
		Title: "Top functions of rank 0", Columns: []string{"Function", "Library", "In it", "With its callees"},
	}
	for _, f := range summary.Functions[:min(shown, len(summary.Functions))] {
		table.Add([]string{r.ID}, model.Text(f.Name), model.Text(f.Library), share(f.Self), share(f.Total))
	}
	return table
}

// A flame is being drawn for so many samples. The libraries are in the order of their colours.
type flame struct {
	*model.Flame
	samples   float64
	libraries []string
}

// add draws a frame with its callees, and leaves out what is too narrow to see. left counts the samples before it.
func (f flame) add(frame *cpuprofile.Frame, depth int, left float64) {
	const narrowest, deepest, grey = 0.005, 40, 5
	if f.samples == 0 || frame.Total < narrowest*f.samples || depth > deepest {
		return
	}
	colour := slices.Index(f.libraries, frame.Library)
	if colour < 0 || colour > grey {
		colour = grey
	}
	f.Depth = max(f.Depth, depth+1)
	f.Frames = append(f.Frames, model.FlameFrame{
		Name: frame.Name, Detail: units.Percent(frame.Total / f.samples), Depth: depth, Colour: colour,
		Left: 100 * left / f.samples, Width: 100 * frame.Total / f.samples,
	})
	for _, callee := range frame.Callees() {
		f.add(callee, depth+1, left)
		left += callee.Total
	}
}
