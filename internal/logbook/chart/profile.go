package chart

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
)

// Profile returns the charts that a profile has the data for.
func Profile(p *profile.Profile, runs []string) []model.Part {
	ranks := heatChart(p, runs)
	if ranks == nil {
		ranks = rankChart(p, runs)
	}
	parts := Grids(p)
	for _, chart := range slices.Concat(
		[]*model.Chart{timeline(p, runs), layerChart(p, runs), sizeChart(p, runs)},
		loadCharts("rank", p.RankLoad, runs), loadCharts("storage target", p.TargetLoad, runs),
		[]*model.Chart{ranks, offsetChart(p, runs)},
	) {
		if chart != nil {
			parts = append(parts, model.Part{Chart: chart})
		}
	}
	return parts
}

func sizeChart(p *profile.Profile, runs []string) *model.Chart {
	if p.POSIX.Calls() == 0 {
		return nil
	}
	grid := Grid{Series: []string{"write", "read"}, Runs: runs}
	var totals []float64
	for bin, writes := range p.POSIX.Write.Sizes {
		label := "larger"
		if bin < len(profile.SizeEdges) {
			label = "≤ " + strings.NewReplacer(".00 ", " ", ".0 ", " ").Replace(units.Bytes(profile.SizeEdges[bin]))
		}
		reads := p.POSIX.Read.Sizes[bin]
		grid.Labels = append(grid.Labels, label)
		grid.Values = append(grid.Values, []float64{writes, reads})
		totals = append(totals, writes+reads)
	}
	chart := Columns("Sizes of the requests to the file system", "size", Count("requests"), grid)
	if p.MeanSizesOnly {
		chart.Reading = fmt.Sprintf("The mean request is %s. Without Darshan or Recorder only the means are known, "+
			"so each direction fills one bin.", units.Bytes(p.POSIX.Bytes()/p.POSIX.Calls()))
		return chart
	}
	most := slices.Max(totals)
	chart.Reading = fmt.Sprintf("%s of the requests are in the bin %s.",
		units.Percent(most/p.POSIX.Calls()), grid.Labels[slices.Index(totals, most)])
	return chart
}

// heatExtent returns the number of bins up to the last one in use, and the bytes of the fullest cell.
func heatExtent(rows [][]float64) (bins int, peak float64) {
	for _, row := range rows {
		for bin, bytes := range row {
			if bytes > 0 {
				bins, peak = max(bins, bin+1), max(peak, bytes)
			}
		}
	}
	return bins, peak
}

func heatChart(p *profile.Profile, runs []string) *model.Chart {
	bins, peak := heatExtent(p.Heat.Bytes)
	if bins == 0 {
		return nil
	}
	chart := New("Ranks against time", "Ranks", "Bytes", "Active")
	chart.X.Title = Time.Title
	for bin := range bins {
		chart.X.Categories = append(chart.X.Categories, units.Seconds(float64(bin)*p.Heat.BinS))
	}
	cells := model.Series{Name: "bytes", Style: model.Heat}
	busy := map[int]bool{}
	for y, row := range p.Heat.Bytes {
		var total, activeS float64
		for bin, bytes := range row {
			if bytes > 0 {
				cells.Points = append(cells.Points, model.Point{X: float64(bin), Y: float64(y), Z: 100 * bytes / peak,
					Tip: "this bin: " + units.Bytes(bytes)})
				total += bytes
				activeS += p.Heat.BinS
				busy[bin] = true
			}
		}
		label := rankRange(groupOf(y, len(p.Heat.Bytes), p.Ranks))
		chart.RowTips = append(chart.RowTips, label+"\nin all: "+units.Bytes(total))
		chart.Y.Categories = append(chart.Y.Categories, label)
		chart.Table.Add(runs, model.Text(label), model.Number(total, units.Bytes), SecondsCell(activeS))
	}
	chart.Series = []model.Series{cells}
	chart.Reading = fmt.Sprintf("Data moves in %d of %s of %s; the strongest cell is %s.",
		len(busy), units.Plural(bins, "bin"), units.Seconds(p.Heat.BinS), units.Bytes(peak))
	return chart
}

// rankChart stands in for the heat map where a profile has each rank's total and no more.
func rankChart(p *profile.Profile, runs []string) *model.Chart {
	if p.Result == nil || p.Ranks > mostRows {
		return nil
	}
	grid := Grid{Series: []string{"write", "read"}, Runs: runs}
	for i, rank := range p.Result.Ranks {
		grid.Labels = append(grid.Labels, fmt.Sprint("rank ", i))
		grid.Values = append(grid.Values, []float64{rank.Write.TransferS, rank.Read.TransferS})
	}
	chart := Stack("Each rank's time in transfers", Time, grid)
	chart.Reading = fmt.Sprintf("The slowest, rank %d, takes %s against a mean of %s.",
		p.Balance.Rank, units.Seconds(p.Balance.SlowestS), units.Seconds(p.Balance.MeanS))
	return chart
}

func offsetChart(p *profile.Profile, runs []string) *model.Chart {
	if len(p.Requests) == 0 {
		return nil
	}
	chart := New("Offset against time", "Direction", "Requests shown", "First", "Last", "Highest offset")
	highest := 0.0
	for _, request := range p.Requests {
		highest = max(highest, float64(request.Offset))
	}
	scale := Size("offset", highest)
	chart.X, chart.Y = Time.Axis(), scale.Axis()
	for colour, direction := range []struct {
		name  string
		write bool
	}{{"write", true}, {"read", false}} {
		series := model.Series{Name: direction.name, Style: model.Specks, Colour: colour}
		var times, offsets []float64
		for _, request := range p.Requests {
			if request.Write == direction.write {
				offset := float64(request.Offset)
				times, offsets = append(times, request.StartS), append(offsets, offset)
				series.Points = append(series.Points, model.Point{X: request.StartS, Y: offset / scale.Unit,
					Tip: fmt.Sprintf("%s at %s, after %s", direction.name, units.Bytes(offset), units.Seconds(request.StartS))})
			}
		}
		chart.Series = append(chart.Series, series)
		if times != nil {
			chart.Table.Add(runs, model.Text(direction.name), CountCell(int64(len(times))),
				SecondsCell(slices.Min(times)), SecondsCell(slices.Max(times)), model.Number(slices.Max(offsets), units.Bytes))
		}
	}
	chart.Reading = fmt.Sprintf("%s from the trace of the busiest file, up to offset %s; "+
		"a straight line is sequential access.", units.Plural(len(p.Requests), "request"), units.Bytes(highest))
	if p.RequestsAreSample {
		chart.Reading = "This is a sample: " + chart.Reading
	}
	return chart
}
