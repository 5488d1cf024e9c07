package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
)

type namedLayer struct {
	name             string
	countsCollective bool
	profile.Layer
}

// layersOf returns the layers that moved data, from the top down.
func layersOf(p *profile.Profile) []namedLayer {
	all := []namedLayer{
		{name: "HDF5", Layer: p.HDF5}, {name: "MPI-IO", Layer: p.MPIIO, countsCollective: true},
		{name: "POSIX", Layer: p.POSIX}, {name: "STDIO", Layer: p.STDIO},
	}
	return slices.DeleteFunc(all, func(l namedLayer) bool { return l.Calls() == 0 })
}

// TimedLayers names those whose time a profiler's IOSeconds is: the longest of the stack, and STDIO beside it.
func TimedLayers(p *profile.Profile) string {
	names := []string{"POSIX"}
	if longest := max(p.POSIX.Seconds(), p.MPIIO.Seconds(), p.HDF5.Seconds()); longest > p.POSIX.Seconds() {
		names[0] = map[bool]string{true: "HDF5", false: "MPI-IO"}[longest == p.HDF5.Seconds()]
	} else if longest == 0 && p.STDIO.Seconds() > 0 {
		names = nil
	}
	if p.STDIO.Seconds() > 0 {
		names = append(names, "STDIO")
	}
	return strings.Join(names, " and ") + " calls"
}

// figure marks a value that is only a lower bound.
func (l namedLayer) figure(value float64, word func(float64) string) model.Cell {
	cell := model.Number(value, word)
	if l.Incomplete {
		cell.Text = "≥ " + cell.Text
	}
	return cell
}

// LayerTable lists the calls, bytes and time of each layer of a profile.
func LayerTable(p *profile.Profile, runs []string) *model.Table {
	table := &model.Table{
		Title:   "Each layer",
		Columns: []string{"Layer", "Writes", "Written", "Reads", "Read", "Collective calls", "Time of the slowest rank"},
	}
	if p.Ranks == 1 {
		table.Columns[6] = "Time"
	}
	for _, l := range layersOf(p) {
		written, read := l.figure(l.Write.Bytes, units.Bytes), l.figure(l.Read.Bytes, units.Bytes)
		if l.Bytes() == 0 {
			written, read = model.Text("not known"), model.Text("not known")
		}
		collective := model.Text("")
		if l.countsCollective {
			collective = l.figure(l.Write.Collective+l.Read.Collective, units.Count)
		}
		table.Add(runs, model.Text(l.name), l.figure(l.Write.Calls, units.Count), written,
			l.figure(l.Read.Calls, units.Count), read, collective, l.figure(l.Seconds(), units.Seconds))
	}
	return table
}

func layerChart(p *profile.Profile, runs []string) *model.Chart {
	layers := layersOf(p)
	if len(layers) == 0 {
		return nil
	}
	if p.MeanSizesOnly || p.SeesNoMPIIO {
		layers = layers[:1] // only the HDF5 calls were timed
	}
	grid := Grid{Series: []string{"write", "read", "open, close and the rest"}, Runs: runs}
	if p.HDF5.RestS > 0 {
		grid.Series = []string{"write", "read", "create, open and close", "sync, selections and waiting"}
	}
	for _, l := range layers {
		label := l.name
		if l.Incomplete {
			label += " (at least)"
		}
		grid.Labels = append(grid.Labels, label)
		grid.Values = append(grid.Values, []float64{l.Write.Seconds, l.Read.Seconds, l.MetaS, l.RestS}[:len(grid.Series)])
	}
	chart := Stack("Time by layer", Time, grid)
	longest := slices.MaxFunc(layers, func(a, b namedLayer) int { return cmp.Compare(a.Seconds(), b.Seconds()) })
	chart.Reading = fmt.Sprintf("%s spends %s in %s, of a run of %s. "+
		"A layer's time includes what its calls spend in those below.",
		p.Slowest(), units.Seconds(longest.Seconds()), longest.name, units.Seconds(p.RunS))
	if p.Replayed {
		chart.Reading = fmt.Sprintf("The replay spends %s in %s.", units.Seconds(longest.Seconds()), longest.name)
	}
	if p.DatasetCallsOnly && p.HDF5.Calls() > 0 {
		chart.Reading += " HDF5 may still show less: it counts only the calls on datasets, and none on whole files."
	}
	return chart
}
