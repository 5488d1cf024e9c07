package blocks

import (
	"cmp"
	"fmt"

	"hdf5lab/internal/chart"
	"hdf5lab/internal/experiment"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/tuner"
	"hdf5lab/internal/units"
)

type search struct{}

func newSearch(definition) (block, error) { return search{}, nil }

func (search) plan(v *experiment.View) []record.Trial {
	if v.CannotRun() != "" {
		return nil
	}
	return v.PlanSearch()
}

func (search) note(_ *experiment.View, assessed outcome.Block) string { return openEnded(assessed) }

func (block search) assess(v *experiment.View) outcome.Block {
	b := outcome.Block{Title: "The search", State: outcome.Pending, Left: len(block.plan(v))}
	baseline := v.BaselineSample()
	if lacking := v.CannotRun(); lacking != "" && !baseline.Measured() {
		b.State, b.Summary = outcome.Skipped, lacking
		return b
	}
	searching := v.Searching()
	if obstacle := cmp.Or(v.CannotSearch(), searching.CannotSearch()); obstacle != "" {
		if own := searching.BaselineSample(); own.Failed != nil || own.Measured() || v.CannotSearch() != "" &&
			baseline.Measured() {
			b.State, b.Summary = outcome.Failed, obstacle
		}
		return b
	}
	if obstacle := v.FallbackObstacle(); obstacle != "" {
		b.State, b.Summary = outcome.Failed, obstacle
		return b
	}
	s := searching.Search()
	last := s.Steps.Newest()
	switch {
	case last != nil && last.Void():
		b.State, b.Summary = outcome.Failed, "The search cannot go on: "+last.Fault.Reason+"."
	case s.Next == nil && (last != nil || b.Left == 0):
		found := v.Found(s)
		b.State, b.Summary = progress(b.Left, true), fmt.Sprintf("Stopped after %s and %s (%s); %s",
			units.Plural(found.Candidates, "candidate"), units.Plural(found.Runs, "run"), found.Stopped, found.Summary)
	case last != nil && s.Next != nil:
		b.State, b.Summary = outcome.Partial, fmt.Sprintf("%s so far; it goes on with the %s.",
			units.Plural(s.Candidates, "candidate"), s.Next.Stage)
	}
	if searching != v {
		replays := outcome.Block{}
		searching.Subject.Show(searching.BaselineSample(), false, &replays)
		b.Add(outcome.Part{Text: "The search runs on a replay of the baseline's first run. " + replays.Summary})
		b.Add(replays.Parts...)
	}
	if len(s.Steps) > 0 && s.Steps[0].ReplayedShare() < 1 {
		b.Add(outcome.Part{Text: fmt.Sprintf("Candidates are screened on %s of the trace, and confirmed on all of it.",
			units.Percent(s.Steps[0].ReplayedShare()))})
	}
	showCures(searching, &b)
	showSteps(s.Steps, &b)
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
	if reason := cmp.Or(c.Unproven(), c.Drawback()); reason != "" {
		return "dropped: " + reason
	}
	return stepOutcomes[c.Stage()][c.Result()]
}

func showSteps(steps experiment.Comparisons, b *outcome.Block) {
	if len(steps) == 0 {
		return
	}
	screened := steps.Where(func(c *experiment.Comparison) bool { return c.Stage() == tuner.Screening })
	if times := candidateChart(screened); len(times.Y.Categories) > 0 {
		b.Add(outcome.Part{Chart: times})
	}
	table := &outcome.Table{
		Title: "Every step of the search", Columns: []string{"Step", "Stage", "Change", "Speed-up", "Outcome"},
	}
	for _, c := range steps {
		table.Add(c.Runs.IDs(), chart.CountCell(int64(c.Step)), outcome.Text(c.Role), outcome.Text(c.Change()),
			chart.SpeedupCell(c.Alone()), outcome.Text(stepOutcome(c)))
	}
	b.Add(outcome.Part{Table: table}, outcome.Part{Text: "Each speed-up is over the best case at that step. " +
		"A step ends as soon as it looks decided, so only the confirmation's figure is a result."})
}

func candidateChart(screened experiment.Comparisons) *outcome.Chart {
	var rows []chart.Row
	for i, c := range screened {
		if i == 0 {
			rows = append(rows, c.Before().TimeRow("baseline", c.Side()))
		}
		tick := ""
		if c.Result() == tuner.Won {
			tick = "✓ "
		}
		rows = append(rows, c.After().TimeRow(fmt.Sprintf("%d. %s%s", c.Step, tick, c.Change()), c.Side()))
	}
	times := chart.Dots("Time of each candidate", chart.Time, rows)
	times.Reading = fmt.Sprintf("Each of the %s changes the best case before it; a tick marks one that was kept.",
		units.Plural(len(screened), "candidate"))
	return times
}
