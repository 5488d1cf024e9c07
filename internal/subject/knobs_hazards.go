package subject

import (
	"hdf5lab/config"
	"hdf5lab/internal/inject"
)

func mayWriteWholeChunks(seen *inject.Observation, _ string) string {
	if seen.UnseenTransfers > 0 {
		return "the program may write whole chunks itself, and so depend on their shape"
	}
	return ""
}

func mayLeaveGaps(seen *inject.Observation, value string) string {
	if value == "false" && !seen.Covered {
		return "not every element was seen to be written exactly once, and one that is not written would be undefined"
	}
	return ""
}

func transfersDiffer(seen *inject.Observation, value string) string {
	if value == "collective" && !seen.SameTransfers {
		return "the ranks were not seen to make the same reads and writes, so collective ones would hang"
	}
	return ""
}

func callsDiffer(seen *inject.Observation, value string) string {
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
	if to.Split && to.FileRanks() > 1 {
		return "ranks that share a file overwrite each other's data under the split driver"
	}
	return ""
}
