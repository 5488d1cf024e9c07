package blocks

import (
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/model"
)

// The proposals block tests the likeliest changes that the findings suggest.
type proposals struct{ trying }

func newProposals(definition) (block, error) {
	return proposals{trying{
		title: "What the findings propose", none: "The findings propose nothing to test.",
		list: likeliest, afterBaseline: true,
	}}, nil
}

// tested is how many of the proposals get a test.
const tested = 3

// MostProposedRuns bounds the runs of the proposals that are not known yet, since the baseline has not been measured.
func (es Entries) MostProposedRuns(v *experiment.View) int {
	if len(es.ofKind("proposals")) == 0 || len(v.Missing(v.BaselineWant)) == 0 {
		return 0
	}
	return tested * v.TestRuns()
}

func likeliest(v *experiment.View) (list []experiment.Hypothesis) {
	all := experiment.DiagnosisOf(v).Proposals()
	for _, p := range all[:min(tested, len(all))] {
		list = append(list, experiment.Hypothesis{Name: p.Case.Change(v.Baseline), Case: p.Case})
	}
	return list
}

func (proposals) note(_ *experiment.View, assessed model.Block) string { return openEnded(assessed) }
