package subject

import (
	"strconv"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/profile"
)

// From manyCalls calls on, the fixed cost of a call can matter. Below smallBytes, that cost is most of a transfer.
const manyCalls, smallBytes = 100, 64 << 10

// isScattered reports a dataset that is moved in pieces, or in many small transfers.
func isScattered(d profile.Dataset) bool {
	calls := d.Write.Calls + d.Read.Calls
	small := calls >= manyCalls && d.Write.Bytes+d.Read.Bytes < calls*smallBytes
	return small || d.Write.PieceBytes+d.Read.PieceBytes > 0
}

func usesManyObjects(seen *profile.Observation) bool {
	return seen.Calls[profile.Creating]+seen.Calls[profile.Opening] >= float64(manyCalls*len(seen.Ranks))
}

func createsNoDataset(seen *profile.Observation, _ string) bool {
	return !has(seen, func(d profile.Dataset) bool { return d.Created > 0 })
}

func fillsNothing(seen *profile.Observation, _ string) bool {
	return !has(seen, func(d profile.Dataset) bool { return d.Created > 0 && d.Fills })
}

func hasThatLayout(seen *profile.Observation, value string) bool {
	return createsNoDataset(seen, value) || value == "contiguous" && !has(seen, func(d profile.Dataset) bool {
		return isChunked(d) && d.Created > 0 && !d.Grows && !d.Filtered
	})
}

// hasThoseChunks reports that a chunk shape would change nothing: no dataset is created, or one has that shape and no
// other would get it.
func hasThoseChunks(seen *profile.Observation, value string) bool {
	hasIt := func(d profile.Dataset) bool { return strings.ReplaceAll(units.Extents(d.Chunk), "×", "x") == value }
	wouldChange := func(d profile.Dataset) bool {
		return d.Created > 0 && len(d.Dims) == strings.Count(value, "x")+1 && !hasIt(d)
	}
	return createsNoDataset(seen, value) || has(seen, hasIt) && !has(seen, wouldChange)
}

// needsNoSuchCache reports that no chunk is touched twice, or that the program's own cache is as large.
func needsNoSuchCache(seen *profile.Observation, value string) bool {
	bytes, _ := strconv.ParseFloat(value, 64) // anything else counts as none
	return !has(seen, func(d profile.Dataset) bool {
		touchesMore := d.Write.ChunkBytes+d.Read.ChunkBytes > d.Write.Bytes+d.Read.Bytes
		mayGain := d.StorageUnknown || d.Chunk != nil && touchesMore && (bytes == 0 || bytes > d.CacheBytes)
		return mayGain && d.Write.Calls+d.Read.Calls > 1
	})
}

func hasThatTransferMode(seen *profile.Observation, value string) bool {
	hasOtherMode := has(seen, func(d profile.Dataset) bool {
		if value == "independent" {
			return d.CollectiveAsked > 0
		}
		return d.Shared && d.CollectiveAsked < d.Write.Calls+d.Read.Calls
	})
	return sharesNoScatteredData(seen, value) || !hasOtherMode
}

func sharesNoScatteredData(seen *profile.Observation, _ string) bool {
	// Pieces in memory become small requests too.
	var small float64
	for bin := range 3 {
		small += seen.WriteSizes[bin] + seen.ReadSizes[bin]
	}
	hasSmallRequests := small > manyCalls*(seen.Calls[profile.Creating]+seen.Calls[profile.Opening])
	return seen.SharingRanks < 2 ||
		!has(seen, func(d profile.Dataset) bool { return d.Shared && (isScattered(d) || hasSmallRequests) })
}

func sharesFewObjects(seen *profile.Observation, _ string) bool {
	return seen.SharingRanks < 2 || !usesManyObjects(seen)
}

func createsFewObjects(seen *profile.Observation, _ string) bool {
	return seen.FilesCreated == 0 || !usesManyObjects(seen)
}

func hasNothingToSieve(seen *profile.Observation, _ string) bool {
	return !has(seen, func(d profile.Dataset) bool { return !d.Shared && d.Chunk == nil && isScattered(d) })
}

func convertsNothing(seen *profile.Observation, _ string) bool {
	return !has(seen, func(d profile.Dataset) bool { return d.Converted > 0 })
}

func compressesNothing(seen *profile.Observation, _ string) bool {
	return !has(seen, func(d profile.Dataset) bool { return d.Created > 0 && d.Filtered && !d.Lossy })
}

func usesNoGzip(seen *profile.Observation, _ string) bool {
	return !has(seen, func(d profile.Dataset) bool { return d.Gzip > 0 || d.StorageUnknown || d.Virtual })
}
