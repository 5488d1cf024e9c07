package profile

import (
	"fmt"
	"maps"
	"slices"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/tools/darshan"
)

// A Load is the bytes that each rank or storage target has moved.
type Load struct {
	Bytes []float64
	// Seconds is the time that each took, where the log tells them apart.
	Seconds []float64
	// Numbers has the number of each target, and is nil for ranks, which count from 0. Doubt is a sentence that says
	// which figures are only estimates.
	Numbers []int64
	Doubt   string
}

// rankLoad takes the heat map's sums where there are any. Darshan keeps only the sum of a file that all ranks open, and
// what its slowest rank moved.
func rankLoad(log *darshan.Log, records []darshan.Record) (load Load) {
	const mostRanks = 1 << 20
	if log.Ranks > mostRanks {
		return load
	}
	if !slices.ContainsFunc(records, func(r darshan.Record) bool { return r.Rank == darshan.SharedRank }) {
		load.Seconds = make([]float64, log.Ranks)
		for _, r := range records {
			load.Seconds[r.Rank] += recordSeconds(r)
		}
	}
	if len(log.Heat.RankBytes) > 0 {
		load.Bytes = make([]float64, log.Ranks)
		for rank, bytes := range log.Heat.RankBytes {
			load.Bytes[rank] = bytes
		}
		return load
	}
	load.Bytes = make([]float64, log.Ranks)
	var each, spread float64
	for _, r := range records {
		if r.Rank != darshan.SharedRank {
			load.Bytes[r.Rank] += recordBytes(r)
			continue
		}
		slowest, own := int64(r.Get("SLOWEST_RANK")), min(r.Get("SLOWEST_RANK_BYTES"), recordBytes(r))
		share := (recordBytes(r) - own) / float64(max(1, log.Ranks-1))
		if slowest >= 0 && slowest < log.Ranks {
			load.Bytes[slowest] += own - share
		}
		each, spread = each+share, spread+recordBytes(r)-own
	}
	for i := range load.Bytes {
		load.Bytes[i] += each
	}
	if spread > 0 && log.Ranks > 2 {
		load.Doubt = fmt.Sprintf("The log does not say which ranks moved %s of the shared files, so that is divided evenly.",
			units.Bytes(spread))
	}
	return load
}

func targetLoad(files []File) (load Load) {
	bytes, seconds, eachOnOne := map[int64]float64{}, map[int64]float64{}, true
	for _, f := range files {
		// A small file does not reach all of its targets.
		targets := f.Stripes.OSTs
		if f.Stripes.Size > 0 {
			targets = targets[:int(min(float64(len(targets)), max(0, f.Bytes())/float64(f.Stripes.Size)+1))]
		}
		for _, target := range targets {
			bytes[target] += f.Bytes() / float64(len(targets))
			seconds[target] += f.Seconds()
		}
		eachOnOne = eachOnOne && len(targets) <= 1
	}
	load.Numbers = slices.Sorted(maps.Keys(bytes))
	if !eachOnOne {
		load.Doubt = "This takes each file to be spread evenly over its targets."
	}
	for _, target := range load.Numbers {
		load.Bytes = append(load.Bytes, bytes[target])
		if eachOnOne {
			load.Seconds = append(load.Seconds, seconds[target])
		}
	}
	return load
}
