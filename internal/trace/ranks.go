package trace

// A RankRange is consecutive ranks that all have the same number of processes.
type RankRange struct {
	First     int `json:"first"`
	Last      int `json:"last"`
	Processes int `json:"processes"`
}

// MostRanks bounds the ranks that a trace can name.
const MostRanks = 1 << 20

// rangesOf takes processes in the order of their ranks.
func rangesOf(processes []Process) (ranges []RankRange) {
	for start, end := 0, 0; start < len(processes); start = end {
		rank := processes[start].Rank
		for end < len(processes) && processes[end].Rank == rank {
			end++
		}
		if last := len(ranges) - 1; last >= 0 && ranges[last].Last == rank-1 && ranges[last].Processes == end-start {
			ranges[last].Last = rank
		} else {
			ranges = append(ranges, RankRange{rank, rank, end - start})
		}
	}
	return ranges
}

// RecordedProcesses returns how many processes each rank had when the recording ended. It is empty if the header does
// not say.
func (h Header) RecordedProcesses() map[int]int {
	counts, steps := map[int]int{}, 0
	for _, r := range h.Ranks {
		for rank := r.First; rank <= r.Last && steps < MostRanks; rank, steps = rank+1, steps+1 {
			counts[rank] = r.Processes
		}
	}
	return counts
}

// MemberRanks lists the ranks that have opened the file together, where they are known.
func (f *File) MemberRanks() (ranks []int) {
	f.eachRun(func(first, stride, count int) {
		for i := 0; i < count && len(ranks) < MostRanks; i++ {
			ranks = append(ranks, first+i*stride)
		}
	})
	return ranks
}
