package blocks

import (
	"fmt"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
)

// A sweeping block times several cases, and lists those that cannot run or are unsafe.
type sweeping struct {
	title string
	cases func(v *experiment.View) []evidence.Want
	show  func(v *experiment.View, samples []evidence.Sample, b *model.Block)
}

func (s sweeping) plan(v *experiment.View) []store.Trial {
	if v.SubjectLacks() != nil {
		return nil
	}
	return experiment.SweepOf(v, s.cases(v)).Plan()
}

func (s sweeping) assess(v *experiment.View) model.Block {
	sweep := experiment.SweepOf(v, s.cases(v))
	if sweep.Doubt != nil {
		return model.Block{Title: s.title, State: model.Failed, Summary: usertext.Sentence(sweep.Doubt.String())}
	}
	wants := func(*experiment.View) []evidence.Want { return sweep.Wants }
	b := measuring{title: s.title, runsSubject: true, wants: wants, show: s.show}.assess(v)
	for _, w := range sweep.References {
		if reference := v.Sample(w); reference.Failed == nil && b.State != model.Skipped {
			b.Left += w.Count - len(reference.Runs)
		}
	}
	if b.State == model.Done && b.Left > 0 {
		b.State = model.Partial
	}
	b.Warn(wording.Unchecked(sweep.Unmeasured))
	if len(sweep.Unsafe) > 0 {
		title := units.Plural(len(sweep.Unsafe), "unsafe case") + " left out"
		showExclusions(&b, &model.Table{Title: title, Columns: []string{"Case", "Why it is unsafe"}}, sweep.Unsafe)
		b.Summary = strings.TrimSpace(b.Summary + " " + title + ".")
	}
	if len(sweep.Skipped) > 0 {
		table := &model.Table{Columns: []string{"Case", "Why it was skipped"}, Folded: true}
		table.Title = units.Plural(len(sweep.Skipped), "case") + " skipped"
		showExclusions(&b, table, sweep.Skipped)
	}
	if len(sweep.Wants)+len(sweep.Unsafe) == 0 {
		b.State, b.Summary = model.Skipped, "None of its cases can run."
	}
	return b
}

func showExclusions(b *model.Block, table *model.Table, exclusions []experiment.Exclusion) {
	for _, e := range exclusions {
		table.Add(e.Runs, model.Text(e.Label), model.Text(e.Reason))
	}
	b.Add(model.Part{Table: table})
	b.Warn(fmt.Sprintf("%s, such as %s: %s.", table.Title, exclusions[0].Label, exclusions[0].Reason))
}

func (sweeping) note(_ *experiment.View, assessed model.Block) string {
	if assessed.State == model.Pending && len(assessed.Warnings) > 0 {
		return assessed.Warnings[0]
	}
	return skipNote(assessed)
}
