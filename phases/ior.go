package phases

import (
	"errors"
	"fmt"

	"hdf5lab/config"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/units"
)

const iorKind = "ior"

var iorAPIs = []string{"POSIX", "MPIIO", "HDF5"}

func newIOR(definition) (block, error) {
	return measuring{title: "IOR", needs: []string{"ior", "mpiexec"}, wants: (*view).iorWants, show: showIOR}, nil
}

// sizedLikeBaseline keeps the baseline's sizes and procedure, and none of its HDF5 settings.
func (v *view) sizedLikeBaseline(more ...string) config.Case {
	return v.reduced(append(more, "steps", "arrays", "rows", "columns", "process-rows", "process-columns", "scaling", "file-type", "mpi-io", "scratch", "launcher", "ranks-per-node")...)
}

// iorWants writes and reads in separate launches, since IOR cannot evict its file between them.
// No command stops the run: the reader keeps whatever IOR printed before it died.
func (v *view) iorWants() []want {
	c := v.sizedLikeBaseline("sync", "cold-read", "stripe-count", "stripe-size")
	var wants []want
	for _, api := range iorAPIs {
		ior := func(name side) record.Command {
			return record.Command{Name: string(name), Ranks: c.Ranks(), Optional: true, Argv: append([]string{v.program("ior")}, tools.IORArgs(c, api, name == writing)...)}
		}
		commands := append(v.striping(c), ior(writing))
		if c.ColdRead {
			evict := record.Command{Name: "evict", Optional: true, Argv: []string{"sh", "-c", `sync "$0" && dd if="$0" iflag=nocache count=0 status=none`, tools.IORFile}}
			if c.Launcher != "auto" || v.site.Job.Nodes > 0 || v.nodes(c) > 1 {
				evict.Ranks = c.Ranks() // every node has its own cache
			}
			commands = append(commands, evict)
		}
		wants = append(wants, want{record.Trial{
			Purpose: record.Purpose{Kind: iorKind, Params: map[string]string{"api": api}}, Label: "IOR " + api, Case: c,
			Commands: append(commands, ior(reading)), DiskBytes: float64(c.PayloadBytes()),
		}, int(v.baseline.Repeats)})
	}
	return wants
}

func readIOR(r *run) error {
	if exit, ran := r.Exit("evict"); ran && exit.Problem != "" && r.iorPass(writing) != nil {
		return errors.New("the file could not be evicted from the page cache, so the read would not be cold")
	}
	m := tools.Measurement{Write: r.iorPass(writing)}
	if m.Write == nil {
		return errors.New(r.remark)
	}
	m.Read = r.iorPass(reading)
	r.setTransfers(m)
	return nil
}

// iorPass returns what IOR measured in one direction, or nil. If anything went wrong, the run's remark says what.
func (r *run) iorPass(d side) *tools.Transfer {
	output := []byte(r.Excerpt(string(d)+".out", 1<<20) + r.Excerpt(string(d)+".err", excerptBytes))
	results, err := tools.ParseIOR(output)
	switch exit, _ := r.Exit(string(d)); {
	case err != nil:
		r.remark = fmt.Sprintf("%s has no %s: %v.", r.Label, d, err)
		return nil
	case results[0].Tasks != r.Case.Ranks():
		r.remark = fmt.Sprintf("IOR saw %d ranks in place of %d; it was built with another MPI.", results[0].Tasks, r.Case.Ranks())
		return nil
	case exit.Problem != "":
		r.remark = fmt.Sprintf("%s: %s. Its results are kept.", r.Label, tools.IORDeath(output))
	}
	return &results[0].Transfer
}

func showIOR(_ *view, samples []sample, b *outcome.Block) {
	last := samples[len(samples)-1]
	b.Summary = fmt.Sprintf("Through %s, IOR writes %s and reads %s (%s).", last.Params["api"],
		medianCell(last.rate(writing), units.Rate).Text, medianCell(last.rate(reading), units.Rate).Text, last.newest().policy)
	var rows []dotRow
	for _, d := range []side{writing, reading} {
		for _, s := range samples {
			rows = append(rows, s.rateRow(s.Params["api"]+" "+string(d), d))
		}
	}
	chart := dotChart("Rate through each interface", rateAxis, rows)
	chart.Reading = fmt.Sprintf("%s move the baseline's bytes in transfers of one tile, each in its own part of a shared file.", units.Plural(last.Ranks(), "rank"))
	b.Add(outcome.Part{Chart: chart})
}
