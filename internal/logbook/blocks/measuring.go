package blocks

import (
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
	"hdf5lab/internal/tools"
)

// A measuring block knows from the lab's files alone what it wants run. Most kinds are one.
type measuring struct {
	title string
	// needs names the tools without which it is skipped. With runsSubject, the subject's own are needed too.
	needs       []string
	runsSubject bool
	wants       func(v *experiment.View) []evidence.Want
	// show gets the samples that have runs, if there are any. The block has their caveats by then.
	show func(v *experiment.View, samples []evidence.Sample, b *model.Block)
}

// one is the wants of a block that has a single one.
func one(want func(*experiment.View) evidence.Want) func(*experiment.View) []evidence.Want {
	return func(v *experiment.View) []evidence.Want { return []evidence.Want{want(v)} }
}

// probing is the wants of a block that has a single probe.
func probing(probe func(experiment.Probes) evidence.Want) func(*experiment.View) []evidence.Want {
	return one(func(v *experiment.View) evidence.Want { return probe(experiment.ProbesOf(v)) })
}

func (m measuring) lacking(v *experiment.View) *tools.Tool {
	if lacking := v.Lacking(m.needs...); lacking != nil || !m.runsSubject {
		return lacking
	}
	return v.SubjectLacks()
}

func (m measuring) plan(v *experiment.View) []store.Trial {
	if m.lacking(v) != nil {
		return nil
	}
	return v.Missing(m.wants(v)...)
}

func (m measuring) assess(v *experiment.View) model.Block {
	b := model.Block{Title: m.title}
	var measured []evidence.Sample
	var failed evidence.Runs
	for _, w := range m.wants(v) {
		s := v.Sample(w)
		b.Left += w.Count - len(s.Runs)
		if s.Failed != nil {
			failed = append(failed, s.Failed)
		}
		if s.Measured() {
			measured = append(measured, s)
			b.Warn(s.Caveats().Texts()...)
		}
	}
	if lacking := m.lacking(v); lacking != nil && b.Left > 0 {
		return model.Block{Title: m.title, State: model.Skipped, Summary: wording.Lacking(lacking)}
	}
	b.State = progress(b.Left, len(measured) > 0)
	if len(measured) > 0 {
		m.show(v, measured, &b)
	}
	showFailures(&b, failed)
	return b
}

func progress(left int, begun bool) model.State {
	switch {
	case left == 0:
		return model.Done
	case begun:
		return model.Partial
	}
	return model.Pending
}

func showFailures(b *model.Block, failed evidence.Runs) {
	if len(failed) == 0 {
		return
	}
	b.Warn(b.Summary)
	b.State, b.Summary = model.Failed, failed[0].Failure()
	table := &model.Table{Title: "Failed runs", Columns: []string{"Case", "What happened"}}
	for _, r := range failed {
		table.Add([]string{r.ID}, model.Text(r.Label), model.Text(r.Message))
	}
	b.Add(model.Part{Table: table})
	for _, raw := range chart.Outputs(failed[0], evidence.ExcerptBytes) {
		raw.Open = true
		b.Add(model.Part{Raw: &raw})
	}
}

// onBaseline is a block that needs the baseline, and so measures it if no earlier block has.
func onBaseline(title string, show func(v *experiment.View, baseline evidence.Sample, b *model.Block)) measuring {
	return measuring{
		title: title, runsSubject: true,
		wants: one(func(v *experiment.View) evidence.Want {
			w := v.BaselineWant
			if v.Traits.RunsProgram {
				w.Count = 1 // it shows what more runs would
			}
			return w
		}),
		show: func(v *experiment.View, _ []evidence.Sample, b *model.Block) {
			b.Warnings = nil // the baseline's own block has them
			show(v, v.BaselineSample(), b)
		},
	}
}

// A derived block runs nothing. It shows what other blocks' runs say.
type derived struct {
	title string
	// show adds the parts, and returns the state and the summary.
	show func(v *experiment.View, b *model.Block) (model.State, string)
}

func (derived) plan(*experiment.View) []store.Trial { return nil }

func (d derived) assess(v *experiment.View) model.Block {
	b := model.Block{Title: d.title}
	state, summary := d.show(v, &b)
	b.State, b.Summary = state, summary
	return b
}

// addTable leaves an empty table out.
func addTable(b *model.Block, table *model.Table) {
	if len(table.Rows) > 0 {
		b.Add(model.Part{Table: table})
	}
}
