package blocks

import (
	"cmp"
	"fmt"

	"hdf5lab/internal/advice"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

func showCures(cures search.Cures, b *model.Block) {
	table := chart.SpeedupTable("Changes to the source or to an input, on the replay", []string{"Change", "Finding"},
		"Outcome")
	for _, cure := range cures.All {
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
			speedup, result = cure.Speedup(), string(cure.Verdict())
		case cure.IsGivenUp():
			speedup, result = cure.Alone(), "dropped"
		}
		chart.AddSpeedup(table, cure.Runs.IDs(), []string{cure.Change(), cure.Finding.Rule}, speedup, result)
	}
	addTable(b, table)
}

// showCompression sets the time of each filter that the search has tried against the size of its files.
func showCompression(steps compare.Comparisons, b *model.Block) {
	c, largest := chart.New("Time against size", "Filters", "Time", "Size", "Readers need"), 0.0
	for _, step := range steps {
		largest = max(largest, step.Before().FileBytes(), step.After().FileBytes())
	}
	size := chart.Size("size of the files", largest)
	c.X, c.Y = size.Axis(), chart.Time.Axis()
	add := func(name string, runs evidence.Runs, side evidence.Side, needs string) {
		seconds, bytes := runs.Time(side).Median, runs.FileBytes()
		point := model.Point{X: bytes / size.Unit, Y: seconds}
		point.Tip = fmt.Sprintf("%s\ntime: %s\nsize: %s", name, units.Seconds(seconds), units.Bytes(bytes))
		c.Series = append(c.Series, model.Series{Name: name, Style: model.Points, Colour: len(c.Series),
			Points: []model.Point{point}})
		c.Table.Add(runs.IDs(), model.Text(name), chart.SecondsCell(seconds), model.Number(bytes, units.Bytes),
			model.Text(cmp.Or(needs, "nothing new")))
	}
	for _, comparison := range steps {
		step := search.Step{Comparison: comparison}
		if !step.Compresses() || step.Stage() != tuner.Screening || step.Fault != nil || len(step.Before()) == 0 ||
			len(step.After()) == 0 {
			continue
		}
		if c.Series == nil {
			add("the program's own", step.Before(), step.Side(), "")
		}
		add(step.Change(), step.After(), step.Side(), advice.PluginOf(step.Candidate.Compression))
	}
	if c.Series != nil {
		c.Reading = "A replay compresses a sample of the data. The search takes no filter that grows the files by a tenth, " +
			"or that needs a plugin."
		b.Add(model.Part{Chart: c})
	}
}
