package transform

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"sync"

	"hdf5lab/internal/trace"
)

// A phase lies between two calls that all ranks of a shared file make. Inside it, transfers on different datasets may
// change places.
type phase struct {
	// most has the largest number of transfers that a rank makes on each dataset, and model one of them.
	most  map[place]int
	model map[place]trace.Step
	// mixed: a dataset is both read and written, or a transfer is collective already.
	mixed bool
}

func isShared(s trace.Step, ranks int) bool {
	f := fileOf(s)
	return f != nil && f.Driver == trace.MPIIO && f.Ranks() == ranks
}

// endsPhase reports a call that all ranks have to make, or one that opens or closes a dataset.
func endsPhase(s trace.Step, ranks int) bool {
	_, onDataset := datasetOf(s)
	return s.Name == "H5close" || isShared(s, ranks) && !isTransfer(s) &&
		(s.Activity != trace.Opening || s.Opening != nil || s.Is(trace.Description) || isClose(s) &&
			(onDataset || s.Object.IsFile))
}

// phasesOf returns nil unless all ranks go through the same phases.
func phasesOf(all []trace.Steps) (phases []phase) {
	courses := map[uint64]bool{}
	for _, in := range all {
		course, number, counts := fnv.New64a(), 0, map[place]int{}
		in(func(s trace.Step) {
			at, _ := datasetOf(s)
			if number == len(phases) {
				phases = append(phases, phase{most: map[place]int{}, model: map[place]trace.Step{}})
			}
			if endsPhase(s, len(all)) {
				fmt.Fprint(course, s.Name, at, s.Target)
				number++
				clear(counts)
			} else if p := &phases[number]; isShared(s, len(all)) && isTransfer(s) {
				counts[at]++
				p.mixed = p.mixed || isCollective(s) || p.most[at] > 0 && !s.Is(p.model[at].Function)
				p.most[at], p.model[at] = max(p.most[at], counts[at]), s
			}
		})
		courses[course.Sum64()] = true
	}
	if len(courses) > 1 || len(all) < 2 {
		return nil
	}
	return phases
}

func matchCalls(all []trace.Steps, _ Options) []trace.Steps {
	phases := sync.OnceValue(func() []phase { return phasesOf(all) })
	return mapProcesses(all, func(_ int, in trace.Steps, out func(trace.Step)) {
		left, held, handles, sizes := phases(), map[place][]trace.Step{}, map[place]int64{}, extents{}
		release := func() {
			if len(left) > 0 {
				left[0].release(held, handles, sizes, out)
				left = left[1:]
			}
			clear(held)
		}
		in(func(s trace.Step) {
			at, _ := datasetOf(s)
			if endsPhase(s, len(all)) {
				release()
			} else if len(left) > 0 && !left[0].mixed && isShared(s, len(all)) && isTransfer(s) {
				held[at] = append(held[at], s)
				return
			}
			if sizes.follow(s); s.Is(trace.Description) {
				handles[at] = s.Handle()
			}
			out(s)
		})
		release()
	})
}

func (p phase) release(held map[place][]trace.Step, handles map[place]int64, sizes extents, out func(trace.Step)) {
	if p.mixed {
		return
	}
	byName := func(a, b place) int { return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.path, b.path)) }
	for _, at := range slices.SortedFunc(maps.Keys(p.most), byName) {
		nothing := trace.Selection{Kind: trace.None, Dims: sizes[at]}.Argument()
		empty := p.model[at].With(0, trace.Handle(handles[at])).With(memoryAt, nothing).With(fileAt, nothing)
		empty.StartNS, empty.NS, empty.SelectingNS = 0, 0, 0
		for _, s := range append(held[at], slices.Repeat([]trace.Step{empty}, p.most[at]-len(held[at]))...) {
			out(withMode(s, 1))
		}
	}
}

// broadcast takes the datasets of input files of which all ranks read the same parts, if they do so in one order.
func broadcast(all []trace.Steps, _ Options) []trace.Steps {
	common := sync.OnceValue(func() map[place]bool { return commonReads(all) })
	return mapProcesses(all, func(process int, in trace.Steps, out func(trace.Step)) {
		sizes := extents{}
		in(func(s trace.Step) {
			sizes.follow(s)
			at, _ := datasetOf(s)
			if !isTransfer(s) || !common()[at] {
				out(s)
				return
			}
			if process == 0 {
				out(withMode(s, 0))
			}
			_, elements := boundsOf(s.Arguments[fileAt].Selection(), sizes[at])
			out(trace.Step{Function: trace.Broadcast, Arguments: trace.Integers(product(max(1, elements), elementBytes(s)))})
		})
	})
}

// coursesOf hashes a process's transfers on the datasets that pass a test: those on each, and all in their order. A
// dataset in a file that is open for writing has none.
func coursesOf(in trace.Steps, counts func(place) bool) (each map[place]uint64, together uint64) {
	each = map[place]uint64{}
	writable := map[string]bool{}
	in(func(s trace.Step) {
		if at, _ := datasetOf(s); isTransfer(s) && counts(at) {
			after := func(earlier uint64) uint64 {
				hash, file := fnv.New64a(), s.Arguments[fileAt]
				fmt.Fprint(hash, earlier, at, file.Selection(), file.Texts, elementBytes(s))
				return hash.Sum64()
			}
			each[at], together = after(each[at]), after(together)
			writable[at.file] = writable[at.file] || s.Object.File.Writable
		}
	})
	maps.DeleteFunc(each, func(at place, _ uint64) bool { return writable[at.file] })
	return each, together
}

func commonReads(all []trace.Steps) map[place]bool {
	if len(all) < 2 {
		return nil
	}
	common, always := map[place]bool{}, func(place) bool { return true }
	first, _ := coursesOf(all[0], always)
	for at := range first {
		common[at] = true
	}
	for _, in := range all[1:] {
		own, _ := coursesOf(in, always)
		maps.DeleteFunc(common, func(at place, _ bool) bool { return own[at] != first[at] })
	}
	orders := map[uint64]bool{}
	for _, in := range all {
		_, order := coursesOf(in, func(at place) bool { return common[at] })
		orders[order] = true
	}
	if len(orders) > 1 {
		return nil
	}
	return common
}
