package subject

import (
	"fmt"
	"math"
	"strconv"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/profile"
)

func mayWriteWholeChunks(seen *profile.Observation, _ string) string {
	if seen.UnseenTransfers+seen.DirectChunks > 0 {
		return "the program may write whole chunks itself, and so depend on their shape"
	}
	return ""
}

func mayLeaveGaps(seen *profile.Observation, value string) string {
	if value == "false" && !seen.Covered {
		return "not every element was seen to be written exactly once, and one that is not written would be undefined"
	}
	return ""
}

func transfersDiffer(seen *profile.Observation, value string) string {
	if value == "collective" && !seen.SameTransfers {
		return "the ranks were not seen to make the same reads and writes, so collective ones would hang"
	}
	return ""
}

func callsDiffer(seen *profile.Observation, value string) string {
	if (value == "true" || value == "per-dataset") && !seen.SameCalls {
		return "the ranks were not seen to make the same calls, so collective metadata reads would hang"
	}
	return ""
}

func leavesIdleTiles(to config.Case) string {
	if !to.FillValues && to.IdleRanks > 0 {
		return "the idle ranks' tiles are never written, and would be undefined without fill values"
	}
	return ""
}

func splitsASharedFile(to config.Case) string {
	if to.Split && to.Benchmark().FileRanks() > 1 {
		return "ranks that share a file overwrite each other's data under the split driver"
	}
	return ""
}

// outgrowsMemory lets the chunk caches of all processes on a node take half of its free memory. No cache grows larger
// than its dataset.
func outgrowsMemory(seen *profile.Observation, value string) string {
	cache, _ := strconv.ParseFloat(value, 64) // anything else counts as none
	largest := 0.0
	for _, d := range seen.Datasets {
		bytes := d.ElementBytes
		for i, extent := range d.Dims {
			if i < len(d.Chunk) {
				extent = math.Ceil(extent/d.Chunk[i]) * d.Chunk[i]
			}
			bytes *= extent
		}
		largest = max(largest, bytes)
	}
	// The ranks of a node may all have their datasets open at once, even if they did not in this run.
	_, ranks := seen.Placement()
	caches := max(seen.MostOpenOnNode, seen.MostOpen*float64(ranks))
	if need := caches * min(cache, largest); seen.MemoryBytes > 0 && need > seen.MemoryBytes/2 {
		return fmt.Sprintf("the %s caches on one node could take %s, which is over half of its %s of free memory",
			units.Count(caches), units.Bytes(need), units.Bytes(seen.MemoryBytes))
	}
	return ""
}
