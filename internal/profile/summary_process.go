package profile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/source"
)

// A summariser takes in the records of one process.
type summariser struct {
	process
	facts     trace.Facts
	datasets  datasets
	sequences map[int]*sequence
	ranksOf   map[string]int
	knobOrder []string
	sites     siteCosts
	// bins has the process's timeline. Its times count from originNS.
	bins     timeBins
	originNS int64
	busy     busyTime
	wrapper  wrapperTime
	habits   habitCounter
	// These cache the lookups of the previous call.
	newestFile     *trace.File
	newestSequence *sequence
	newestFunction *trace.Function
	functionHash   trace.Identity
	renames        bool
	// isLeftOut: the current event lies outside the window. It updates the state, but counts for no site.
	isLeftOut bool
}

func newSummariser(rank int) *summariser {
	s := &summariser{sequences: map[int]*sequence{}, ranksOf: map[string]int{}}
	s.process = process{Rank: rank, OwnFilesOnly: true, Knobs: map[string]Knob{}}
	s.habits, s.sites.byKey = newHabitCounter(), map[siteKey]*siteCost{}
	s.datasets = newDatasets(&s.process)
	return s
}

func (s *summariser) add(e *trace.Event) {
	waitedNS := e.NS
	if e.Kind == trace.WorksInWrapper && !s.isLeftOut {
		s.wrapper.addOwnCall(e, &s.sites)
	}
	if e.Timed {
		s.addTime(e)
		s.addToSequence(e)
	}
	if e.Has(trace.Opaque) {
		s.UnseenTransfers++
	}
	if e.Opening != nil && e.Timed && !e.Failed() {
		s.addFile(e.Opening)
	}
	s.renames = s.renames || e.From != ""
	s.habits.addCall(e)
	if on := s.datasets.add(e); e.Timed && !s.isLeftOut {
		s.sites.addEvent(e, on, &s.datasets.moved, waitedNS-e.NS)
	}
}

func (s *summariser) addTime(e *trace.Event) {
	whole := interval{e.StartNS - e.SelectingNS, e.EndNS()}
	s.busy.takeOutOverlap(e)
	if e.Site != nil && e.Site.Wrapper != "" && !s.isLeftOut {
		s.wrapper.addCall(e, whole, &s.sites)
	}
	s.NS[e.Activity] += float64(e.NS)
	s.Calls[e.Activity]++
	s.bins.add(inHDF5, e.StartNS-e.SelectingNS-s.originNS, e.NS+e.SelectingNS)
	if e.SelectingNS > 0 {
		s.NS[Selecting] += float64(e.SelectingNS)
		s.Calls[Selecting]++
	}
}

func (s *summariser) addFile(f *trace.File) {
	s.MetadataCollective = s.MetadataCollective || f.CollectiveReads
	if f.Created {
		s.FilesCreated++
	}
	for lines := strings.Split(f.Hints, "\n"); f.IsShared() && len(lines) > 2; lines = lines[2:] {
		s.Knobs["hint."+lines[0]] = Knob{Own: lines[1]}.plus(s.Knobs["hint."+lines[0]])
	}
}

// addToSequence hashes the calls on shared files. Transfers can become collective only if all ranks make the same
// calls.
func (s *summariser) addToSequence(e *trace.Event) {
	file := e.File()
	if file == nil || !file.IsShared() || e.Has(trace.Local) {
		return
	}
	if s.newestFile != file {
		s.newestFile, s.newestSequence = file, s.sequenceOf(file)
	}
	if s.newestFunction != e.Function {
		s.newestFunction, s.functionHash = e.Function, trace.Identity(0).More(e.Name)
	}
	own, call := s.newestSequence, s.functionHash
	switch {
	case e.ObjectName != "":
		call = call.More(e.ObjectName)
	case e.Opening != nil:
		call += file.Identity
	case e.Transfer != nil && e.Batch != 0:
		call += e.Dataset().Identity + 1 // one collective call on two datasets does not match two calls
	case e.Transfer != nil:
		call += e.Dataset().Identity
	}
	own.Calls = hashMore(own.Calls, uint64(call))
	if e.Opening != nil || e.Transfer != nil {
		own.Transfers = hashMore(own.Transfers, uint64(call))
	}
}

// overlapsEarlierProcess reports that one of the processes read before this one ran on the same rank at the same time.
func (s *summariser) overlapsEarlierProcess(ranks []int, earlier []trace.Facts) bool {
	const mostLookedAt = 256
	for i := len(ranks) - 1; i >= max(0, len(ranks)-mostLookedAt) && ranks[i] == s.Rank; i-- {
		if other := &earlier[i]; other.StartNS < s.facts.EndNS && s.facts.StartNS < other.EndNS {
			return true
		}
	}
	return false
}

// onlyRenames reports a helper of the program, such as mv.
func (s *summariser) onlyRenames() bool { return s.renames && len(s.facts.Libraries) == 0 }

func (s *summariser) sequenceOf(file *trace.File) *sequence {
	ranks, known := s.ranksOf[file.Members]
	if !known {
		ranks = file.Ranks()
		s.ranksOf[file.Members] = ranks
	}
	if s.sequences[ranks] == nil {
		s.sequences[ranks] = &sequence{Ranks: ranks}
	}
	return s.sequences[ranks]
}

func (s *summariser) addNote(key, value string) {
	name, text, _ := strings.Cut(value, " ")
	switch key {
	case "knobs":
		s.knobOrder = strings.Fields(value)
	case "obstacle":
		s.Knobs[name] = Knob{Obstacle: text}.plus(s.Knobs[name])
	case "applied":
		s.Knobs[name] = Knob{Applied: 1}.plus(s.Knobs[name])
	case "caller":
		s.Caller = cmp.Or(s.Caller, value[strings.LastIndexByte(value, '/')+1:])
	case "own":
		s.Knobs[name] = Knob{Own: text}.plus(s.Knobs[name])
	}
}

func (s *summariser) finish(lines *source.Lines, visit func(Stack)) process {
	p, f := s.process, s.facts
	p.Habits = s.habits.finish()
	p.HDF5, p.Host, p.MPI, p.Layer, p.WorldSize = f.HDF5().Version, f.Host, f.MPI, f.Layer, f.WorldSize
	p.Software = f.Software
	p.PID, p.ParentPID, p.FirstNS, p.LastNS = f.PID, f.ParentPID, float64(f.StartNS), float64(f.EndNS)
	p.ProtectingNS, p.CutShort = float64(f.Totals.ProtectingNS), f.Failed
	p.LeavesOpen = !f.Exited && len(s.habits.chunked) > 0
	writes, reads := f.Totals.System[0], f.Totals.System[1]
	p.WrittenBytes, p.ReadBytes = float64(writes.Bytes), float64(reads.Bytes)
	for bin := range p.WriteSizes {
		p.WriteSizes[bin], p.ReadSizes[bin] = float64(writes.Sizes[bin]), float64(reads.Sizes[bin])
	}
	for i, key := range s.knobOrder[:min(len(s.knobOrder), len(f.Totals.Applied))] {
		if applied := f.Totals.Applied[i]; applied > 0 {
			p.Knobs[key] = Knob{Applied: float64(applied)}.plus(p.Knobs[key])
		}
	}
	for _, ranks := range slices.Sorted(maps.Keys(s.sequences)) {
		p.Sequences = append(p.Sequences, *s.sequences[ranks])
	}
	s.datasets.finish(&p)
	p.Sites, p.Wrapper = s.sites.finish(lines, f.Command, visit)
	p.WrapperNS = float64(s.wrapper.ns)
	return p
}

func mix(x uint64) uint64 { return trace.Mix(x) }

func hashMore(hash, word uint64) uint64 { return mix(hash+0x9e3779b97f4a7c15) ^ word }
