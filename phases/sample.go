package phases

import (
	"fmt"
	"strings"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/units"
)

// A sample is the newest good runs of one want. One launch is one value.
type sample struct {
	want
	runs []*run
	// failed is the newest run, if that went wrong.
	failed *run
}

func (s sample) newest() *run { return s.runs[len(s.runs)-1] }

// A side is the part of a run that a figure is about.
type side string

const (
	writing side = "write"
	reading side = "read"
	total   side = "total"
	// wall is the whole run of a program, its computing included.
	wall side = "wall"
)

func (d side) String() string { return strings.Replace(string(d), string(wall), "whole run", 1) }

func (d side) timeMetric() string { return string(d) + "_s" }

// bytes is the payload that a run moved on this side.
func (d side) bytes(r *run) float64 {
	return map[side]float64{writing: r.metrics[payloadBytes], reading: r.metrics[readBytes], total: r.metrics[payloadBytes] + r.metrics[readBytes]}[d]
}

// times leaves out a run that did not measure the side.
func (d side) times(runs []*run) []float64 {
	var values []float64
	for _, r := range runs {
		if seconds := r.metrics[d.timeMetric()]; seconds > 0 {
			values = append(values, seconds)
		}
	}
	return values
}

// rates are in bytes per second.
func (d side) rates(runs []*run) []float64 {
	var values []float64
	for _, r := range runs {
		if seconds := r.metrics[d.timeMetric()]; seconds > 0 && d.bytes(r) > 0 {
			values = append(values, d.bytes(r)/seconds)
		}
	}
	return values
}

func (s sample) time(d side) stats.Summary { return stats.Summarise(d.times(s.runs)) }
func (s sample) rate(d side) stats.Summary { return stats.Summarise(d.rates(s.runs)) }

// medianCell shows a median with its interval.
func medianCell(s stats.Summary, word func(float64) string) outcome.Cell {
	if s.N == 0 {
		return outcome.Text("not measured")
	}
	cell := outcome.Number(s.Median, word)
	if s.Bounded {
		cell.Note = span(s.Low, s.High, word)
	}
	return cell
}

// span words an interval, and gives a unit that both ends share only once.
func span(low, high float64, word func(float64) string) string {
	from, to := word(low), word(high)
	if _, unit, ok := strings.Cut(to, " "); ok {
		from = strings.TrimSuffix(from, " "+unit)
	}
	return from + " to " + to
}

func medianText(s stats.Summary, word func(float64) string) string {
	if !s.Bounded {
		return fmt.Sprintf("%s (%s, no interval)", word(s.Median), units.Plural(s.N, "run"))
	}
	return fmt.Sprintf("%s (95%% interval %s, %s)", word(s.Median), span(s.Low, s.High, word), units.Plural(s.N, "run"))
}

// noisySpread is the width of an interval, as a share of its median, from which a reader should be told.
const noisySpread = 0.5

// caveats are the reasons to distrust a sample's times. They name no case, so that those of many samples fold into one.
func (s sample) caveats() []string {
	caveats := distinct(s.runs, func(r *run) string { return r.remark })
	policies := distinct(s.runs, func(r *run) string { return r.policy })
	if len(policies) == 0 {
		return caveats
	}
	add := func(holds bool, format string, args ...any) {
		if holds {
			caveats = append(caveats, fmt.Sprintf(format, args...))
		}
	}
	last, policy := s.newest(), strings.Join(policies, "; ")
	add(s.count < stats.MinForInterval, "repeats = %d is too few for an interval, which needs %d.", s.count, stats.MinForInterval)
	add(s.time(total).Spread() > noisySpread, "Runs of one case differ widely: an interval is wider than half its median. Raise repeats, or measure when the system is quiet.")
	add(last.Mount.InMemory(), "scratch is on %s, so these are rates of memory, not of storage.", last.Mount.Type)
	add(!last.Mount.InMemory() && strings.Contains(policy, "cached write") && writing.bytes(last) > 0, "Writes end in the page cache, not on storage; set sync = true.")
	add(!last.Mount.InMemory() && strings.Contains(policy, "cached read") && reading.bytes(last) > 0 && !s.Case.ColdRead, "Reads come from the page cache, not from storage; set cold-read = true.")
	add(!last.Mount.InMemory() && strings.Contains(policy, "cached read") && s.Case.ColdRead, "This file system kept the file in the page cache despite cold-read, so reads are cached.")
	add(last.crowding() != "", "%s", last.crowding())
	asked := s.Case.NodesOf(s.Case.Ranks(), 0)
	add(s.Case.RanksPerNode > 0 && last.nodes() != asked, "ranks-per-node asks for %s, but the launcher put the ranks on %d.", units.Plural(asked, "node"), last.nodes())
	hardware := distinct(s.runs, func(r *run) string { return hardwareOf(r.Site.Job) })
	add(len(hardware) > 1, "Runs of one case were made on different kinds of node (%s); ask for one kind, as with sbatch = --constraint=NAME.", strings.Join(hardware, "; "))
	mounts := distinct(s.runs, func(r *run) string { return r.Mount.Type + " " + r.Mount.Source })
	add(len(mounts) > 1, "Runs of one case were made on different file systems (%s); measure again with --again.", strings.Join(mounts, ", "))
	releases := distinct(s.runs, func(r *run) string { return r.library.HDF5 })
	add(len(releases) > 1, "Runs of one case used different releases of HDF5 (%s); measure again with --again.", strings.Join(releases, ", "))
	return caveats
}
