package timings

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/tools/result"
)

func showBenchmark(s evidence.Sample, inDetail bool, b *model.Block) {
	r := s.Typical()
	b.Summary = fmt.Sprintf("%s on %s: writes %s, reads %s (%s).",
		units.Bytes(r.Bytes(evidence.Write)), units.Plural(s.Ranks(), "rank"),
		units.Rate(s.Rate(evidence.Write).Median), units.Rate(s.Rate(evidence.Read).Median), r.Policy)
	times := chart.Dots("Time of each run", chart.Time, []chart.Row{
		chart.TimeRow("write", s.Runs, evidence.Write), chart.TimeRow("read", s.Runs, evidence.Read),
		chart.TimeRow("total", s.Runs, evidence.Total),
	})
	times.Reading = "Writing and reading take " + chart.MedianText(s.Time(evidence.Total), units.Seconds) + "."
	b.Add(model.Part{Chart: times})
	full, err := subject.BenchmarkResult(r)
	if err != nil {
		return // it could be read when the run was
	}
	a := account{full, r, []string{r.ID}}
	b.Add(model.Part{Chart: a.breakdown()})
	b.Warn(r.UnheededSettings()...)
	if !inDetail {
		return
	}
	b.Add(model.Part{Facts: a.facts()})
	for _, table := range []*model.Table{a.effects(), a.systemCalls(), a.ranks(), a.hints()} {
		if len(table.Rows) > 0 {
			b.Add(model.Part{Table: table})
		}
	}
	b.Add(model.Part{Chart: a.latencies()}, model.Part{Chart: a.steps()})
}

// An account is all that the benchmark reported of one run.
type account struct {
	*result.Result
	run *evidence.Run
	ids []string
}

func (a account) breakdown() *model.Chart {
	grid := chart.Grid{
		Labels: []string{"write", "read"}, Runs: a.ids,
		Series: []string{
			"H5Dwrite and H5Dread", "sync to storage", "open and close file", "create, open and close datasets",
			"selections", "waiting and the rest",
		},
	}
	largest, largestS := "", 0.0
	for i, p := range []result.Phase{a.Write, a.Read} {
		row := []float64{p.TransferS, p.SyncS, p.FileS, p.OpenS + p.CloseS, p.SelectS, p.WaitingS()}
		grid.Values = append(grid.Values, row)
		if top := slices.Max(row); top > largestS {
			largest = grid.Series[slices.Index(row, top)] + ", while " + evidence.Side(grid.Labels[i]).Activity()
			largestS = top
		}
	}
	c := chart.Stack("Where the time goes", chart.Time, grid)
	c.Reading = fmt.Sprintf("On the busiest rank of the median run, the largest part is %s: %s of the time.",
		largest, units.Percent(largestS/a.run.Seconds(evidence.Total)))
	return c
}

func (a account) facts() []model.Fact {
	facts := []model.Fact{{Name: "Data", Value: "not verified"}}
	if a.Verified {
		facts[0].Value = "every value read was verified"
	}
	if a.run.Case.Benchmark().UsesMPIIO() {
		hints := "listed below"
		if a.Hints == nil {
			hints = subject.CannotTell
		}
		facts = append(facts,
			model.Fact{Name: "Writes", Value: a.Write.Mode()},
			model.Fact{Name: "Reads", Value: a.Read.Mode()},
			model.Fact{Name: "MPI-IO layer", Value: cmp.Or(a.Layer, subject.CannotTell)},
			model.Fact{Name: "Hints in force", Value: hints})
	}
	return append(facts, model.Fact{Name: "File size", Value: units.Bytes(float64(a.FileBytes))})
}

// effects lists each knob that is moved from its default. Collective metadata reads are on by default, and are listed
// all the same, since some releases ignore them.
func (a account) effects() *model.Table {
	c := a.run.Case
	keys := c.Differences(config.Default())
	if c.Benchmark().UsesMPIIO() && c.CollectiveMetadataRead == "true" {
		keys = append(keys, "collective-metadata-read")
	}
	return effectTable(a.run, keys)
}

func (a account) systemCalls() *model.Table {
	table := &model.Table{
		Title:   "System calls against the payload",
		Columns: []string{"Phase", "HDF5 calls", "Payload", "Writes", "Written", "Reads", "Read"},
	}
	add := func(name string, p result.Phase) {
		if s := p.System; s != nil {
			table.Add(a.ids, model.Text(name), chart.CountCell(p.Calls), chart.BytesCell(p.PayloadBytes),
				chart.CountCell(s.Writes), chart.BytesCell(s.WrittenBytes),
				chart.CountCell(s.Reads), chart.BytesCell(s.ReadBytes))
		}
	}
	add("write", a.Write)
	add("read", a.Read)
	return table
}

func (a account) ranks() *model.Table {
	table, shown := newRankTable(len(a.Ranks), func(i int) float64 {
		return a.Ranks[i].Write.TransferS + a.Ranks[i].Read.TransferS
	})
	table.Columns = []string{"Rank", "Host", "In H5Dwrite", "In H5Dread", "Writes ran"}
	for _, i := range shown {
		rank := a.Ranks[i]
		table.Add(a.ids, chart.CountCell(int64(i)), model.Text(rank.Host),
			chart.SecondsCell(rank.Write.TransferS), chart.SecondsCell(rank.Read.TransferS), model.Text(rank.Write.Mode()))
	}
	return table
}

func (a account) hints() *model.Table {
	table := &model.Table{Title: "Hints in force", Columns: []string{"Hint", "Value"}, Folded: true}
	for _, name := range slices.Sorted(maps.Keys(a.Hints)) {
		table.Add(nil, model.Text(name), model.Text(a.Hints[name]))
	}
	return table
}

func (a account) latencies() *model.Chart {
	upperBound := func(bucket int) string { return units.Seconds(math.Exp2(float64(bucket+1)) / 1e9) }
	count := func(counts []int64, bucket int) float64 {
		if bucket < len(counts) {
			return float64(counts[bucket])
		}
		return 0
	}
	writes, reads := a.Write.Latency, a.Read.Latency
	grid := chart.Grid{Series: []string{"H5Dwrite", "H5Dread"}, Runs: a.ids}
	commonest := 0
	for bucket := range max(len(writes), len(reads)) {
		if grid.Labels != nil || count(writes, bucket)+count(reads, bucket) > 0 {
			grid.Labels = append(grid.Labels, "< "+upperBound(bucket))
			grid.Values = append(grid.Values, []float64{count(writes, bucket), count(reads, bucket)})
		}
		if count(writes, bucket) > count(writes, commonest) {
			commonest = bucket
		}
	}
	c := chart.Columns("Latency of the calls", "time of one call", chart.Count("calls"), grid)
	c.Reading = fmt.Sprintf("The commonest write takes under %s, and the slowest under %s.",
		upperBound(commonest), upperBound(len(writes)-1))
	return c
}

func (a account) steps() *model.Chart {
	steps, groups := a.run.Case.Steps, int64(min(len(a.Write.StepS), len(a.Read.StepS)))
	grid := chart.Grid{Series: []string{"write", "read"}, Runs: a.ids}
	for i := range groups {
		grid.Labels = append(grid.Labels, fmt.Sprint((i*steps+groups-1)/groups))
		grid.Values = append(grid.Values, []float64{a.Write.StepS[i], a.Read.StepS[i]})
	}
	xTitle := "step"
	if groups != steps {
		xTitle = "first step of each group"
	}
	c := chart.Columns("Time of each step", xTitle, chart.Time, grid)
	if groups > 0 {
		longest := slices.Max(a.Write.StepS[:groups])
		c.Reading = fmt.Sprintf("The slowest to write is step %s, at %s.",
			grid.Labels[slices.Index(a.Write.StepS, longest)], units.Seconds(longest))
	}
	return c
}
