package blocks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

func newExpect(d definition) (block, error) {
	return newClaims(d, "Expectations", "held", "did not hold")
}

// claims is a block of expectations or of symptoms.
type claims struct {
	derived
	list  []experiment.Claim
	words map[experiment.Answer]string
}

func newClaims(d definition, title, holds, fails string) (block, error) {
	c := &claims{words: map[experiment.Answer]string{
		experiment.Holds: holds, experiment.Fails: fails,
		experiment.TooClose: "too close to call", experiment.NotMeasured: "not measured",
	}}
	c.derived = derived{title, c.show}
	var problems usertext.Problems
	for i, line := range strings.Split(d.Body, "\n") {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if claim, ok := experiment.ParseClaim(line); ok {
			c.list = append(c.list, claim)
		} else if line != "" {
			problems.Add(d.in.file, d.Line+1+i, "cannot read %s; write a line such as `write rate > 500MiB/s`, "+
				"`read time < 2s`, `total rate > 50%%` or `weak scaling > 70%%`", usertext.Quote(line))
		}
	}
	return c, problems.Err()
}

func claimTable(title string) *model.Table {
	return &model.Table{Title: title, Columns: []string{"Written down", "Measured", "Outcome"}}
}

func (c *claims) addRow(table *model.Table, claim experiment.Claim, checked experiment.Checked) {
	table.Add(checked.Runs.IDs(), model.Text(claim.Text), chart.MedianCell(checked.Figure, claim.Word()),
		model.Text(c.words[checked.Answer]))
}

func (c *claims) show(v *experiment.View, b *model.Block) (model.State, string) {
	table := claimTable(c.title + " against the measurements")
	counts := map[experiment.Answer]int{}
	for _, claim := range c.list {
		checked := claim.Check(v)
		counts[checked.Answer]++
		c.addRow(table, claim, checked)
	}
	b.Add(model.Part{Table: table})
	var tally []string
	for _, answer := range slices.Sorted(maps.Keys(counts)) {
		tally = append(tally, fmt.Sprintf("%d %s", counts[answer], c.words[answer]))
	}
	switch {
	case !v.BaselineSample().Measured():
		return model.Pending, "They are checked once the baseline is measured."
	case len(c.list) == 0:
		return model.Done, "None are written down."
	}
	return model.Done, fmt.Sprintf("Of %d written down, %s.", len(c.list), strings.Join(tally, ", "))
}
