package blocks

import (
	"cmp"
	"fmt"

	"hdf5lab/config"
	"hdf5lab/internal/advice"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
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
		case cure.Fault != nil:
			result = stepOutcome(cure.Comparison)
		case cure.Ended():
			speedup, result = cure.Speedup(), string(cure.Verdict())
		}
		chart.AddSpeedup(table, cure.Runs.IDs(), []string{cure.Change(), cure.Finding.Rule}, speedup, result)
	}
	addTable(b, table)
}

func showCandidates(screening *search.Screening, baseline config.Case, b *model.Block) {
	table := &model.Table{Title: "What was tried on the replay", Columns: []string{"Change", "Finding", "Time", "Outcome"}}
	table.Add(screening.Baseline.IDs(), model.Text("the baseline"), model.Text(""), chart.SecondsCell(screening.BaselineS),
		model.Text(""))
	for _, c := range screening.Candidates {
		seconds, outcome := chart.SecondsCell(c.Seconds), "dropped"
		switch {
		case c.HeldBack() != "":
			seconds, outcome = model.Text(""), "not advised: "+c.HeldBack()
		case c.Failed != nil && !c.Failed.OK():
			seconds, outcome = model.Text(""), "failed: "+c.Failed.Failure()
		case c.Failed != nil:
			seconds, outcome = model.Text(""), "no faithful replay: "+c.Runs.Fidelity().Why()
		case c.Drawback != nil:
			outcome = "dropped: " + wording.Drawback(c.Drawback)
		case c.Wins:
			outcome = "it gains"
		}
		table.Add(c.Runs.IDs(), model.Text(c.Case.Change(baseline)), model.Text(c.Finding.Rule), seconds, model.Text(outcome))
	}
	b.Add(model.Part{Table: table},
		model.Part{Text: "Each ran once or twice, so these times only put them in order. A confirmation gives the result."})
}

// A filterTrial is the runs of a candidate that has other filters, and those that it is set against.
type filterTrial struct {
	from, to      config.Case
	before, after evidence.Runs
}

func filterTrials(s search.Search, steps compare.Comparisons) (all []filterTrial) {
	if screening := s.Screening(); screening != nil {
		for _, c := range screening.Candidates {
			if c.Failed == nil && search.ChangesFilters(s.On.Baseline, c.Case) {
				all = append(all, filterTrial{s.On.Baseline, c.Case, screening.Baseline, c.Runs})
			}
		}
	}
	for _, c := range steps {
		if search.ChangesFilters(c.Reference, c.Candidate) && stageOf(c) == tuner.Screening && c.Fault == nil &&
			min(len(c.Before()), len(c.After())) > 0 {
			all = append(all, filterTrial{c.Reference, c.Candidate, c.Before(), c.After()})
		}
	}
	return all
}

// showCompression sets the time of each filter that the search has tried against the size of its files.
func showCompression(trials []filterTrial, side evidence.Side, b *model.Block) {
	c, largest := chart.New("Time against size", "Filters", "Time", "Size", "Readers need"), 0.0
	for _, trial := range trials {
		largest = max(largest, trial.before.FileBytes(), trial.after.FileBytes())
	}
	size := chart.Size("size of the files", largest)
	c.X, c.Y = size.Axis(), chart.Time.Axis()
	add := func(name string, runs evidence.Runs, needs string) {
		seconds, bytes := runs.Time(side).Median, runs.FileBytes()
		point := model.Point{X: bytes / size.Unit, Y: seconds}
		point.Tip = fmt.Sprintf("%s\ntime: %s\nsize: %s", name, units.Seconds(seconds), units.Bytes(bytes))
		c.Series = append(c.Series, model.Series{Name: name, Style: model.Points, Colour: len(c.Series),
			Points: []model.Point{point}})
		c.Table.Add(runs.IDs(), model.Text(name), chart.SecondsCell(seconds), model.Number(bytes, units.Bytes),
			model.Text(cmp.Or(needs, "nothing new")))
	}
	for i, trial := range trials {
		if i == 0 {
			add("the program's own", trial.before, "")
		}
		add(trial.to.Change(trial.from), trial.after, advice.PluginOf(trial.to.Compression))
	}
	if c.Series != nil {
		c.Reading = "A replay compresses a sample of the data. The search takes no filter that grows the files by a tenth, " +
			"or that needs a plugin."
		b.Add(model.Part{Chart: c})
	}
}
