package chart

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
)

// timeline shows, for each group of ranks, how the time is shared between HDF5, waiting and the rest.
func timeline(p *profile.Profile, runs []string) *model.Chart {
	t := p.Timeline
	if t == nil || len(t.Rows) == 0 {
		return nil
	}
	chart := New("The run over time", "Ranks", "Computing", "In HDF5", "Waiting")
	chart.X = Time.Axis()
	chart.Series = []model.Series{
		{Name: "in HDF5", Style: model.Bands, Colour: 6}, {Name: "waiting for others", Style: model.Bands, Colour: 1},
		{Name: "computing", Style: model.Bands, Colour: 4},
	}
	for y, row := range t.Rows {
		label := rankRange(row.First, row.Last)
		if row.IsSlowest {
			label += ", the slowest"
		} else if p.Ranks == 1 {
			label = "the program"
		}
		for bin := range row.Busy {
			start, busy, waiting := float64(bin)*t.BinS, float64(row.Busy[bin])/100, float64(row.Waiting[bin])/100
			borders := []float64{0, busy, min(1, busy+waiting), 1}
			for i := range chart.Series {
				addBand(&chart.Series[i], model.Point{
					X: start, End: min(start+t.BinS, t.Seconds), Y: float64(y), Z: borders[i], Top: borders[i+1],
				})
			}
		}
		cells := []model.Cell{model.Text(label), SecondsCell(max(0, t.Seconds-row.BusyS-row.WaitingS)),
			SecondsCell(row.BusyS), SecondsCell(row.WaitingS)}
		chart.Y.Categories = append(chart.Y.Categories, label)
		chart.RowTips = append(chart.RowTips, fmt.Sprintf("%s\ncomputing: %s\nin HDF5: %s\nwaiting: %s", label,
			cells[1].Text, cells[2].Text, cells[3].Text))
		chart.Table.Add(runs, cells...)
	}
	chart.X.Max = t.Seconds
	chart.Reading = "Computing stands for all time outside HDF5."
	if p.Replayed {
		chart.Reading = "This is the recorded run of the program, and no replay. " + chart.Reading
	}
	if p.Ranks == 1 {
		chart.Table.Columns[0] = "Process"
	} else {
		chart.Reading += " A rank waits when it comes early to a call that all must make."
	}
	if len(t.Rows) < p.Ranks {
		chart.Reading += " A row of several ranks is their mean."
	}
	return chart
}

// addBand joins a band to the one before if that is alike.
func addBand(s *model.Series, p model.Point) {
	switch last := len(s.Points) - 1; {
	case p.Top <= p.Z || p.End <= p.X:
	case last >= 0 && s.Points[last].Y == p.Y && s.Points[last].Z == p.Z && s.Points[last].Top == p.Top &&
		s.Points[last].End >= p.X*(1-1e-9):
		s.Points[last].End = p.End
	default:
		s.Points = append(s.Points, p)
	}
}

func rankRange(first, last int) string {
	if first == last {
		return fmt.Sprint("rank ", first)
	}
	return fmt.Sprintf("ranks %d to %d", first, last)
}

// groupOf returns the first and the last of some things that one of so many even groups has.
func groupOf(group, groups, things int) (first, last int) {
	firstOf := func(group int) int { return (group*things + groups - 1) / groups }
	return firstOf(group), firstOf(group+1) - 1
}

// loadCharts draws the bytes of each rank or storage target, and its time if that is known.
func loadCharts(noun string, load profile.Load, runs []string) (charts []*model.Chart) {
	if len(load.Bytes) < 2 || slices.Max(load.Bytes) <= 0 {
		return nil
	}
	if len(load.Seconds) > 0 && slices.Max(load.Seconds) > 0 {
		times := loadChart(noun, load, load.Seconds, Time, runs)
		times.Title, times.Table.Title = "The POSIX time of each "+noun, "The POSIX time of each "+noun
		times.Reading += " Each time is the sum over its files, without the layers above POSIX."
		charts = append(charts, times)
	}
	bytes := loadChart(noun, load, load.Bytes, Size("bytes moved", slices.Max(load.Bytes)), runs)
	bytes.Reading = strings.TrimSpace(bytes.Reading + " " + load.Doubt)
	return append(charts, bytes)
}

// loadChart draws, of many values, the mean and the most of each group.
func loadChart(noun string, load profile.Load, values []float64, scale Scale, runs []string) *model.Chart {
	const mostBars = 32
	name := func(i int) string {
		if load.Numbers != nil {
			return fmt.Sprint(load.Numbers[i])
		}
		return fmt.Sprint(i)
	}
	groups, grid := min(len(values), mostBars), Grid{Series: []string{scale.Title}, Runs: runs}
	if groups < len(values) {
		groups, grid.Series = mostBars/2, []string{"mean of the group", "most in the group"}
	}
	total := 0.0
	for group := range groups {
		first, last := groupOf(group, groups, len(values))
		label, sum := name(first), 0.0
		if last > first {
			label += "–" + name(last)
		}
		own := values[first : last+1]
		for _, value := range own {
			sum += value
		}
		grid.Labels, total = append(grid.Labels, label), total+sum
		grid.Values = append(grid.Values, []float64{sum / float64(len(own)), slices.Max(own)}[:len(grid.Series)])
	}
	most, mean := slices.Max(values), total/float64(len(values))
	chart := Columns("The load on each "+noun, noun, scale, grid)
	chart.Reading = fmt.Sprintf("Of %s, number %s has the most: %s, against a mean of %s.",
		units.Plural(len(values), noun), name(slices.Index(values, most)), scale.Word(most), scale.Word(mean))
	if scale.Word(most) == scale.Word(mean) {
		chart.Reading = fmt.Sprintf("The %s share it evenly, with %s each.", units.Plural(len(values), noun),
			scale.Word(mean))
	}
	return chart
}
