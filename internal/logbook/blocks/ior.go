package blocks

import (
	"fmt"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/tools"
)

func newIOR(definition) (block, error) {
	return measuring{title: "IOR", needs: []string{"ior", "mpiexec"}, wants: iorWants, show: showIOR}, nil
}

// sizedLikeBaseline keeps the baseline's sizes and procedure, and none of its HDF5 settings.
func sizedLikeBaseline(v *experiment.View, more ...string) config.Case {
	return v.Reduced(append(more, "steps", "arrays", "rows", "columns", "process-rows", "process-columns", "scaling",
		"file-type", "mpi-io", "scratch", "launcher", "ranks-per-node")...)
}

// iorWants writes and reads in separate launches, since IOR cannot evict its file between them.
// No command stops the run: the reader keeps whatever IOR printed before it died.
func iorWants(v *experiment.View) (wants []evidence.Want) {
	c := sizedLikeBaseline(v, "sync", "cold-read", "stripe-count", "stripe-size")
	for _, api := range []string{"POSIX", "MPIIO", "HDF5"} {
		pass := func(side evidence.Side) store.Command {
			argv := append([]string{v.Tool("ior")}, tools.IORArgs(c, api, side == evidence.Write)...)
			return store.Command{Name: string(side), Ranks: c.Ranks(), Optional: true, Argv: argv}
		}
		commands := append(v.Striping(c), pass(evidence.Write))
		if c.ColdRead {
			commands = append(commands, eviction(v, c))
		}
		wants = append(wants, evidence.NewWant(store.Trial{
			Purpose: store.Purpose{Kind: evidence.IORKind, Params: map[string]string{"api": api}},
			Label:   "IOR " + api, Case: c,
			Commands: append(commands, pass(evidence.Read)), DiskBytes: float64(c.Benchmark().PayloadBytes()),
		}, int(v.Baseline.Repeats)))
	}
	return wants
}

func eviction(v *experiment.View, c config.Case) store.Command {
	const script = `sync "$0" && dd if="$0" iflag=nocache count=0 status=none`
	evict := store.Command{Name: evidence.EvictCommand, Optional: true, Argv: []string{"sh", "-c", script, tools.IORFile}}
	if c.Launcher != "auto" || v.Site.Job.Nodes > 0 || v.Nodes() > 1 {
		evict.Ranks = c.Ranks() // every node has its own cache
	}
	return evict
}

func showIOR(_ *experiment.View, samples []evidence.Sample, b *model.Block) {
	last := samples[len(samples)-1]
	rate := func(side evidence.Side) string { return chart.MedianCell(last.Rate(side), units.Rate).Text }
	b.Summary = fmt.Sprintf("Through %s, IOR writes %s and reads %s (%s).",
		last.Params["api"], rate(evidence.Write), rate(evidence.Read), last.Newest().Policy)
	var rows []chart.Row
	for _, side := range directions {
		for _, s := range samples {
			rows = append(rows, chart.RateRow(s.Params["api"]+" "+side.String(), s.Runs, side))
		}
	}
	rates := chart.Dots("Rate through each interface", chart.Rate, rows)
	rates.Reading = units.Plural(last.Ranks(), "rank") +
		" move the baseline's bytes in transfers of one tile, each in its own part of a shared file."
	b.Add(model.Part{Chart: rates})
}
