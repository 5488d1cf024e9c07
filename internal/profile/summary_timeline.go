package profile

import (
	"math"
	"slices"
)

// A Timeline says when the ranks were in HDF5. Its size does not depend on their number.
type Timeline struct {
	Seconds float64       `json:"seconds"`
	BinS    float64       `json:"bin_s"`
	Rows    []TimelineRow `json:"rows"`
}

// A TimelineRow is the mean of some ranks. Busy and Waiting have the percent of each bin.
type TimelineRow struct {
	First     int     `json:"first"`
	Last      int     `json:"last"`
	IsSlowest bool    `json:"is_slowest,omitempty"`
	BusyS     float64 `json:"busy_s"`
	WaitingS  float64 `json:"waiting_s"`
	Busy      []uint8 `json:"busy"`
	Waiting   []uint8 `json:"waiting"`
}

const timelineBins, timelineRows = 128, 16

// The kinds of time in timeBins.
const inHDF5, waiting = 0, 1

// timeBins has the nanoseconds of each kind in bins of 2^shift nanoseconds. The bins widen as the run goes on.
type timeBins struct {
	shift uint
	bins  [2][timelineBins]float64
	endNS int64
}

// add takes times since the start of the run.
func (s *timeBins) add(kind int, startNS, ns int64) {
	start := max(0, startNS)
	end := start + ns
	if ns <= 0 || end < 0 {
		return
	}
	for s.endNS = max(s.endNS, end); end>>s.shift >= timelineBins; {
		s.widen()
	}
	for bin := start >> s.shift; start < end; bin++ {
		next := min(end, (bin+1)<<s.shift)
		if next <= start {
			return // no run is this long
		}
		s.bins[kind][bin] += float64(next - start)
		start = next
	}
}

func (s *timeBins) widen() {
	for kind := range s.bins {
		mergePairs(s.bins[kind][:])
	}
	s.shift++
}

// mergePairs doubles the width of some bins. The sums of the pairs fill the first half, and the second is cleared.
func mergePairs(bins []float64) {
	half := len(bins) / 2
	for i := range half {
		bins[i] = bins[2*i] + bins[2*i+1]
	}
	clear(bins[half:])
}

func (s *timeBins) widenTo(shift uint) {
	for s.shift < shift {
		s.widen()
	}
}

func (s *timeBins) merge(other timeBins) {
	s.widenTo(other.shift)
	other.widenTo(s.shift)
	for kind := range s.bins {
		for i, ns := range other.bins[kind] {
			s.bins[kind][i] += ns
		}
	}
	s.endNS = max(s.endNS, other.endNS)
}

// total sums the bins of one kind. The time in HDF5 includes the waiting.
func (s *timeBins) total(kind int) (ns float64) {
	for _, part := range s.bins[kind] {
		ns += part
	}
	return ns
}

func (s *timeBins) busyNS() float64 { return s.total(inHDF5) - s.total(waiting) }

// timelineTally takes in the processes of a trace.
type timelineTally struct {
	ranks  int
	groups [timelineRows]struct {
		timeBins
		ranks []int
	}
	slowest     timeBins
	slowestRank int
}

func (t *timelineTally) add(rank int, s timeBins) {
	g := &t.groups[rank*min(t.ranks, timelineRows)/t.ranks]
	g.merge(s)
	g.ranks = append(g.ranks, rank)
	if s.busyNS() > t.slowest.busyNS() {
		t.slowest, t.slowestRank = s, rank
	}
}

func (t *timelineTally) finish(runS float64) *Timeline {
	var whole timeBins
	for i := range t.groups {
		whole.merge(t.groups[i].timeBins)
	}
	whole.add(inHDF5, int64(min(runS, 1e9)*1e9), 1)
	line := &Timeline{Seconds: float64(whole.endNS) / 1e9, BinS: math.Exp2(float64(whole.shift)) / 1e9}
	addRow := func(s timeBins, ranks []int, isSlowest bool) {
		s.widenTo(whole.shift)
		count := float64(len(ranks))
		row := TimelineRow{First: ranks[0], Last: ranks[len(ranks)-1], IsSlowest: isSlowest}
		row.BusyS, row.WaitingS = s.busyNS()/count/1e9, s.total(waiting)/count/1e9
		for bin := range whole.endNS>>whole.shift + 1 {
			// Processes that run side by side can fill a bin more than once.
			percent := func(ns float64) uint8 { return uint8(max(0, min(100, math.Round(ns/count/line.BinS/1e7)))) }
			row.Busy = append(row.Busy, percent(s.bins[inHDF5][bin]-s.bins[waiting][bin]))
			row.Waiting = append(row.Waiting, percent(s.bins[waiting][bin]))
		}
		line.Rows = append(line.Rows, row)
	}
	for _, g := range t.groups {
		if g.ranks != nil {
			addRow(g.timeBins, slices.Compact(g.ranks), false)
		}
	}
	if t.ranks > timelineRows {
		addRow(t.slowest, []int{t.slowestRank}, true)
	}
	return line
}
