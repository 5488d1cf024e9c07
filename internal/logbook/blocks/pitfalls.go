package blocks

import (
	"cmp"
	"strings"

	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
)

func newPitfalls(definition) (block, error) {
	return derived{"Unobserved variables", showPitfalls}, nil
}

func showPitfalls(v *experiment.View, b *model.Block) (model.State, string) {
	s := search.Of(v)
	complete := s.On.Live().Where(func(c *compare.Comparison) bool { return c.Fixed() && c.Ended() && c.Fault == nil })
	c := cmp.Or(s.Fix(), complete.Newest())
	if c == nil {
		const summary = "They are checked on the runs that confirm a change, and no change has come that far."
		if _, ended := s.Ended(); ended {
			return model.Skipped, summary
		}
		return model.Pending, summary
	}
	table := &model.Table{
		Title: "In the " + wording.Runs(c) + " of " + c.Change(), Columns: []string{"Variable", "Seen", "What the runs show"},
	}
	var seen []string
	for _, p := range compare.Pitfalls(c) {
		answer := "no"
		if p.Seen {
			answer = "yes"
			seen = append(seen, strings.ToLower(p.Name))
		}
		table.Add(c.Runs.IDs(), model.Text(p.Name), model.Text(answer), model.Text(p.Text))
	}
	b.Add(model.Part{Table: table})
	if seen == nil {
		return model.Done, "None of them shows in the deciding runs."
	}
	return model.Done, "The deciding runs show: " + strings.Join(seen, "; ") + "."
}
