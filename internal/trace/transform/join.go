package transform

import (
	"slices"

	"hdf5lab/internal/trace"
)

// A batch is the steps on one dataset that are held back: its newest resize, and transfers that make up one box.
type batch struct {
	at     place
	handle int64
	resize *trace.Step

	first trace.Step
	box   box
	count int64
}

type joiner struct {
	Options
	out     func(trace.Step)
	sizes   extents
	batches []*batch
}

// join holds steps back until something could tell the difference. Collective calls stay where they are, since the
// ranks could not agree on when to make them.
func join(in trace.Steps, with Options, out func(trace.Step)) {
	j := &joiner{Options: with, out: out, sizes: extents{}}
	in(j.take)
	j.release(func(*batch) bool { return true })
}

func (j *joiner) take(s trace.Step) {
	at, onDataset := datasetOf(s)
	isOwn := func(b *batch) bool { return b.at == at }
	switch {
	case isTransfer(s) && !isCollective(s):
		if b, elements := boundsOf(s.Arguments[fileAt].Selection(), j.sizes[at]); b != nil && b.elements() == elements {
			j.hold(s, at, *b)
			return
		}
		j.release(isOwn)
	case onDataset && isResize(s) && isAtLeast(s.Arguments[1].Dims(), j.sizes[at]):
		if s.Object.File.Driver != trace.MPIIO {
			j.batchOf(s, at).resize = &s
			j.sizes.follow(s)
			return
		}
	case isFlush(s), s.Name == "H5close", changesLinks(s), s.Name == "H5Ocopy", s.Opening != nil,
		isClose(s) && s.Object != nil && s.Object.IsFile:
		j.release(func(*batch) bool { return true })
	case onDataset && (isClose(s) || s.Activity != trace.Opening && !s.OnAttribute()):
		j.release(isOwn)
	case s.Result > 0 && s.Object != nil && !s.OnAttribute():
		// A dataset that is opened again must show its size.
		j.release(func(b *batch) bool {
			return b.at.file == s.Object.File.Path && (b.at.path == s.Target || s.Target == "")
		})
	}
	j.sizes.follow(s)
	j.out(s)
}

func (j *joiner) batchOf(s trace.Step, at place) *batch {
	const mostBatches = 1024
	j.release(func(b *batch) bool { return b.at == at && b.handle != s.Handle() || len(j.batches) > mostBatches })
	if i := slices.IndexFunc(j.batches, func(b *batch) bool { return b.at == at }); i >= 0 {
		return j.batches[i]
	}
	b := &batch{at: at, handle: s.Handle()}
	j.batches = append(j.batches, b)
	return b
}

func (j *joiner) hold(s trace.Step, at place, own box) {
	b := j.batchOf(s, at)
	if b.count > 0 && len(own.start) == len(b.box.start) && s.Is(b.first.Function) &&
		slices.Equal(s.Arguments[typeAt].Texts, b.first.Arguments[typeAt].Texts) {
		both := b.box.union(own)
		if abut(b.box, own) && product(both.elements(), elementBytes(s)) <= j.Amount {
			b.box = both
			b.count++
			return
		}
	}
	if b.count > 0 {
		j.emit(b)
	}
	b.first, b.box, b.count = s, own, 1
}

// abut reports boxes that are equal along all dimensions but one, where the one ends as the other starts.
func abut(a, b box) bool {
	differing, touching := 0, 0
	for i := range a.start {
		if a.start[i] != b.start[i] || a.size[i] != b.size[i] {
			differing++
		}
		if a.start[i]+a.size[i] == b.start[i] || b.start[i]+b.size[i] == a.start[i] {
			touching++
		}
	}
	return differing == 1 && touching == 1
}

func (j *joiner) release(which func(*batch) bool) {
	j.batches = slices.DeleteFunc(j.batches, func(b *batch) bool {
		if !which(b) {
			return false
		}
		j.emit(b)
		return true
	})
}

func (j *joiner) emit(b *batch) {
	if b.resize != nil {
		j.out(*b.resize)
	}
	switch s, dims := b.first, j.sizes[b.at]; {
	case b.count == 1 && slices.Equal(s.Arguments[fileAt].Selection().Dims, dims):
		j.out(s)
	case b.count > 0:
		bytes := product(b.box.elements(), elementBytes(s))
		if b.count > 1 {
			j.out(copying(s.Activity, bytes, b.count, bytes))
		}
		if s = ofBox(s, b.box, dims); b.count == 1 && b.first.Arguments[memoryAt].Selection().Kind != trace.WholeDataset {
			s = s.With(memoryAt, b.first.Arguments[memoryAt])
		}
		j.out(s)
	}
	b.resize, b.count = nil, 0
}
