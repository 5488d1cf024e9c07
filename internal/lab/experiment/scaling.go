package experiment

import (
	"cmp"
	"slices"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/subject"
)

// Scaling doubles the ranks until they fill the nodes, and passes through the baseline and through one full node.
// It returns none for a subject that cannot be scaled.
func (p Probes) Scaling(scaling string) (wants []evidence.Want) {
	model, canScale := p.setup.Subject.(subject.Model)
	if !canScale {
		return nil
	}
	c := p.setup.Baseline
	limit := cmp.Or(c.MaxRanks, cmp.Or(c.RanksPerNode, p.setup.Cores())*max(p.setup.Site.Job.Nodes, p.setup.Nodes()))
	counts := []int64{limit, min(limit, c.Ranks()), min(limit, max(1, c.RanksPerNode))}
	for ranks := int64(1); ranks < limit; ranks *= 2 {
		counts = append(counts, ranks)
	}
	slices.Sort(counts)
	for _, ranks := range slices.Compact(counts) {
		wants = append(wants, p.setup.Timed(units.Plural(ranks, "rank"), model.Scaled(c, scaling, ranks)))
	}
	return wants
}

// IdealRate is what a sample would reach if each of its ranks were as fast as those of the smallest one.
// That is the ideal of weak and strong scaling alike.
func IdealRate(smallest, s evidence.Sample, side evidence.Side) float64 {
	return smallest.Rate(side).Median / float64(smallest.Ranks()) * float64(s.Ranks())
}
