package profile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/source"
)

// A Summary has the totals of a trace. A lab stores the summary of every run, and Read makes an Observation of it.
type Summary struct {
	// processes is nil for a trace of more than mostListed processes.
	processes []process
	seen      *Observation
	ranks     []int
	// Facts are in the order of the trace's processes.
	Facts []trace.Facts
	Gaps  Gaps
	// AllS is the time in HDF5 of all processes together. AllWaitingS is their time waiting in HDF5, which is not in
	// AllS.
	AllS, AllWaitingS float64

	counted     countedLines
	isScheduled bool
}

// mostListed is the most processes that a stored summary lists one by one. With more, it has only their sum.
const mostListed = 64

// Summarise reads a whole trace, and holds only a few of its processes at a time.
func Summarise(t *trace.Trace) (Summary, error) { return Walk(t, trace.Window{}, func(Stack) {}) }

// Walk summarises the calls inside a window, and gives each stack to a visitor.
func Walk(t *trace.Trace, window trace.Window, visit func(Stack)) (s Summary, err error) {
	s.counted = countedLines{}
	gaps := newGapFinder()
	if len(t.Processes) == 0 {
		s.Gaps = gaps.finish(t.Header)
		return s, nil
	}
	if len(t.Processes) > mostListed {
		// The live heap is small, so the garbage collector would run all the time. The ballast makes it run less often,
		// and takes no real memory since it is never touched.
		ballast := make([]byte, 48<<20)
		defer runtime.KeepAlive(ballast)
	}
	last := &arrivals{byMembers: map[string][]arrival{}}
	if t.Processes[0].Rank != t.Processes[len(t.Processes)-1].Rank {
		if err := readInParallel(t.Processes, last.readOwn, last.keepLater); err != nil {
			return s, err
		}
	}
	lines, sum := source.LinesOf(t), newTally()
	timeline := &timelineTally{ranks: t.Processes[len(t.Processes)-1].Rank + 1}
	read := func(p trace.Process) (one *summariser, err error) {
		one = newSummariser(p.Rank)
		one.originNS = t.Started.UnixNano()
		countWait := last.waitCounter(one)
		one.facts, err = p.Read(trace.Visitor{Note: one.addNote, Event: func(e *trace.Event) {
			one.isLeftOut = !window.HasTime(t, e)
			one.add(e)
			countWait(e)
		}})
		return one, err
	}
	err = readInParallel(window.ProcessesOf(t), read, func(one *summariser) {
		p := one.finish(lines, func(own Stack) {
			own.Rank = one.Rank
			s.count(&own)
			visit(own)
		})
		s.isScheduled = s.isScheduled || one.busy.hasThreads || one.overlapsEarlierProcess(s.ranks, s.Facts)
		s.Facts, s.ranks = append(s.Facts, one.facts), append(s.ranks, p.Rank)
		gaps.add(one)
		// A process that is cut short before its first record has no time of day.
		if one.onlyRenames() || one.facts.StartNS == 0 && !one.facts.Failed {
			return
		}
		sum.add(&p)
		timeline.add(p.Rank, one.bins)
		if len(t.Processes) <= mostListed {
			s.processes = append(s.processes, p)
		}
	})
	if err != nil {
		return Summary{}, err
	}
	s.Gaps = gaps.finish(t.Header)
	_ = lines.Store() // a trace that is read-only has its lines looked up each time
	if len(sum.ranks) > 0 {
		s.seen = sum.finish()
		s.seen.Pictures = Pictures{timeline.finish(t.Seconds), t.Excerpts(), t.Rates}
	}
	return s, nil
}

func (s *Summary) count(own *Stack) {
	s.AllS, s.AllWaitingS = s.AllS+own.NS/1e9, s.AllWaitingS+own.Work.NS[Waiting]/1e9
	s.counted.add(CountedLine{Where: own.Place, Dataset: own.Dataset, Call: own.Call, Counts: own.Counts,
		Seconds: (own.NS + own.WrapperNS()) / 1e9, callCount: own.Counts[CallCount]})
}

// readInParallel reads batches of processes on all cores, and passes the results to take in order.
func readInParallel[T any](all []trace.Process, read func(trace.Process) (T, error), take func(T)) error {
	const mostAtOnce = 32
	for batch := range slices.Chunk(all, min(4*runtime.GOMAXPROCS(0), mostAtOnce)) {
		results, errs := make([]T, len(batch)), make([]error, len(batch))
		var reading sync.WaitGroup
		for i, p := range batch {
			reading.Go(func() { results[i], errs[i] = read(p) })
		}
		reading.Wait()
		if err := cmp.Or(errs...); err != nil {
			return err
		}
		for _, result := range results {
			take(result)
		}
	}
	return nil
}

// SetMemory notes the bytes that the node had available.
func (s Summary) SetMemory(bytes float64) {
	s.seen.MemoryBytes = bytes
	for i := range s.processes {
		s.processes[i].MemoryBytes = bytes
	}
}

// Write stores the summary in the form that Read takes.
func (s Summary) Write(w io.Writer) error {
	encoder, seen := json.NewEncoder(w), *s.seen
	seen.Excerpts = nil // the user's source lies only in its own file, which git ignores
	if s.processes == nil {
		return encoder.Encode(map[string]*Observation{"sum": &seen})
	}
	for _, p := range s.processes {
		if err := encoder.Encode(p); err != nil {
			return err
		}
	}
	return encoder.Encode(map[string]Pictures{"pictures": seen.Pictures})
}

// KeepExcerpts adds the source around the costliest places to the trace and to the summary.
func (s Summary) KeepExcerpts(t *trace.Trace) (err error) {
	var places []string
	for _, site := range s.seen.Sites {
		places = append(places, site.Place)
	}
	s.seen.Excerpts, err = t.KeepExcerpts(places, source.LinesOf(t).CellTexts())
	return err
}

// Observation is nil for a trace with no HDF5 call.
func (s Summary) Observation() *Observation { return s.seen }

// Unended counts the processes that were stopped before they had finished. A pool ends its idle workers without letting
// them exit. So where a rank has several processes, one counts only if it was in a call or had an output open.
func (s Summary) Unended() (count int) {
	for i, f := range s.Facts {
		isWorker := i > 0 && s.ranks[i-1] == s.ranks[i] || i+1 < len(s.ranks) && s.ranks[i+1] == s.ranks[i]
		if !f.Exited && !f.CutShort && (!isWorker || f.InCall || f.HasOpenOutput) {
			count++
		}
	}
	return count
}

// Places has a line for each process that did not exit, saying where it was.
func (s Summary) Places() string {
	var text strings.Builder
	for i, f := range s.Facts {
		if f.Exited || f.Call == "" {
			continue
		}
		place := "outside HDF5, after " + f.Call
		if f.InCall {
			place = "in " + f.Call
		}
		if f.Object != "" {
			place += " of " + strings.ReplaceAll(f.Object, "\n", "?")
		}
		fmt.Fprintf(&text, "hdf5lab: rank %d was ended %s\n", s.ranks[i], place)
	}
	return text.String()
}
