package transform

import (
	"slices"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/trace"
)

// A backlog is the events on one dataset that are held back: its newest resize, and transfers that make up one box.
type backlog struct {
	at     trace.Identity
	file   trace.Identity
	handle int64
	resize *trace.Event

	first trace.Event
	box   geom.Box
	count int64
}

type joiner struct {
	Options
	out      func(trace.Event)
	sizes    trace.DatasetSizes
	backlogs []*backlog
}

// join merges adjacent transfers. It holds them back until a later call depends on them. Collective calls stay where
// they are, since the ranks could not agree on when to make them.
func join(in trace.Events, with Options, out func(trace.Event)) {
	j := &joiner{Options: with, out: out, sizes: trace.DatasetSizes{}}
	in(j.take)
	j.release(func(*backlog) bool { return true })
}

func (j *joiner) take(e trace.Event) {
	at, onDataset := datasetOf(e)
	isOwn := func(b *backlog) bool { return b.at == at }
	switch {
	case isTransfer(e) && !e.Transfer.AskedCollective:
		if m := j.sizes.Measure(e); m != nil && m.IsFull() {
			j.hold(e, &m.Box)
			return
		}
		j.release(isOwn)
	case onDataset && isResize(e) && isAtLeast(e.Dims, j.sizes[at]):
		if !e.Object.File.IsShared() {
			j.backlogOf(e).resize = &e
			j.sizes.Follow(e)
			return
		}
	case isFlush(e), e.Kind == trace.ClosesLibrary, changesLinks(e), e.Kind == trace.CopiesObject, e.Opening != nil,
		isClose(e) && e.Object != nil && e.Object.IsFile:
		j.release(func(*backlog) bool { return true })
	case onDataset && (isClose(e) || e.Kind == trace.AsksForChunks ||
		e.Activity != trace.Opening && !e.Has(trace.OnAttribute)):
		j.release(isOwn)
	case e.Result > 0 && e.Object != nil && !e.Has(trace.OnAttribute):
		// A dataset that is opened again must show its size.
		j.release(func(b *backlog) bool {
			return b.at == targetOf(e) || b.file == e.Object.File.Identity && e.Target() == ""
		})
	}
	j.sizes.Follow(e)
	j.out(e)
}

func (j *joiner) backlogOf(e trace.Event) *backlog {
	const mostBacklogs = 1024
	at, _ := datasetOf(e)
	j.release(func(b *backlog) bool { return b.at == at && b.handle != e.Handle || len(j.backlogs) > mostBacklogs })
	if i := slices.IndexFunc(j.backlogs, func(b *backlog) bool { return b.at == at }); i >= 0 {
		return j.backlogs[i]
	}
	b := &backlog{at: at, file: e.Object.File.Identity, handle: e.Handle}
	j.backlogs = append(j.backlogs, b)
	return b
}

func (j *joiner) hold(e trace.Event, own *geom.Box) {
	b := j.backlogOf(e)
	if b.count > 0 && isAlike(e, b.first) && (own.Follows(&b.box) || b.box.Follows(own)) {
		if both := b.box.Union(own); bytesOf(e, both.Elements()) <= j.Amount {
			b.box = both
			b.count++
			return
		}
	}
	if b.count > 0 {
		j.emit(b)
	}
	b.first, b.box, b.count = e, *own, 1
}

func (j *joiner) release(which func(*backlog) bool) {
	j.backlogs = takeOut(j.backlogs, which, j.emit)
}

func (j *joiner) emit(b *backlog) {
	if b.resize != nil {
		j.out(*b.resize)
	}
	switch e, dims := b.first, j.sizes[b.at]; {
	case b.count == 1 && slices.Equal(e.Transfer.File.Dims, dims):
		j.out(e)
	case b.count == 1 && e.Transfer.Memory.Kind != geom.WholeDataset:
		j.out(e.WithTransfer(func(t *trace.Transfer) { t.File = b.box.In(dims) }))
	case b.count > 0:
		if bytes := bytesOf(e, b.box.Elements()); b.count > 1 {
			j.out(copying(e, bytes, b.count, bytes))
		}
		j.out(ofBox(e, &b.box, dims))
	}
	b.resize, b.count = nil, 0
}
