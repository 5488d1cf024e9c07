package blocks

import (
	"cmp"
	"fmt"

	"hdf5lab/internal/chart"
	"hdf5lab/internal/evidence"
	"hdf5lab/internal/experiment"
	"hdf5lab/internal/handover"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/tuner"
	"hdf5lab/internal/units"
)

func showCures(v *experiment.View, b *outcome.Block) {
	table := chart.SpeedupTable("Changes to the source or to an input, on the replay", []string{"Change", "Finding"},
		"Outcome")
	for _, cure := range v.Cures() {
		if cure.Comparison == nil {
			continue
		}
		speedup, result := stats.Comparison{}, "being tried"
		switch {
		case cure.HeldBack() != "":
			result = "not advised: " + cure.HeldBack()
		case cure.Fault != nil:
			result = stepOutcome(cure.Comparison)
		case cure.Ended():
			speedup, result = v.Speedup(cure.Comparison, cure.Side()), string(v.Verdict(cure.Comparison))
		case cure.IsHopeless():
			speedup, result = cure.Alone(), "dropped"
		}
		chart.AddSpeedup(table, cure.Runs.IDs(), []string{cure.Change(), cure.Finding.Rule}, speedup, result)
	}
	addTable(b, table)
}

// showCompression sets the time of each filter that the search has tried against the size of its files.
func showCompression(steps experiment.Comparisons, b *outcome.Block) {
	c, largest := chart.New("Time against size", "Filters", "Time", "Size", "Readers need"), 0.0
	for _, step := range steps {
		largest = max(largest, experiment.FileBytes(step.Before()), experiment.FileBytes(step.After()))
	}
	size := chart.Size("size of the files", largest)
	c.X, c.Y = size.Axis(), chart.Time.Axis()
	add := func(name string, runs evidence.Runs, side evidence.Side, needs string) {
		seconds, bytes := runs.Time(side).Median, experiment.FileBytes(runs)
		point := outcome.Point{X: bytes / size.Unit, Y: seconds}
		point.Tip = fmt.Sprintf("%s\ntime: %s\nsize: %s", name, units.Seconds(seconds), units.Bytes(bytes))
		c.Series = append(c.Series, outcome.Series{Name: name, Style: outcome.Points, Colour: len(c.Series),
			Points: []outcome.Point{point}})
		c.Table.Add(runs.IDs(), outcome.Text(name), chart.SecondsCell(seconds), outcome.Number(bytes, units.Bytes),
			outcome.Text(cmp.Or(needs, "nothing new")))
	}
	for _, step := range steps {
		if !step.Compresses() || step.Stage() != tuner.Screening || step.Fault != nil || len(step.Before()) == 0 ||
			len(step.After()) == 0 {
			continue
		}
		if c.Series == nil {
			add("the program's own", step.Before(), step.Side(), "")
		}
		add(step.Change(), step.After(), step.Side(), handover.PluginOf(step.Candidate.Compression))
	}
	if c.Series != nil {
		c.Reading = "A replay compresses a sample of the data. The search takes no filter that grows the files by a tenth, " +
			"or that needs a plugin."
		b.Add(outcome.Part{Chart: c})
	}
}
