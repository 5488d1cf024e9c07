package phases

import (
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
)

// A measuring block knows from the lab's files alone what it wants run. Most kinds are one.
type measuring struct {
	title string
	// needs names the tools without which it is skipped.
	needs []string
	wants func(v *view) []want
	// show gets the samples that have runs, if there are any.
	show func(v *view, samples []sample, b *outcome.Block)
}

func (m measuring) Plan(v *view) []record.Trial {
	if v.lacking(m.needs...) != "" {
		return nil
	}
	return v.missing(m.wants(v)...)
}

func (m measuring) Assess(v *view) outcome.Block {
	b := outcome.Block{Title: m.title, State: outcome.Done}
	var measured []sample
	var failed []*run
	for _, w := range m.wants(v) {
		s := v.sample(w)
		b.Left += w.count - len(s.runs)
		if s.failed != nil {
			failed = append(failed, s.failed)
		}
		if len(s.runs) > 0 {
			measured = append(measured, s)
			warn(&b, s.caveats()...)
		}
	}
	if lacking := v.lacking(m.needs...); lacking != "" && b.Left > 0 {
		return outcome.Block{Title: m.title, State: outcome.Skipped, Summary: lacking}
	}
	if b.Left > 0 {
		b.State = either(len(measured) > 0, outcome.Partial, outcome.Pending)
	}
	if len(measured) > 0 {
		m.show(v, measured, &b)
	}
	showFailures(&b, failed)
	return b
}

// warn adds the warnings that a block does not have yet.
func warn(b *outcome.Block, warnings ...string) {
	b.Warnings = appendNew(b.Warnings, warnings...)
}

// excerptBytes is how much of a tool's output a block shows.
const excerptBytes = 24 << 10

func showFailures(b *outcome.Block, failed []*run) {
	if len(failed) == 0 {
		return
	}
	warn(b, b.Summary)
	b.State, b.Summary = outcome.Failed, failed[0].failure()
	table := &outcome.Table{Title: "Failed runs", Columns: []string{"Case", "What happened"}}
	for _, r := range failed {
		table.Add([]string{r.ID}, outcome.Text(r.Label), outcome.Text(r.Message))
	}
	b.Add(outcome.Part{Table: table})
	for _, raw := range failed[0].outputs(excerptBytes) {
		raw.Open = true
		b.Add(outcome.Part{Raw: &raw})
	}
}

// outputs returns what the run's commands printed, each cut to limit bytes.
func (r *run) outputs(limit int64) []outcome.Raw {
	var outputs []outcome.Raw
	for _, command := range r.Commands {
		for _, name := range []string{command.Name + ".out", command.Name + ".err"} {
			if text := r.Excerpt(name, limit); text != "" {
				outputs = append(outputs, outcome.Raw{Title: name, Text: text})
			}
		}
	}
	return outputs
}

// A derived block runs nothing. It shows what other blocks' runs say.
type derived struct {
	title string
	// show leaves the block pending, with a summary that says for what, if it returns false.
	show func(v *view, b *outcome.Block) bool
}

func (derived) Plan(*view) []record.Trial { return nil }

func (d derived) Assess(v *view) outcome.Block {
	b := outcome.Block{Title: d.title, State: outcome.Done}
	if !d.show(v, &b) && b.State == outcome.Done {
		b.State = outcome.Pending
	}
	return b
}
