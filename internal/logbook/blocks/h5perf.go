package blocks

import (
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/tools"
)

// The h5perf block takes the parallel program where there is one.
type h5perf struct{}

func newH5perf(definition) (block, error) { return h5perf{}, nil }

func (h h5perf) plan(v *experiment.View) []store.Trial { return h.chosen(v).plan(v) }
func (h h5perf) assess(v *experiment.View) model.Block { return h.chosen(v).assess(v) }

func (h5perf) chosen(v *experiment.View) measuring {
	c := sizedLikeBaseline(v)
	program, args, ranks := "h5perf", tools.H5perfArgs(c), c.Ranks()
	if v.Site.Tools[program] == "" {
		c = v.Subject.(subject.Model).Scaled(c, "weak", 1) // the kind needs a model
		program, args, ranks = "h5perf_serial", tools.H5perfSerialArgs(c), 0
	}
	want := evidence.NewWant(store.Trial{
		Purpose: store.Purpose{Kind: evidence.H5perfKind, Params: map[string]string{"program": program}},
		Label:   program, Case: c, DiskBytes: float64(c.Benchmark().PayloadBytes()),
		Commands: []store.Command{{Name: "h5perf", Ranks: ranks, Argv: append([]string{v.Tool(program)}, args...)}},
	}, int(v.Baseline.Repeats))
	wants := one(func(*experiment.View) evidence.Want { return want })
	return measuring{title: program, needs: []string{program}, wants: wants, show: showH5perf}
}

func showH5perf(_ *experiment.View, samples []evidence.Sample, b *model.Block) {
	s := samples[0]
	// The advice to turn on sync and cold-read does not apply: the program has neither.
	b.Warnings = s.Caveats().Texts(evidence.Cached)
	writes, reads := units.Rate(s.Rate(evidence.Write).Median), units.Rate(s.Rate(evidence.Read).Median)
	b.Summary = fmt.Sprintf("On %s: writes %s, reads %s (always cached).", units.Plural(s.Ranks(), "rank"), writes, reads)
	rates := chart.Dots("Rate from open to close", chart.Rate, rateRows(s))
	rates.Reading = "It neither syncs nor evicts, so its " + writes +
		" of writing is what HDF5 can do before storage holds it back."
	b.Add(model.Part{Chart: rates})
}
