package trace

import (
	"encoding/binary"
	"fmt"
	"slices"

	"hdf5lab/internal/geom"
)

// An Encoder turns the events of one process into records. It hands them to a sink in pieces of up to PartBytes.
type Encoder struct {
	sink    func(part []byte)
	pending []byte
	// values and changes are buffers for the newest call. They are fields only to avoid allocations.
	values  []int64
	changes []byte

	functions map[*Function]int64
	sites     map[*Site]int64
	contexts  [Contexts]*context
	// small has the numbers of recent small definitions, for each library. A large definition is written each time,
	// since a reader keeps few large ones.
	small           [MostLibraries]map[string]int64
	library         int
	definitionCount int64

	// No call starts before earliestNS, which is the end of the newest call that was out of its recorded order.
	previousEndNS, latestEndNS, earliestNS, newestIndex int64
}

// NewEncoder takes the time at which the process began.
func NewEncoder(startNS int64, sink func(part []byte)) *Encoder {
	return &Encoder{
		sink: sink, functions: map[*Function]int64{}, sites: map[*Site]int64{nil: 0},
		previousEndNS: startNS, latestEndNS: startNS, earliestNS: startNS,
	}
}

// Finish hands the remaining bytes to the sink. If exited is set, it first adds the record that marks a process's exit.
func (w *Encoder) Finish(exited bool) {
	if exited {
		w.numbers(uint64(TagEnd), 0)
	}
	w.writeParts(1)
}

func (w *Encoder) numbers(values ...uint64) {
	for _, value := range values {
		w.pending = binary.AppendUvarint(w.pending, value)
	}
}

func (w *Encoder) text(text string) {
	w.numbers(uint64(len(text)))
	w.pending = append(w.pending, text...)
}

// note writes a note whose value is the words, separated by spaces.
func (w *Encoder) note(key string, words ...any) {
	value := fmt.Sprintln(words...)
	w.numbers(uint64(TagNote))
	w.text(key)
	w.text(value[:len(value)-1])
}

func (w *Encoder) writeParts(leastBytes int) {
	rest := w.pending
	for len(rest) >= leastBytes {
		size := min(len(rest), PartBytes)
		w.sink(rest[:size])
		rest = rest[size:]
	}
	if len(rest) < len(w.pending) {
		w.pending = append(w.pending[:0], rest...)
	}
}

// define returns the number of a text's definition, and writes the definition if need be. Each library gets its own
// definitions, since the replayer caches the object that a library has decoded from a definition.
func (w *Encoder) define(text string) int64 {
	if number := w.small[w.library][text]; number > 0 {
		return number
	}
	if w.definitionCount++; w.definitionCount%(KeptDefinitions/2) == 0 {
		clear(w.small[:])
	}
	if w.small[w.library] == nil {
		w.small[w.library] = map[string]int64{}
	}
	if len(text) <= LargeBytes {
		w.small[w.library][text] = w.definitionCount
	}
	w.numbers(uint64(TagDefinition))
	w.text(text)
	return w.definitionCount
}

// defineUnlessEmpty returns 0 for an empty text.
func (w *Encoder) defineUnlessEmpty(text string) int64 {
	if text == "" {
		return 0
	}
	return w.define(text)
}

func (w *Encoder) functionNumber(f *Function) int64 {
	number, known := w.functions[f]
	if !known {
		number = int64(len(w.functions))
		w.functions[f] = number
		w.numbers(uint64(TagFunction))
		w.text(f.Name)
		w.text(f.Letters)
		w.numbers(uint64(f.Activity), uint64(f.Traits))
	}
	return number
}

func (w *Encoder) siteNumber(site *Site) int64 {
	if number, known := w.sites[site]; known {
		return number
	}
	var n [SiteNumbers]uint64
	if n[SiteCaller] = uint64(w.siteNumber(site.Caller)); len(w.sites) >= MostSites {
		return 0
	}
	n[SiteIsPython], n[SitePosition] = uint64(numberOf(site.IsPython)), uint64(site.Position)
	n[SiteFile] = uint64(w.defineUnlessEmpty(site.File))
	n[SiteFunction] = uint64(w.defineUnlessEmpty(site.Function))
	n[SiteWrapper] = uint64(w.defineUnlessEmpty(site.Wrapper))
	n[SiteMoreLines], n[SiteColumn], n[SiteEndColumn] = uint64(site.MoreLines), uint64(site.Column), uint64(site.EndColumn)
	w.numbers(uint64(TagSite), SiteNumbers)
	w.numbers(n[:]...)
	w.sites[site] = int64(len(w.sites))
	return w.sites[site]
}

func numberOf(is bool) int64 {
	if is {
		return 1
	}
	return 0
}

// Add takes an event that has its Transfer, or else its Arguments.
func (w *Encoder) Add(e *Event) {
	w.library = e.Library
	w.values = append(w.values[:0], w.functionNumber(e.Function), e.Result, w.siteNumber(e.Site),
		w.siteNumber(e.SelectingSite), int64(e.Thread), int64(e.Library), e.Batch, numberOf(e.Async))
	if e.isOnObject() {
		w.values = append(w.values, e.Handle)
	}
	if e.Transfer != nil {
		w.addTransfer(e.Transfer)
	}
	for _, a := range e.Arguments {
		first := len(w.values)
		w.values = append(w.values, a.Fields...)
		for i, at := range a.definitions() {
			if a.Fields[at] > 0 {
				w.values[first+at] = w.define(a.Texts[i])
			}
		}
	}
	w.addCall(e)
	w.writeParts(PartBytes)
}

func (w *Encoder) addTransfer(t *Transfer) {
	w.values = append(w.values, w.defineUnlessEmpty(t.MemoryType.Encoded), t.MemoryType.Bytes, t.MemoryType.Members)
	w.addSelection(&t.Memory)
	w.addSelection(&t.File)
	list := [ListFields]int64{
		ListDefinition: w.defineUnlessEmpty(t.List), ListAskedMode: numberOf(t.AskedCollective),
		ListUsedMode: numberOf(t.Collective), ListActualMode: t.ActualMode, ListCauses: t.Causes,
	}
	buffer := [BufferFields]int64{
		BufferSampleFile: t.Sample.File, BufferSampleOffset: t.Sample.Offset, BufferSampleBytes: t.Sample.Bytes,
		BufferMeanLength: t.MeanLength, BufferPages: int64(t.Pages), BufferStoredBytes: t.StoredBytes,
		BufferSkippedFilters: t.SkippedFilters,
	}
	w.values = append(append(w.values, list[:]...), buffer[:]...)
}

func (w *Encoder) addSelection(s *geom.Selection) {
	rank := int64(len(s.Dims))
	if s.IsNull {
		rank = NullRank
	}
	w.values = append(append(w.values, int64(s.Kind), rank), s.Dims...)
	switch s.Kind {
	case geom.Regular:
		w.values = append(append(append(append(w.values, s.Start...), s.Stride...), s.Count...), s.Block...)
	case geom.Operations, geom.Points:
		w.values = append(w.values, w.defineUnlessEmpty(s.Listed))
		fallthrough
	case geom.NotFollowed:
		w.values = slices.Concat(w.values, []int64{s.Elements}, s.First, s.Last)
	}
}

func (w *Encoder) addCall(e *Event) {
	number := Mix(uint64(w.values[FieldFunction]<<32|e.Handle)) % Contexts
	if w.contexts[number] == nil {
		w.contexts[number] = new(context)
	}
	c, values, head := w.contexts[number], w.values[:min(len(w.values), MostFields)], int64(0)
	w.changes = w.changes[:0]
	for i, value := range values {
		if step := value - c.last[i]; step != c.step[i] {
			c.step[i], head = step, head+1<<FlagBits
			w.changes = binary.AppendVarint(binary.AppendUvarint(w.changes, uint64(i)), step)
		}
		c.last[i] = value
	}
	w.addWork(e.Work)
	hasTimes := e.Timed || e.Kind == RenamesFile || e.Kind == WorksInWrapper
	head |= FlagNewLength*numberOf(c.count != len(values)) | FlagTimed*numberOf(hasTimes) |
		FlagSelects*numberOf(e.SelectingNS > 0) | FlagInWrapper*numberOf(e.InWrapper)
	w.numbers(uint64(TagFirstContext)+number, uint64(head))
	if c.count != len(values) {
		c.count = len(values)
		w.numbers(uint64(c.count))
	}
	if hasTimes {
		w.addTimes(e)
	}
	if e.SelectingNS > 0 {
		w.numbers(uint64(e.SelectingNS))
	}
	w.pending = append(w.pending, w.changes...)
}

func (w *Encoder) addWork(work Work) {
	if work.StorageNS > 0 {
		w.numbers(uint64(TagStorage), uint64(work.StorageNS/StorageTickNS)<<1|1, uint64(work.Requests),
			uint64(work.StorageBytes))
	}
	if work.CompressingNS+work.DecompressingNS > 0 {
		w.numbers(uint64(TagGzip), uint64(work.CompressingNS), uint64(work.CompressedBytes), uint64(work.DecompressingNS),
			uint64(work.DecompressedBytes))
	}
}

// addTimes writes a call's gap and duration. Calls may overlap only if they are in their recorded order: a call that a
// transform has added or held back overlaps no other.
func (w *Encoder) addTimes(e *Event) {
	start, isInOrder := max(e.StartNS, w.earliestNS), e.Index > w.newestIndex
	if !isInOrder {
		start = max(start, w.latestEndNS)
		w.earliestNS = start + e.NS
	}
	w.pending = binary.AppendVarint(w.pending, start-w.previousEndNS)
	w.numbers(uint64(e.NS))
	w.previousEndNS, w.latestEndNS = start+e.NS, max(w.latestEndNS, start+e.NS)
	w.newestIndex = max(w.newestIndex, e.Index)
}
