package phases

import (
	"cmp"
	"fmt"
	"slices"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/result"
	"hdf5lab/internal/units"
)

func newBaseline(definition) (block, error) {
	return measuring{title: "Baseline", needs: benchmarkNeeds, wants: func(v *view) []want { return []want{v.baselineWant()} }, show: showBaseline}, nil
}

// The sequential baseline is the first point of the baseline's own kind of scaling.
func newSequential(definition) (block, error) {
	wants := func(v *view) []want { return []want{v.timed("sequential", scaled(v.baseline, v.baseline.Scaling, 1))} }
	return measuring{title: "Sequential baseline", needs: benchmarkNeeds, wants: wants, show: showTimes}, nil
}

// typical is the run whose time is the median, or next below it. Its parts add up, which medians of parts would not.
func (s sample) typical() *run {
	sorted := slices.SortedStableFunc(slices.Values(s.runs), func(a, b *run) int { return cmp.Compare(a.metrics[totalS], b.metrics[totalS]) })
	return sorted[(len(sorted)-1)/2]
}

func showTimes(_ *view, samples []sample, b *outcome.Block) {
	s := samples[0]
	r := s.typical()
	b.Summary = fmt.Sprintf("%s on %s: writes %s, reads %s (%s).", units.Bytes(r.metrics[payloadBytes]), units.Plural(s.Ranks(), "rank"),
		units.Rate(s.rate(writing).Median), units.Rate(s.rate(reading).Median), r.policy)
	chart := dotChart("Time of each run", timeAxis, []dotRow{s.timeRow("write", writing), s.timeRow("read", reading), s.timeRow("total", total)})
	chart.Reading = "Writing and reading take " + medianText(s.time(total), units.Seconds) + "."
	b.Add(outcome.Part{Chart: chart})
	if full, err := r.result(); err == nil {
		b.Add(outcome.Part{Chart: breakdown(full, r)})
		warn(b, idleSettings(full, r)...)
	}
}

func showBaseline(v *view, samples []sample, b *outcome.Block) {
	if v.baseline.Command != "" {
		showProgram(samples[0], b)
		return
	}
	showTimes(v, samples, b)
	r := samples[0].typical()
	if full, err := r.result(); err == nil {
		b.Add(proofOfEffect(full, r)...)
	}
}

func breakdown(full *result.Result, r *run) *outcome.Chart {
	parts := []string{"H5Dwrite and H5Dread", "sync to storage", "open and close file", "create, open and close datasets", "selections", "waiting and the rest"}
	var values [][]float64
	largest, largestS := "", 0.0
	for i, p := range []result.Phase{full.Write, full.Read} {
		row := []float64{p.TransferS, p.SyncS, p.FileS, p.OpenS + p.CloseS, p.SelectS, max(0, p.Seconds-p.BusyS()-p.FileS-p.SyncS)}
		values = append(values, row)
		if top := slices.Max(row); top > largestS {
			largest, largestS = fmt.Sprintf("%s, while %s", parts[slices.Index(row, top)], []string{"writing", "reading"}[i]), top
		}
	}
	chart := stackChart("Where the time goes", timeAxis, []string{"write", "read"}, parts, values, []string{r.ID})
	chart.Reading = fmt.Sprintf("On the busiest rank of the median run, the largest part is %s: %s of the time.", largest, units.Percent(largestS/r.metrics[totalS]))
	return chart
}
