package blocks

import (
	"cmp"
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/timings"
)

type search struct{}

func newSearch(definition) (block, error) { return search{}, nil }

func (search) plan(v *experiment.View) []store.Trial {
	if v.CannotRun() != "" {
		return nil
	}
	return v.PlanSearch()
}

func (search) note(_ *experiment.View, assessed model.Block) string { return openEnded(assessed) }

func (block search) assess(v *experiment.View) model.Block {
	b := model.Block{Title: "The search", State: model.Pending, Left: len(block.plan(v))}
	baseline := v.BaselineSample()
	if lacking := v.CannotRun(); lacking != "" && !baseline.Measured() {
		b.State, b.Summary = model.Skipped, lacking
		return b
	}
	searching := v.Searching()
	if obstacle := cmp.Or(v.CannotSearch(), searching.CannotSearch()); obstacle != "" {
		if own := searching.BaselineSample(); own.Failed != nil || own.Measured() || v.CannotSearch() != "" &&
			baseline.Measured() {
			b.State, b.Summary = model.Failed, obstacle
		}
		return b
	}
	if obstacle := v.FallbackObstacle(); obstacle != "" {
		b.State, b.Summary = model.Failed, obstacle
		return b
	}
	s := searching.Search()
	last := s.Steps.Newest()
	switch {
	case last != nil && last.Void():
		b.State, b.Summary = model.Failed, "The search cannot go on: "+last.Fault.Reason+"."
	case s.Next == nil && (last != nil || b.Left == 0):
		found := v.Found(s)
		b.State, b.Summary = progress(b.Left, true), fmt.Sprintf("Stopped after %s and %s (%s); %s",
			units.Plural(found.Candidates, "candidate"), units.Plural(found.Runs, "run"), found.Stopped, found.Summary)
	case last == nil && v.Unreplayable() != "" && baseline.Measured():
		b.Summary = "It has to run on the program itself, since " + v.Unreplayable() + "."
		// The recording was its first step. An earlier release may have made none.
		if first := v.FirstRun(); first != nil && first.Guard == store.First {
			b.State = model.Partial
		}
	case last != nil && s.Next != nil:
		b.State, b.Summary = model.Partial, fmt.Sprintf("%s so far; it goes on with the %s.",
			units.Plural(s.Candidates, "candidate"), cmp.Or(stageWords[s.Next.Stage], string(s.Next.Stage)))
	}
	if searching != v {
		replays := model.Block{}
		timings.Show(searching.Traits.Medium, searching.BaselineSample(), false, &replays)
		b.Add(model.Part{Text: "The search runs on a replay of the baseline's first run. " + replays.Summary})
		b.Add(replays.Parts...)
	}
	if len(s.Steps) > 0 && s.Steps[0].ReplayedShare() < 1 {
		b.Add(model.Part{Text: fmt.Sprintf("Candidates are screened on %s of the trace, and confirmed on all of it.",
			units.Percent(s.Steps[0].ReplayedShare()))})
	}
	showCures(searching, &b)
	showSteps(searching, s.Steps, &b)
	showCompression(s.Steps, &b)
	earlier := v.Comparisons.Where(func(c *experiment.Comparison) bool {
		return c.Stage() == tuner.Confirmation && c != last
	})
	showEarlier(v, "Earlier confirmations", earlier, &b)
	return b
}

var stepOutcomes = map[tuner.Stage]map[tuner.Result]string{
	tuner.Screening:    {tuner.Open: "being tried", tuner.Won: "kept", tuner.Lost: "dropped"},
	tuner.Razor:        {tuner.Open: "being tried", tuner.Won: "it pays", tuner.Lost: "taken away"},
	tuner.Confirmation: {tuner.Open: "being run", tuner.Won: "decides", tuner.Lost: "decides"},
}

func stepOutcome(c *experiment.Comparison) string {
	if c.Fault != nil {
		return fmt.Sprintf("%s: %s", c.Fault.Verdict, c.Fault.Reason)
	}
	if reason := cmp.Or(c.Unproven(), c.Drawback(), c.Negligible()); reason != "" {
		return "dropped: " + reason
	}
	return stepOutcomes[c.Stage()][c.Result()]
}

var stageWords = map[tuner.Stage]string{tuner.Razor: "trimming"}

func showSteps(v *experiment.View, steps experiment.Comparisons, b *model.Block) {
	if len(steps) == 0 {
		return
	}
	screened := steps.Where(func(c *experiment.Comparison) bool { return c.Stage() == tuner.Screening })
	if times := candidateChart(v, screened); len(times.Y.Categories) > 0 {
		b.Add(model.Part{Chart: times})
	}
	table := chart.SpeedupTable("Every step of the search", []string{"Step", "Stage", "Change", "On top of"}, "Outcome")
	for _, c := range steps {
		words := []string{fmt.Sprint(c.Step), cmp.Or(stageWords[c.Stage()], c.Role), c.Change(), comparedWith(v, c)}
		chart.AddSpeedup(table, c.Runs.IDs(), words, c.Alone(), stepOutcome(c))
	}
	b.Add(model.Part{Table: table}, model.Part{Text: "Each speed-up is over the best case at that step. " +
		"A step ends as soon as it looks decided, so only the confirmation's figure is a result."})
}

func candidateChart(v *experiment.View, screened experiment.Comparisons) *model.Chart {
	var rows []chart.Row
	stepOf := map[string]string{"the baseline": "the baseline"}
	for _, c := range screened {
		label := fmt.Sprintf("%d. %s, against %s", c.Step, c.Change(), cmp.Or(stepOf[comparedWith(v, c)], comparedWith(v, c)))
		if c.Result() == tuner.Won {
			settings, _ := v.Baseline.WithAll(c.To) // they were read when the comparison was
			label, stepOf[settings.Change(v.Baseline)] = label+" ✓", fmt.Sprint("step ", c.Step)
		}
		row := chart.TimeRow(label, c.After(), c.Side())
		row.Against, row.Runs = c.Before().Times(c.Side()), c.Runs.IDs()
		rows = append(rows, row)
	}
	times := chart.Dots("Time of each candidate", chart.Time, rows)
	times.Reading = "Each candidate took turns with the best case before it, whose median is the diamond. " +
		"A tick marks one that was kept."
	return times
}
