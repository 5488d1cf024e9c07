package profile

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// A sequence hashes one rank's calls on all files that are shared by a given number of ranks. Ranks is that number, or
// 0 if it is not known.
type sequence struct {
	Ranks            int
	Transfers, Calls uint64
}

func (r *Rank) addSequences(p *process) {
	for _, s := range p.Sequences {
		sum := r.sequences[s.Ranks]
		r.sequences[s.Ranks] = sequence{s.Ranks, sum.Transfers + s.Transfers, sum.Calls + s.Calls}
	}
}

// ranksAgree reports whether the ranks of each communicator made the same calls. A hash includes the names of the
// files, so each hash must occur on as many ranks as share those files, or on a multiple of that. Where that number is
// not known, all hashes must be equal.
func ranksAgree(ranks []Rank, hashOf func(sequence) uint64) bool {
	counts := map[int]map[uint64]int{}
	for _, rank := range ranks {
		for size, s := range rank.sequences {
			if counts[size] == nil {
				counts[size] = map[uint64]int{}
			}
			counts[size][hashOf(s)]++
		}
	}
	for size, byHash := range counts {
		for _, count := range byHash {
			if size == 0 && len(byHash) > 1 || size > 0 && count%size != 0 {
				return false
			}
		}
	}
	return true
}

// A cost is the time of some processes.
type cost struct {
	seconds     [activities]float64
	protectingS float64
}

func (c cost) total() float64 { return Rank{Seconds: c.seconds}.TotalS() }

func (c cost) plus(other cost) cost {
	for a := range activities {
		c.seconds[a] += other.seconds[a]
	}
	c.protectingS += other.protectingS
	return c
}

// A span is one process, from its first HDF5 call to its last.
type span struct {
	cost
	pid, parent  int
	startS, endS float64
}

func spanOf(p *process) span {
	s := span{pid: p.PID, parent: p.ParentPID, startS: p.FirstNS / 1e9, endS: p.LastNS / 1e9}
	s.protectingS = p.ProtectingNS / 1e9
	for a := range activities {
		s.seconds[a] = p.NS[a] / 1e9
	}
	return s
}

// longestPath is the time that a rank waits for HDF5. Processes that follow each other add up, and of those that run
// side by side the slowest counts. A parent is taken to wait for its workers.
func longestPath(spans []span) cost {
	isParent := map[int]bool{}
	for _, s := range spans {
		isParent[s.parent] = s.parent != 0
	}
	var parents, workers []span
	first, last := spans[0].startS, spans[0].endS
	for _, s := range spans {
		first, last = min(first, s.startS), max(last, s.endS)
		if isParent[s.pid] {
			parents = append(parents, s)
		} else {
			workers = append(workers, s)
		}
	}
	path := longestChain(parents).plus(longestChain(workers))
	// If the parent did not wait, the sum could exceed the time that has passed.
	if total := path.total(); last > first && total > last-first {
		for a := range activities {
			path.seconds[a] *= (last - first) / total
		}
	}
	return path
}

// longestChain picks the processes that do not overlap, and have the most time together.
func longestChain(spans []span) cost {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.endS, b.endS) })
	best := make([]cost, len(spans)+1)
	for i, s := range spans {
		before := sort.Search(i, func(j int) bool { return spans[j].endS > s.startS })
		best[i+1] = best[before].plus(s.cost)
		if best[i].total() > best[i+1].total() {
			best[i+1] = best[i]
		}
	}
	return best[len(spans)]
}

// A cacheUse is the chunk caches of one process, which it is taken to have from its first HDF5 call to its last.
type cacheUse struct{ caches, startNS, endNS float64 }

func cacheUseOf(p *process) cacheUse {
	if p.LeavesOpen {
		return cacheUse{p.Habits.MostOpen, p.FirstNS, math.Inf(1)} // as an idle worker of a pool does
	}
	return cacheUse{p.Habits.MostOpen, p.FirstNS, p.LastNS}
}

// mostAtOnce is the largest number of caches at any one time.
func mostAtOnce(uses []cacheUse) (most float64) {
	type change struct{ ns, caches float64 }
	var changes []change
	for _, use := range uses {
		changes = append(changes, change{use.startNS, use.caches}, change{use.endNS, -use.caches})
	}
	slices.SortFunc(changes, func(a, b change) int {
		return cmp.Or(cmp.Compare(a.ns, b.ns), cmp.Compare(b.caches, a.caches))
	})
	now := 0.0
	for _, c := range changes {
		now += c.caches
		most = max(most, now)
	}
	return most
}
