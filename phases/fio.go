package phases

import (
	"errors"
	"fmt"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/units"
)

const fioKind = "fio"

func newFio(definition) (block, error) {
	return measuring{title: "The ceiling, by fio", needs: []string{"fio"}, wants: func(v *view) []want { return []want{v.fioWant()} }, show: showFio}, nil
}

// fioWant has as many writers as the baseline has ranks on a node, and about as many bytes.
func (v *view) fioWant() want {
	// fio times in milliseconds, so less than this would be mostly rounding.
	const leastBytes = 64 << 20
	c := v.baseline
	writers := min(c.Ranks(), v.slots())
	perRank := c.PayloadBytes() / c.Ranks()
	if c.Command != "" {
		perRank = leastBytes // its own bytes are not known beforehand
	}
	blocks := max(1, max(perRank, leastBytes/writers)/tools.FioBlockBytes)
	job := tools.FioJob(writers, blocks*tools.FioBlockBytes, c.Sync, c.ColdRead)
	return want{record.Trial{
		Purpose: record.Purpose{Kind: fioKind, Params: map[string]string{"writers": fmt.Sprint(writers), "bytes": fmt.Sprint(blocks * tools.FioBlockBytes)}},
		Label:   "fio", Case: v.only("scratch", "sync", "cold-read"), Inputs: map[string]string{"job.fio": job},
		Commands:  []record.Command{{Name: "fio", Argv: []string{v.program("fio"), "--output-format=json", "job.fio"}}},
		DiskBytes: float64(writers * blocks * tools.FioBlockBytes),
	}, int(c.Repeats)}
}

func readFio(r *run) error {
	output, err := r.Read("fio.out")
	if err != nil {
		return err
	}
	m, err := tools.ParseFio(output)
	if err == nil && (m.Write == nil || m.Read == nil) {
		err = errors.New("fio reported a rate of zero")
	}
	r.setTransfers(m)
	return err
}

func showFio(v *view, samples []sample, b *outcome.Block) {
	s := samples[0]
	b.Summary = fmt.Sprintf("The storage writes %s and reads %s (%s).", units.Rate(s.rate(writing).Median), units.Rate(s.rate(reading).Median), s.newest().policy)
	chart := dotChart("Streaming rate of the storage", rateAxis, []dotRow{s.rateRow("write", writing), s.rateRow("read", reading)})
	chart.Reading = fmt.Sprintf("%s writers, each streaming its own file in requests of 1 MiB, write %s.", s.Params["writers"], medianText(s.rate(writing), units.Rate))
	b.Add(outcome.Part{Chart: chart})
	if v.baseline.Ranks() > v.slots() {
		warn(b, "fio ran with one writer for each core of one node, which is fewer than the baseline's ranks.")
	}
}

// ceiling is the time that some bytes would take at fio's median rates; ok is false before fio has run.
func (v *view) ceiling(d side, written, read float64) (seconds float64, ok bool) {
	return v.atFioRate(d, written, read, stats.Median)
}

func (v *view) atFioRate(d side, written, read float64, pick func(rates []float64) float64) (seconds float64, ok bool) {
	fio := v.sample(v.fioWant())
	if len(fio.runs) == 0 {
		return 0, false
	}
	if d != reading {
		seconds += written / pick(writing.rates(fio.runs))
	}
	if d != writing {
		seconds += read / pick(reading.rates(fio.runs))
	}
	return seconds, seconds > 0
}

func (v *view) ceilingOf(d side, r *run) (seconds float64, ok bool) {
	written, read := r.stored()
	return v.ceiling(d, written, read)
}

// stored is what a run asks of the storage. However often the benchmark's ranks read the data, it has to be delivered only once.
func (r *run) stored() (written, read float64) {
	if r.Case.Command == "" {
		return r.metrics[payloadBytes], r.metrics[payloadBytes]
	}
	return r.metrics[payloadBytes], r.metrics[readBytes]
}
