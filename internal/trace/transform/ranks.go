package transform

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
)

// A phase lies between two calls that all ranks of a shared file make. Inside it, transfers on different datasets may
// change places.
type phase struct {
	// most has the largest number of transfers that a rank makes on each dataset, and model has one of those transfers.
	most  map[trace.Identity]int
	model map[trace.Identity]trace.Event
	// mixed: a dataset is both read and written, or a transfer is collective already.
	mixed bool
}

func isShared(e trace.Event, ranks int) bool {
	f := e.File()
	return f != nil && f.IsShared() && f.Ranks() == ranks
}

// endsPhase reports a call that all ranks have to make, or one that opens or closes a dataset.
func endsPhase(e trace.Event, ranks int) bool {
	_, onDataset := datasetOf(e)
	return e.Kind == trace.ClosesLibrary || isShared(e, ranks) && !isTransfer(e) &&
		(e.Function.Activity != trace.Opening || e.Opening != nil || e.Kind == trace.Describes ||
			isClose(e) && (onDataset || e.Object.IsFile))
}

// phasesOf returns nil unless all ranks go through the same phases.
func phasesOf(all []trace.Events) (phases []phase) {
	sequences := map[trace.Identity]bool{}
	for _, in := range all {
		sequence, number, counts := trace.Identity(0), 0, map[trace.Identity]int{}
		in(func(e trace.Event) {
			at, _ := datasetOf(e)
			if number == len(phases) {
				phases = append(phases, phase{most: map[trace.Identity]int{}, model: map[trace.Identity]trace.Event{}})
			}
			if endsPhase(e, len(all)) {
				sequence = (sequence + at).More(e.Name + e.Target())
				number++
				clear(counts)
			} else if p := &phases[number]; isShared(e, len(all)) && isTransfer(e) {
				counts[at]++
				p.mixed = p.mixed || e.Transfer.AskedCollective || p.most[at] > 0 && e.Function != p.model[at].Function
				p.most[at], p.model[at] = max(p.most[at], counts[at]), e
			}
		})
		sequences[sequence] = true
	}
	if len(sequences) > 1 || len(all) < 2 {
		return nil
	}
	return phases
}

// A matcher holds back the transfers of one rank until their phase ends.
type matcher struct {
	out     func(trace.Event)
	held    map[trace.Identity][]trace.Event
	handles map[trace.Identity]int64
	sizes   trace.DatasetSizes
}

func matchCalls(all []trace.Events, _ Options) []trace.Events {
	phases := sync.OnceValue(func() []phase { return phasesOf(all) })
	return mapProcesses(all, func(_ int, in trace.Events, out func(trace.Event)) {
		left := phases()
		m := matcher{out, map[trace.Identity][]trace.Event{}, map[trace.Identity]int64{}, trace.DatasetSizes{}}
		endPhase := func() {
			if len(left) > 0 {
				m.release(left[0])
				left = left[1:]
			}
			clear(m.held)
		}
		in(func(e trace.Event) {
			at, _ := datasetOf(e)
			if endsPhase(e, len(all)) {
				endPhase()
			} else if len(left) > 0 && !left[0].mixed && isShared(e, len(all)) && isTransfer(e) {
				m.held[at] = append(m.held[at], e)
				return
			}
			if m.sizes.Follow(e); e.Kind == trace.Describes {
				m.handles[at] = e.Handle
			}
			out(e)
		})
		endPhase()
	})
}

func (m *matcher) release(p phase) {
	if p.mixed {
		return
	}
	for _, at := range slices.Sorted(maps.Keys(p.most)) {
		model, nothing := p.model[at], geom.Selection{Kind: geom.None, Dims: m.sizes[at]}
		empty := model.Adding(model.Function, m.handles[at], 0)
		empty.Transfer = &trace.Transfer{
			MemoryType: model.Transfer.MemoryType, List: model.Transfer.List, Memory: nothing, File: nothing,
		}
		for _, e := range append(m.held[at], slices.Repeat([]trace.Event{empty}, p.most[at]-len(m.held[at]))...) {
			m.out(withMode(e, true))
		}
	}
}

// broadcast lets rank 0 read for all ranks. It applies to the datasets of input files of which all ranks read the same
// parts, in the same order.
func broadcast(all []trace.Events, with Options) []trace.Events {
	if !with.HasMPI {
		return all
	}
	common := sync.OnceValue(func() map[trace.Identity]bool { return commonReads(all) })
	return mapProcesses(all, func(process int, in trace.Events, out func(trace.Event)) {
		sizes := trace.DatasetSizes{}
		in(func(e trace.Event) {
			if sizes.Follow(e); !isTransfer(e) || !common()[e.Dataset().Identity] {
				out(e)
				return
			}
			if process == 0 {
				out(withMode(e, false))
			}
			out(e.Adding(trace.Broadcast, 0, 0, trace.Integers(bytesOf(e, max(1, sizes.Selected(e))))...))
		})
	})
}

// hashTransfers hashes a process's transfers on the datasets for which counts is true. each has a hash for every
// dataset, except those in a file that is open for writing. together hashes all the transfers in their order.
func hashTransfers(in trace.Events, counts func(trace.Identity) bool) (each map[trace.Identity]trace.Identity,
	together trace.Identity) {
	each, files := map[trace.Identity]trace.Identity{}, map[trace.Identity]trace.Identity{}
	writable := map[trace.Identity]bool{}
	in(func(e trace.Event) {
		if at, _ := datasetOf(e); isTransfer(e) && counts(at) {
			own, file := fmt.Sprint(at, e.Transfer.File, e.Transfer.MemoryType.Bytes), e.Object.File
			each[at], together, files[at] = each[at].More(own), together.More(own), file.Identity
			writable[file.Identity] = writable[file.Identity] || file.Writable
		}
	})
	maps.DeleteFunc(each, func(at, _ trace.Identity) bool { return writable[files[at]] })
	return each, together
}

func commonReads(all []trace.Events) map[trace.Identity]bool {
	if len(all) < 2 {
		return nil
	}
	common, always := map[trace.Identity]bool{}, func(trace.Identity) bool { return true }
	first, _ := hashTransfers(all[0], always)
	for at := range first {
		common[at] = true
	}
	for _, in := range all[1:] {
		own, _ := hashTransfers(in, always)
		maps.DeleteFunc(common, func(at trace.Identity, _ bool) bool { return own[at] != first[at] })
	}
	orders := map[trace.Identity]bool{}
	for _, in := range all {
		_, order := hashTransfers(in, func(at trace.Identity) bool { return common[at] })
		orders[order] = true
	}
	if len(orders) > 1 {
		return nil
	}
	return common
}
