package replay

import (
	"bufio"
	"errors"
	"os"
	"slices"

	"hdf5lab/internal/trace"
)

// writeCalls gives the replayer a plain trace: the records of each process in today's format, one process after
// another, with no parts. It decides beforehand which calls are made and by which library, which data they write, and
// which calls they wait for. offsets has the start of each process.
func (p *Plan) writeCalls(path string, other *translation) (offsets []int64, err error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	out, size, turns := bufio.NewWriterSize(file, 1<<20), int64(0), p.turnsByCall()
	for number, own := range p.processes {
		offsets = append(offsets, size)
		w := &callWriter{Plan: p, own: own, number: number, turns: turns, other: other}
		w.sampleFile = p.samples.fileNumber(own.Process)
		w.encoder = trace.NewEncoder(own.StartNS, func(part []byte) {
			_, _ = out.Write(part) // Flush reports it
			size += int64(len(part))
		})
		_, readErr := own.Read(trace.Visitor{Detail: trace.Whole, Event: w.add})
		w.encoder.Finish(true)
		err = errors.Join(err, readErr)
	}
	// Sync now, so that the writing back of this file does not slow the replay.
	return offsets, errors.Join(err, out.Flush(), file.Sync(), file.Close())
}

type callWriter struct {
	*Plan
	own        *process
	number     int
	encoder    *trace.Encoder
	turns      turnsByCall
	sampleFile int64
	// other is nil for a replay on the recorded HDF5.
	other *translation
}

func (w *callWriter) add(e *trace.Event) {
	at := call{w.number, e.Index}
	for _, awaited := range w.turns.awaits[at] {
		w.addTurn(e, trace.Await, awaited)
	}
	if w.isReplayed(e) {
		own := *e
		own.Site, own.SelectingSite, own.Library = nil, nil, max(0, w.own.libraryPlaces[e.Library])
		own.Work = trace.Work{}
		own.Thread %= trace.MostReplayedThreads
		if e.Transfer != nil && e.Activity == trace.Writing {
			own = own.WithTransfer(func(t *trace.Transfer) { t.Sample = w.samples.of(e, w.sampleFile) })
		}
		if f := e.Opening; f != nil && !e.Failed() && e.Timed && !w.files[f.Path].canReplay(f) {
			access := e.Argument('a')
			access.Fields = slices.Clone(access.Fields)
			access.Fields[trace.AccessDriver] = int64(trace.ImageDriver)
			own = own.With(access)
		}
		if w.other != nil {
			own = w.other.apply(own)
		}
		w.encoder.Add(&own)
	}
	if w.turns.signals[at] {
		w.addTurn(e, trace.Signal, at)
	}
}

func (w *callWriter) addTurn(beside *trace.Event, f *trace.Function, of call) {
	turn := trace.Event{Function: f, Thread: beside.Thread % trace.MostReplayedThreads}
	turn.Arguments = trace.Integers(int64(of.process), of.index)
	w.encoder.Add(&turn)
}

func (w *callWriter) isReplayed(e *trace.Event) bool {
	switch {
	case e.Kind == trace.RenamesFile:
		return true
	case e.Kind == trace.Describes, e.Kind == trace.GivesName, e.Kind == trace.WorksInWrapper,
		w.own.libraryPlaces[e.Library] == noLibrary:
		return false
	case e.Failed():
		// Only probes are made again. Another call might succeed, and change a file.
		return e.Function.Activity == trace.Opening && !e.Has(trace.Closes)
	}
	return true
}
