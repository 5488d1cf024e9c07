package profile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/trace"
)

// A Counter counts work that is the same in every run of a program, however busy the machine is.
type Counter int

// The counters.
const (
	CallCount Counter = iota
	SelectedBytes
	FileBytes
	RequestCount
	OpenCount
	FlushCount
	DecompressedBytes
	CompressedBytes
	GzipEffort
	ReshapedBytes
	Counters
)

// A CounterKind has the key of a counter in JSON, and the words for it and for its values.
type CounterKind struct {
	Key, Noun string
	Word      func(float64) string
	// IsInsideHDF5: it counts work that HDF5 does inside a call. That depends on caches, and a trace of format 1 does
	// not record it.
	IsInsideHDF5 bool
}

// Kind describes the counter.
func (c Counter) Kind() CounterKind {
	return [Counters]CounterKind{
		CallCount:         {"calls", "calls", units.Count, false},
		SelectedBytes:     {"bytes", "bytes selected", units.Bytes, false},
		FileBytes:         {"file_bytes", "bytes to or from files", units.Bytes, true},
		RequestCount:      {"requests", "requests", units.Count, true},
		OpenCount:         {"opens", "opens", units.Count, false},
		FlushCount:        {"flushes", "flushes", units.Count, false},
		DecompressedBytes: {"decompressed_bytes", "bytes decompressed", units.Bytes, true},
		CompressedBytes:   {"compressed_bytes", "bytes compressed", units.Bytes, true},
		GzipEffort:        {"gzip_effort", "bytes written times gzip level", units.Bytes, false},
		ReshapedBytes:     {"reshaped_bytes", "bytes with another shape in memory", units.Bytes, false},
	}[c]
}

// Counts has a value for each counter. In JSON it is an object without the zeros.
type Counts [Counters]int64

// Add adds other counts to c.
func (c *Counts) Add(other Counts) {
	for i := range other {
		c[i] += other[i]
	}
}

// MarshalJSON is described at Counts.
func (c Counts) MarshalJSON() ([]byte, error) {
	byKey := map[string]int64{}
	for counter := range Counters {
		if c[counter] != 0 {
			byKey[counter.Kind().Key] = c[counter]
		}
	}
	return json.Marshal(byKey)
}

// UnmarshalJSON passes over the counters of a later release.
func (c *Counts) UnmarshalJSON(data []byte) error {
	var byKey map[string]int64
	err := json.Unmarshal(data, &byKey)
	for counter := range Counters {
		if c[counter] = byKey[counter.Kind().Key]; c[counter] < 0 {
			return fmt.Errorf("%s is %d, and no count is below 0", counter.Kind().Key, c[counter])
		}
	}
	return err
}

// addEvent counts one call. m is valid only if the call is a transfer.
func (c *Counts) addEvent(e *trace.Event, m *transferInfo) {
	c[CallCount]++
	c[FileBytes] += e.Work.StorageBytes
	c[RequestCount] += e.Work.Requests
	c[DecompressedBytes] += e.Work.DecompressedBytes
	c[CompressedBytes] += e.Work.CompressedBytes
	switch {
	case e.Transfer != nil:
		c[SelectedBytes] += int64(m.bytes)
		if e.Activity == Writing && e.Kind == trace.Transfers {
			c[GzipEffort] += int64(m.bytes) * m.state.layout.Gzip
		}
		if m.isFlat && m.state.layout.Chunk != nil {
			c[ReshapedBytes] += int64(m.bytes)
		}
	case e.Flushes():
		c[FlushCount]++
	case e.Result > 0 && (e.Opening != nil || e.Activity == Opening && e.Has(trace.Named) && !e.Has(trace.OnAttribute)):
		c[OpenCount]++
	}
}

// A Census is the work of a whole trace, summed over its processes. Unlike the sites, which are the costliest, it does
// not depend on any time.
type Census struct {
	// Counters has the keys of the counters that the trace records.
	Counters []string `json:"counters"`
	// IsWhole: the trace has all calls of the run. IsScheduled: threads or workers of one rank have shared the work.
	IsWhole     bool          `json:"whole"`
	IsScheduled bool          `json:"scheduled"`
	Total       Counts        `json:"total"`
	Lines       []CountedLine `json:"lines"`
}

// A CountedLine is the work of one place on one dataset, or on none.
type CountedLine struct {
	Where   string `json:"where"`
	Dataset string `json:"dataset,omitempty"`
	// Call is its commonest function. Fingerprint is a hash of its text, if that is known.
	Call        string  `json:"call,omitempty"`
	Fingerprint string  `json:"fingerprint,omitempty"`
	Counts      Counts  `json:"counts"`
	Seconds     float64 `json:"seconds"`

	callCount int64
}

// MostCountedLines bounds the lines of a census, and OtherLines is the place that stands for the rest.
const MostCountedLines, OtherLines = 100, "(other lines)"

type countedLines map[[2]string]*CountedLine

func (all countedLines) add(own CountedLine) {
	const mostHeld = 100_000
	key := [2]string{own.Where, trace.WithoutDigits(own.Dataset)}
	if all[key] == nil && len(all) >= mostHeld {
		key, own.Where, own.Dataset = [2]string{OtherLines}, OtherLines, ""
	}
	sum := all[key]
	if sum == nil {
		all[key] = &own
		return
	}
	sum.Counts.Add(own.Counts)
	sum.Seconds, sum.Dataset = sum.Seconds+own.Seconds, min(sum.Dataset, own.Dataset)
	if cmp.Or(cmp.Compare(own.callCount, sum.callCount), cmp.Compare(own.Call, sum.Call)) > 0 {
		sum.Call, sum.callCount = own.Call, own.callCount
	}
}

// Census counts the work of the trace by line. p is the profile of this summary: it gives the text of the lines, and
// the total to which their seconds are scaled.
func (s Summary) Census(p *Profile, format int) *Census {
	c := &Census{IsWhole: s.Gaps.Known() == "" && s.Unended() == 0, IsScheduled: s.isScheduled}
	for counter := range Counters {
		if format > 1 || !counter.Kind().IsInsideHDF5 {
			c.Counters = append(c.Counters, counter.Kind().Key)
		}
	}
	for _, line := range s.counted {
		c.Total.Add(line.Counts)
	}
	largestShare := func(line *CountedLine) (share float64) {
		for counter, count := range line.Counts {
			share = max(share, float64(count)/float64(max(1, c.Total[counter])))
		}
		return share
	}
	lines := slices.SortedFunc(maps.Values(s.counted), func(a, b *CountedLine) int {
		return cmp.Or(cmp.Compare(largestShare(b), largestShare(a)), cmp.Compare(a.Where, b.Where),
			cmp.Compare(a.Dataset, b.Dataset))
	})
	for i, line := range lines {
		own := *line
		own.Seconds *= p.SitesS / max(1e-9, s.AllS)
		if text := p.TextAt(own.Where); text != "" {
			own.Fingerprint = fmt.Sprintf("%08x", uint32(trace.Identity(0).More(text)))
		}
		if i < MostCountedLines {
			c.Lines = append(c.Lines, own)
			continue
		}
		if i == MostCountedLines {
			c.Lines = append(c.Lines, CountedLine{Where: OtherLines})
		}
		c.Lines[MostCountedLines].Counts.Add(own.Counts)
		c.Lines[MostCountedLines].Seconds += own.Seconds
	}
	return c
}
