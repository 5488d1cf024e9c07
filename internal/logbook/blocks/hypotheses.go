package blocks

import (
	"slices"

	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/model"
)

// The hypotheses block tests the sections that no block names, and shows every attempt that no other block shows.
type hypotheses struct{ trying }

func newHypotheses(d definition) (block, error) {
	return hypotheses{trying{
		title:  "Your hypotheses",
		none:   "There are none yet. Add a section to lab.ini, or type hdf5lab try KEY=VALUE.",
		list:   func(*experiment.View) []experiment.Hypothesis { return hypothesesOf(d.in.unnamedSections()...) },
		others: d.in.otherAttempts,
	}}, nil
}

func (h hypotheses) assess(v *experiment.View) model.Block {
	b, current := h.trying.assess(v), v.Current()
	earlier := v.Record.Comparisons.Where(func(c *compare.Comparison) bool {
		return c.IsHypothesis() && !slices.Contains(current, c)
	})
	showEarlier(v, "Attempts against an earlier baseline, host or build", earlier, &b)
	return b
}

// note says nothing, since the block may be filled by commands that a plan does not know of.
func (hypotheses) note(*experiment.View, model.Block) string { return "" }

// otherAttempts returns the attempts against this baseline that the user typed, or that no other block shows.
func (n *Notebook) otherAttempts(v *experiment.View) compare.Comparisons {
	var listed []experiment.Hypothesis
	for _, e := range n.Entries.ofKind("hypothesis") {
		listed = append(listed, hypothesesOf(n.sections[e.argument])...)
	}
	if len(n.Entries.ofKind("proposals")) > 0 {
		listed = append(listed, likeliest(v)...)
	}
	claimed := map[*compare.Comparison]bool{}
	for _, test := range experiment.TestsOf(v, listed...) {
		for _, c := range test.Attempts {
			claimed[c] = test.Standing != nil
		}
	}
	return v.Current().Where(func(c *compare.Comparison) bool {
		return c.IsHypothesis() && (!claimed[c] || c.Runs[0].Block == TryName)
	})
}
