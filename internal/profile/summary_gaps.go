package profile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hdf5lab/internal/trace"
)

// Gaps names the ranks of which a trace lacks something. Each list is sorted.
type Gaps struct {
	// Missing ranks have no process in the trace, and Thinned ones fewer than were recorded. A CutShort one has a
	// process whose records end early.
	Missing, Thinned, CutShort []int
	// Silent ranks belong to the job and have no process, in a trace that does not say whether they ever had one.
	Silent []int
}

// A gapFinder takes in one process after another.
type gapFinder struct {
	processes map[int]int
	// openers counts the processes that have opened a shared file, by the members of the file's communicator.
	openers   map[string]int
	cutShort  []int
	worldSize int
	// hasLost: records were lost after they had been written.
	hasLost bool
}

func newGapFinder() *gapFinder {
	return &gapFinder{processes: map[int]int{}, openers: map[string]int{}}
}

func (g *gapFinder) add(one *summariser) {
	g.processes[one.Rank]++
	g.worldSize = max(g.worldSize, one.facts.WorldSize)
	for members := range one.ranksOf {
		g.openers[members]++
	}
	if one.facts.CutShort {
		g.cutShort = append(g.cutShort, one.Rank)
		g.hasLost = g.hasLost || !one.facts.Failed
	}
}

func (g *gapFinder) finish(header trace.Header) (gaps Gaps) {
	expected := header.RecordedProcesses()
	for members, openers := range g.openers {
		// Under a launcher that the library does not know, all processes are there, but as rank 0.
		if ranks := (&trace.File{Members: members}).MemberRanks(); openers < len(ranks) {
			for _, rank := range ranks {
				expected[rank] = max(expected[rank], 1)
			}
		}
	}
	for _, rank := range slices.Sorted(maps.Keys(expected)) {
		if found := g.processes[rank]; found == 0 && rank >= 0 {
			gaps.Missing = append(gaps.Missing, rank)
		} else if found > 0 && found < expected[rank] {
			gaps.Thinned = append(gaps.Thinned, rank)
		}
	}
	for rank := range min(g.worldSize, trace.MostRanks) {
		if header.Ranks == nil && g.processes[rank] == 0 && expected[rank] == 0 {
			gaps.Silent = append(gaps.Silent, rank)
		}
	}
	// If the only rank could not write its trace to the end, the start of its run is still valid. Another warning
	// covers that case.
	if g.hasLost || len(g.processes) > 1 {
		gaps.CutShort = slices.Compact(g.cutShort)
	}
	return gaps
}

// Known returns a clause that says what the trace is known to lack, or "".
func (g Gaps) Known() string {
	var parts []string
	add := func(format string, ranks []int) {
		if ranks != nil {
			parts = append(parts, fmt.Sprintf(format, rankList(ranks)))
		}
	}
	add("the calls of %s are missing", g.Missing)
	add("some processes of %s are missing", g.Thinned)
	add("the calls of %s are cut short", g.CutShort)
	return strings.Join(parts, ", and ")
}

// Warnings returns the sentences that must be shown with any figures of the trace.
func (g Gaps) Warnings() (warnings []string) {
	if known := g.Known(); known != "" {
		warnings = append(warnings, "The trace is incomplete: "+known+". All figures are those of the rest; "+
			"copy the trace again, or record again.")
	}
	if g.Silent != nil {
		warnings = append(warnings, "The trace has nothing of "+rankList(g.Silent)+
			": either no HDF5 call was made there, or files are missing.")
	}
	return warnings
}

// rankList gives "rank 3", or "ranks 1, 4 to 7".
func rankList(ranks []int) string {
	const mostRuns = 8
	if len(ranks) == 1 {
		return fmt.Sprint("rank ", ranks[0])
	}
	var runs []string
	for len(ranks) > 0 && len(runs) < mostRuns {
		length := 1
		for length < len(ranks) && ranks[length] == ranks[0]+length {
			length++
		}
		run := fmt.Sprint(ranks[0])
		if length > 1 {
			run += fmt.Sprint(" to ", ranks[length-1])
		}
		runs, ranks = append(runs, run), ranks[length:]
	}
	if len(ranks) > 0 {
		return fmt.Sprintf("ranks %s and %d more", strings.Join(runs, ", "), len(ranks))
	}
	return "ranks " + strings.Join(runs, ", ")
}
