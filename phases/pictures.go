package phases

import (
	"cmp"
	"fmt"
	"slices"

	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/units"
)

// pictures returns the charts that a profile has the data for.
func pictures(p *diagnose.Profile, runs []string) []outcome.Part {
	var parts []outcome.Part
	for _, draw := range []func(*diagnose.Profile, []string) *outcome.Chart{layerChart, sizeChart, heatChart, offsetChart} {
		if chart := draw(p, runs); chart != nil {
			parts = append(parts, outcome.Part{Chart: chart})
		}
	}
	return parts
}

type namedLayer struct {
	name string
	diagnose.Layer
}

func layersOf(p *diagnose.Profile) []namedLayer {
	return without([]namedLayer{{"HDF5", p.HDF5}, {"MPI-IO", p.MPIIO}, {"POSIX", p.POSIX}, {"STDIO", p.STDIO}}, func(l namedLayer) bool { return l.Calls() == 0 })
}

func layerTable(p *diagnose.Profile, runs []string) *outcome.Table {
	table := &outcome.Table{Title: "Each layer", Columns: []string{"Layer", "Writes", "Written", "Reads", "Read", "Collective calls", "Time of the slowest rank"}}
	for _, l := range layersOf(p) {
		figure := func(value float64, word func(float64) string) outcome.Cell {
			cell := outcome.Number(value, word)
			if l.Incomplete {
				cell.Text = "≥ " + cell.Text
			}
			return cell
		}
		written, read, collective := figure(l.Write.Bytes, units.Bytes), figure(l.Read.Bytes, units.Bytes), outcome.Text("")
		if l.Bytes() == 0 {
			written, read = outcome.Text("not known"), outcome.Text("not known")
		}
		if l.name == "MPI-IO" {
			collective = figure(l.Write.Collective+l.Read.Collective, units.Count)
		}
		table.Add(runs, outcome.Text(l.name), figure(l.Write.Calls, units.Count), written, figure(l.Read.Calls, units.Count), read, collective, figure(l.Seconds(), units.Seconds))
	}
	return table
}

func layerChart(p *diagnose.Profile, runs []string) *outcome.Chart {
	layers := layersOf(p)
	if p.MeanSizesOnly || p.SeesNoMPIIO {
		layers = layers[:min(1, len(layers))] // only the HDF5 calls were timed
	}
	if len(layers) == 0 {
		return nil
	}
	var names []string
	var seconds [][]float64
	for _, l := range layers {
		names = append(names, l.name+only(l.Incomplete, " (at least)"))
		seconds = append(seconds, []float64{l.Write.Seconds, l.Read.Seconds, l.MetaS})
	}
	chart := stackChart("Time by layer", timeAxis, names, []string{"write", "read", "open, close and the rest"}, seconds, runs)
	longest := slices.MaxFunc(layers, func(a, b namedLayer) int { return cmp.Compare(a.Seconds(), b.Seconds()) })
	chart.Reading = fmt.Sprintf("The slowest rank spends %s in %s, of a run of %s. A layer's time includes what its calls spend in those below.", units.Seconds(longest.Seconds()), longest.name, units.Seconds(p.RunS))
	if p.Source == "Darshan" && p.HDF5.Calls() > 0 {
		chart.Reading += " HDF5 stands for the calls on datasets only, without opening and closing files."
	}
	return chart
}

func sizeChart(p *diagnose.Profile, runs []string) *outcome.Chart {
	if p.POSIX.Calls() == 0 {
		return nil
	}
	var labels []string
	var counts [][]float64
	commonest := 0
	for bin := range p.POSIX.Write.Sizes {
		label := "larger"
		if bin < len(diagnose.SizeEdges) {
			label = "≤ " + units.Bytes(diagnose.SizeEdges[bin])
		}
		labels, counts = append(labels, label), append(counts, []float64{p.POSIX.Write.Sizes[bin], p.POSIX.Read.Sizes[bin]})
		if counts[bin][0]+counts[bin][1] > counts[commonest][0]+counts[commonest][1] {
			commonest = bin
		}
	}
	chart := columnChart("Sizes of the requests to the file system", "size", countAxis("requests"), labels, []string{"write", "read"}, counts, runs)
	chart.Reading = fmt.Sprintf("%s of them are in the bin %s.", units.Percent((counts[commonest][0]+counts[commonest][1])/p.POSIX.Calls()), labels[commonest])
	if p.MeanSizesOnly {
		chart.Reading = fmt.Sprintf("The mean request is %s. Without Darshan or Recorder only the means are known, so each direction fills one bin.", units.Bytes(p.POSIX.Bytes()/p.POSIX.Calls()))
	}
	return chart
}

func heatChart(p *diagnose.Profile, runs []string) *outcome.Chart {
	const title = "Ranks against time"
	rows, bins, peak := p.Heat.Bytes, 0, 0.0
	for _, row := range rows {
		for bin, bytes := range row {
			if bytes > 0 {
				bins, peak = max(bins, bin+1), max(peak, bytes)
			}
		}
	}
	if bins == 0 {
		return rankChart(p, runs)
	}
	cells := outcome.Series{Name: "bytes", Style: outcome.Heat}
	chart := &outcome.Chart{Title: title, X: outcome.Axis{Title: "time (s)"}, Table: &outcome.Table{Title: title, Columns: []string{"Ranks", "Bytes", "Active"}}}
	for bin := range bins {
		chart.X.Categories = append(chart.X.Categories, units.Number(float64(bin)*p.Heat.BinS))
	}
	busy := map[int]bool{}
	for y, row := range rows {
		first, last := (y*p.Ranks+len(rows)-1)/len(rows), ((y+1)*p.Ranks+len(rows)-1)/len(rows)-1
		label := either(first == last, fmt.Sprint("rank ", first), fmt.Sprintf("ranks %d to %d", first, last))
		var total, active float64
		for bin, bytes := range row {
			if bytes > 0 {
				cells.Points = append(cells.Points, outcome.Point{X: float64(bin), Y: float64(y), Z: 100 * bytes / peak})
				total, active, busy[bin] = total+bytes, active+p.Heat.BinS, true
			}
		}
		chart.Y.Categories = append(chart.Y.Categories, label)
		chart.Table.Add(runs, outcome.Text(label), outcome.Number(total, units.Bytes), outcome.Number(active, units.Seconds))
	}
	chart.Series = []outcome.Series{cells}
	chart.Reading = fmt.Sprintf("Data moves in %d of %s of %s; the strongest cell is %s.", len(busy), units.Plural(bins, "bin"), units.Seconds(p.Heat.BinS), units.Bytes(peak))
	return chart
}

// rankChart is what the benchmark's own counters can show in place of a heat map.
func rankChart(p *diagnose.Profile, runs []string) *outcome.Chart {
	const mostRanks = 24
	if p.Result == nil || p.Ranks > mostRanks {
		return nil
	}
	var names []string
	var seconds [][]float64
	for i, rank := range p.Result.Ranks {
		names, seconds = append(names, fmt.Sprint("rank ", i)), append(seconds, []float64{rank.Write.TransferS, rank.Read.TransferS})
	}
	chart := stackChart("Each rank's time in transfers", timeAxis, names, []string{"write", "read"}, seconds, runs)
	chart.Reading = fmt.Sprintf("The slowest, rank %d, takes %s against a mean of %s.", p.Balance.Rank, units.Seconds(p.Balance.SlowestS), units.Seconds(p.Balance.MeanS))
	return chart
}

func offsetChart(p *diagnose.Profile, runs []string) *outcome.Chart {
	const title = "Offset against time"
	if len(p.Requests) == 0 {
		return nil
	}
	chart := &outcome.Chart{
		Title: title, X: outcome.Axis{Title: timeAxis.title}, Y: outcome.Axis{Title: "offset (MiB)"},
		Table: &outcome.Table{Title: title, Columns: []string{"Direction", "Requests shown", "First", "Last", "Highest offset"}},
	}
	reach := 0.0
	for colour, d := range []side{writing, reading} {
		series := outcome.Series{Name: string(d), Style: outcome.Specks, Colour: colour}
		var times, offsets []float64
		for _, request := range p.Requests {
			if request.Write == (d == writing) {
				times, offsets = append(times, request.StartS), append(offsets, float64(request.Offset))
				series.Points = append(series.Points, outcome.Point{X: request.StartS, Y: float64(request.Offset) / units.MiB})
			}
		}
		if chart.Series = append(chart.Series, series); times != nil {
			reach = max(reach, slices.Max(offsets))
			chart.Table.Add(runs, outcome.Text(string(d)), countCell(int64(len(times))), outcome.Number(slices.Min(times), units.Seconds),
				outcome.Number(slices.Max(times), units.Seconds), outcome.Number(slices.Max(offsets), units.Bytes))
		}
	}
	chart.Reading = fmt.Sprintf("%s from the trace of the busiest file, up to offset %s; a straight line is sequential access.", units.Plural(len(p.Requests), "request"), units.Bytes(reach))
	return chart
}
