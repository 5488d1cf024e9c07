package blocks

import (
	"fmt"
	"strings"

	"hdf5lab/internal/evidence"
	"hdf5lab/internal/experiment"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/units"
)

// A sweeping block times several cases, and lists those that cannot run or are unsafe.
type sweeping struct {
	title string
	cases func(v *experiment.View) []evidence.Want
	show  func(v *experiment.View, samples []evidence.Sample, b *outcome.Block)
}

func (s sweeping) plan(v *experiment.View) []record.Trial {
	if v.CannotRun() != "" {
		return nil
	}
	return v.PlanSweep(v.Sweep(s.cases(v)))
}

func (s sweeping) assess(v *experiment.View) outcome.Block {
	sweep := v.Sweep(s.cases(v))
	if sweep.Doubt != "" {
		return outcome.Block{Title: s.title, State: outcome.Failed, Summary: sweep.Doubt}
	}
	wants := func(*experiment.View) []evidence.Want { return sweep.Wants }
	b := measuring{title: s.title, runsSubject: true, wants: wants, show: s.show}.assess(v)
	for _, w := range sweep.References {
		if reference := v.Sample(w); reference.Failed == nil && b.State != outcome.Skipped {
			b.Left += w.Count - len(reference.Runs)
		}
	}
	if b.State == outcome.Done && b.Left > 0 {
		b.State = outcome.Partial
	}
	b.Warn(sweep.Unchecked)
	if len(sweep.Unsafe) > 0 {
		title := units.Plural(len(sweep.Unsafe), "unsafe case") + " left out"
		showExclusions(&b, &outcome.Table{Title: title, Columns: []string{"Case", "Why it is unsafe"}}, sweep.Unsafe)
		b.Summary = strings.TrimSpace(b.Summary + " " + title + ".")
	}
	if len(sweep.Skipped) > 0 {
		table := &outcome.Table{Columns: []string{"Case", "Why it was skipped"}, Folded: true}
		table.Title = units.Plural(len(sweep.Skipped), "case") + " skipped"
		showExclusions(&b, table, sweep.Skipped)
	}
	if len(sweep.Wants)+len(sweep.Unsafe) == 0 {
		b.State, b.Summary = outcome.Skipped, "None of its cases can run."
	}
	return b
}

func showExclusions(b *outcome.Block, table *outcome.Table, exclusions []experiment.Exclusion) {
	for _, e := range exclusions {
		table.Add(e.Runs, outcome.Text(e.Label), outcome.Text(e.Reason))
	}
	b.Add(outcome.Part{Table: table})
	b.Warn(fmt.Sprintf("%s, such as %s: %s.", table.Title, exclusions[0].Label, exclusions[0].Reason))
}

func (sweeping) note(_ *experiment.View, assessed outcome.Block) string {
	if assessed.State == outcome.Pending && len(assessed.Warnings) > 0 {
		return assessed.Warnings[0]
	}
	return skipNote(assessed)
}
