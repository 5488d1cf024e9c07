package phases

import (
	"fmt"
	"strings"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/units"
)

const h5perfKind = "h5perf"

// The h5perf block takes the parallel program where there is one.
type h5perf struct{}

func newH5perf(definition) (block, error) { return h5perf{}, nil }

func (h h5perf) Plan(v *view) []record.Trial  { return h.chosen(v).Plan(v) }
func (h h5perf) Assess(v *view) outcome.Block { return h.chosen(v).Assess(v) }

func (h5perf) chosen(v *view) measuring {
	c := v.sizedLikeBaseline()
	program, args, ranks := "h5perf", tools.H5perfArgs(c), c.Ranks()
	if v.site.Tools[program] == "" {
		c = scaled(c, "weak", 1)
		program, args, ranks = "h5perf_serial", tools.H5perfSerialArgs(c), 0
	}
	trial := record.Trial{
		Purpose: record.Purpose{Kind: h5perfKind, Params: map[string]string{"program": program}}, Label: program, Case: c, DiskBytes: float64(c.PayloadBytes()),
		Commands: []record.Command{{Name: h5perfKind, Ranks: ranks, Argv: append([]string{v.program(program)}, args...)}},
	}
	return measuring{title: program, needs: []string{program}, show: showH5perf, wants: func(*view) []want { return []want{{trial, int(v.baseline.Repeats)}} }}
}

func readH5perf(r *run) error {
	m, err := tools.ParseH5perf([]byte(r.Excerpt("h5perf.out", 1<<20)), float64(r.Case.PayloadBytes()), r.Case.Ranks())
	r.setTransfers(m)
	return err
}

func showH5perf(_ *view, samples []sample, b *outcome.Block) {
	s := samples[0]
	// The advice to turn on sync and cold-read does not apply: the program has neither.
	b.Warnings = without(b.Warnings, func(warning string) bool { return strings.Contains(warning, "page cache") })
	b.Summary = fmt.Sprintf("On %s: writes %s, reads %s (always cached).", units.Plural(s.Ranks(), "rank"), units.Rate(s.rate(writing).Median), units.Rate(s.rate(reading).Median))
	chart := dotChart("Rate from open to close", rateAxis, []dotRow{s.rateRow("write", writing), s.rateRow("read", reading)})
	chart.Reading = fmt.Sprintf("It neither syncs nor evicts, so its %s of writing is what HDF5 can do before storage holds it back.", units.Rate(s.rate(writing).Median))
	b.Add(outcome.Part{Chart: chart})
}
