package blocks

import (
	"cmp"
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/timings"
	"hdf5lab/internal/logbook/wording"
)

// searching is the block of the search.
type searching struct{}

func newSearch(definition) (block, error) { return searching{}, nil }

func (searching) plan(v *experiment.View) []store.Trial {
	if v.SubjectLacks() != nil {
		return nil
	}
	return search.Of(v).Plan()
}

func (searching) note(_ *experiment.View, assessed model.Block) string { return openEnded(assessed) }

func (block searching) assess(v *experiment.View) model.Block {
	b, s := model.Block{Title: "The search", State: model.Pending, Left: len(block.plan(v))}, search.Of(v)
	isMeasured := v.BaselineSample().Measured()
	if lacking := v.SubjectLacks(); lacking != nil && !isMeasured {
		b.State, b.Summary = model.Skipped, wording.Lacking(lacking)
		return b
	}
	if flaw := s.Flaw(); flaw != nil {
		if flaw.Kind != search.NotMeasured {
			b.State, b.Summary = model.Failed, wording.Flaw(flaw)
		}
		return b
	}
	if why := s.NoFallback(); why != nil {
		b.State, b.Summary = model.Failed, wording.NoFallback(why)
		return b
	}
	tuning := s.Tuning()
	summariseSearch(s, tuning, &b)
	showStages(s, tuning.Steps, &b)
	return b
}

func summariseSearch(s search.Search, tuning search.Tuning, b *model.Block) {
	switch last := tuning.Steps.Newest(); {
	case last != nil && (search.Step{Comparison: last}).IsVoid():
		b.State, b.Summary = model.Failed, "The search cannot go on: "+last.Fault.Reason+"."
	case tuning.Next == nil && (last != nil && len(s.Cures().All) == 0 || s.Check() != nil || b.Left == 0):
		found := wording.Tuned(s, s.Found(tuning))
		b.State, b.Summary = progress(b.Left, true), wording.Stopped(found)+"; "+found.Summary
	case last == nil && s.Recording.NoReplay != nil:
		b.Summary = "It has to run on the program itself, since " + wording.NoReplay(s.Recording.NoReplay) + "."
		// The recording was its first step, if the program was watched.
		if first := experiment.StartsOf(s.Lab).First; first != nil && first.Guard.KeepsState() {
			b.State = model.Partial
		}
	case (last != nil || tuning.Candidates > 0) && tuning.Next != nil:
		b.State, b.Summary = model.Partial, fmt.Sprintf("%s so far; it goes on with the %s.",
			units.Plural(tuning.Candidates, "candidate"), stageName(tuning.Next.Stage))
	}
}

func showStages(s search.Search, steps compare.Comparisons, b *model.Block) {
	if s.IsOnReplay() {
		replays := model.Block{}
		timings.Show(s.On.Traits.Medium, s.On.BaselineSample(), false, &replays)
		b.Add(model.Part{Text: "The search runs on a replay of the baseline's first run. " + replays.Summary})
		b.Add(replays.Parts...)
	}
	if share := s.On.BaselineSample().ReplayedShare(); share < 1 {
		b.Add(model.Part{Text: fmt.Sprintf("The replays are of a slice with %s of the recorded time. The times of the "+
			"tables are scaled to the whole.", units.Percent(share))})
	}
	if screening := s.Screening(); screening != nil && len(screening.Candidates) > 0 {
		showCandidates(screening, s.On.Baseline, b)
	}
	showCures(s.Cures(), b)
	showSteps(s.On, steps, b)
	showCompression(filterTrials(s, steps), s.On.GoalSide(), b)
	earlier := s.Lab.Record.Comparisons.Where(func(c *compare.Comparison) bool {
		return stageOf(c) == tuner.Confirmation && c != steps.Newest()
	})
	showEarlier(s.Lab, "Earlier confirmations", earlier, b)
}

func stageOf(c *compare.Comparison) tuner.Stage { return search.Step{Comparison: c}.Stage() }

var stepOutcomes = map[tuner.Stage]map[tuner.Result]string{
	tuner.Screening:    {tuner.Open: "being tried", tuner.Won: "kept", tuner.Lost: "dropped"},
	tuner.Razor:        {tuner.Open: "being tried", tuner.Won: "it pays", tuner.Lost: "taken away"},
	tuner.Confirmation: {tuner.Open: "being run", tuner.Won: "decides", tuner.Lost: "decides"},
}

func stepOutcome(c *compare.Comparison) string {
	if c.Fault != nil {
		return fmt.Sprintf("%s: %s", c.Fault.Verdict, c.Fault.Reason)
	}
	step := search.Step{Comparison: c}
	if reason := wording.Dropped(step); reason != "" {
		return "dropped: " + reason
	}
	return stepOutcomes[step.Stage()][step.Result()]
}

func stageName(stage tuner.Stage) string {
	if stage == tuner.Razor {
		return "trimming"
	}
	return string(stage)
}

func showSteps(v *experiment.View, steps compare.Comparisons, b *model.Block) {
	if len(steps) == 0 {
		return
	}
	screened := steps.Where(func(c *compare.Comparison) bool { return stageOf(c) == tuner.Screening })
	if times := candidateChart(v, screened); len(times.Y.Categories) > 0 {
		b.Add(model.Part{Chart: times})
	}
	table := chart.SpeedupTable("Every step of the search", []string{"Step", "Stage", "Change", "On top of"}, "Outcome")
	for _, c := range steps {
		words := []string{fmt.Sprint(c.Step), stageName(stageOf(c)), c.Change(), comparedWith(v, c)}
		chart.AddSpeedup(table, c.Runs.IDs(), words, c.Alone(), stepOutcome(c))
	}
	b.Add(model.Part{Table: table}, model.Part{Text: "Each speed-up is over the best case at that step. " +
		"A step ends as soon as it looks decided, so only the confirmation's figure is a result."})
}

func candidateChart(v *experiment.View, screened compare.Comparisons) *model.Chart {
	var rows []chart.Row
	stepOf := map[string]string{"the baseline": "the baseline"}
	for _, c := range screened {
		label := fmt.Sprintf("%d. %s, against %s", c.Step, c.Change(), cmp.Or(stepOf[comparedWith(v, c)], comparedWith(v, c)))
		if (search.Step{Comparison: c}).Result() == tuner.Won {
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
