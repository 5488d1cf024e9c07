package transform_test

import (
	"slices"
	"testing"

	"hdf5lab/internal/testing/madeup"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/transform"
)

func sliceOf(t *testing.T, whole []*madeup.Process, size transform.SliceSize) (sliced []*madeup.Process) {
	var all []trace.Events
	for _, p := range madeup.Store(t, whole...).Processes {
		all = append(all, p.Events(func(err error) { t.Fatal(err) }))
	}
	for rank, events := range transform.Slice(all, size) {
		p := madeup.NewProcess(rank)
		events(func(e trace.Event) { p.Events = append(p.Events, e) })
		sliced = append(sliced, p)
	}
	return sliced
}

// modelOf fails on a call that lacks its object, or reaches beyond a dataset.
func TestASliceHasAllThatItsCallsNeed(t *testing.T) {
	const programs = 64
	shortened := 0
	for seed := range uint64(programs) {
		sliced := sliceOf(t, generate(seed), transform.SliceSize{NS: 1, Calls: 1})
		if sliced == nil {
			continue
		}
		shortened++
		processes := madeup.Store(t, sliced...).Processes
		for _, p := range processes {
			if own := modelOf(t, p); own.open != 0 || !slices.Equal(own.collective, modelOf(t, processes[0]).collective) {
				t.Fatalf("seed %d: rank %d leaves %d objects open, or would hang", seed, p.Rank, own.open)
			}
		}
	}
	if shortened < programs/2 {
		t.Errorf("only %d programs were sliced, which shows little", shortened)
	}
}

func TestASliceShrinksOpensAndFlushesToo(t *testing.T) {
	p := madeup.NewProcess(0)
	p.Site = madeup.Line(1, nil)
	for range 1000 {
		file := p.Open("/out.h5", 1)
		p.Call("H5Fflush", file, 0, trace.Integers(1)...)
		p.Call("H5Fclose", file, 0)
	}
	calls := map[string]int{}
	for _, e := range sliceOf(t, []*madeup.Process{p}, transform.SliceSize{NS: 200_000, Calls: 1e6})[0].Events {
		calls[e.Name]++
	}
	if opens := calls["H5Fopen"]; opens < 50 || opens > 110 || calls["H5Fflush"] != opens || calls["H5Fclose"] != opens {
		t.Error(calls)
	}
}
