package subject

import "hdf5lab/internal/inject"

// From so many calls on, their fixed cost can matter; below this size, that cost is most of a transfer.
const manyCalls, smallBytes = 100, 64 << 10

// isScattered reports a dataset that is moved in pieces, or in many small transfers.
func isScattered(d inject.Dataset) bool {
	calls := d.Write.Calls + d.Read.Calls
	small := calls >= manyCalls && d.Write.Bytes+d.Read.Bytes < calls*smallBytes
	return small || d.Write.PieceBytes+d.Read.PieceBytes > 0
}

func usesManyObjects(seen *inject.Observation) bool {
	return seen.Calls[inject.Creating]+seen.Calls[inject.Opening] >= float64(manyCalls*len(seen.Ranks))
}

func createsNoDataset(seen *inject.Observation, _ string) bool {
	return !has(seen, func(d inject.Dataset) bool { return d.Created > 0 })
}

func fillsNothing(seen *inject.Observation, _ string) bool {
	return !has(seen, func(d inject.Dataset) bool { return d.Created > 0 && d.Fills })
}

func touchesNoChunkTwice(seen *inject.Observation, _ string) bool {
	return !has(seen, func(d inject.Dataset) bool {
		touchesMore := d.Write.ChunkBytes+d.Read.ChunkBytes > d.Write.Bytes+d.Read.Bytes
		return d.Chunk != nil && d.Write.Calls+d.Read.Calls > 1 && touchesMore
	})
}

func sharesNoScatteredData(seen *inject.Observation, _ string) bool {
	return seen.SharingRanks < 2 || !has(seen, func(d inject.Dataset) bool { return d.Shared && isScattered(d) })
}

func sharesFewObjects(seen *inject.Observation, _ string) bool {
	return seen.SharingRanks < 2 || !usesManyObjects(seen)
}

func createsFewObjects(seen *inject.Observation, _ string) bool {
	return seen.FilesCreated == 0 || !usesManyObjects(seen)
}

func hasNothingToSieve(seen *inject.Observation, _ string) bool {
	return !has(seen, func(d inject.Dataset) bool { return !d.Shared && d.Chunk == nil && isScattered(d) })
}

func convertsNothing(seen *inject.Observation, _ string) bool {
	return !has(seen, func(d inject.Dataset) bool { return d.Converted > 0 })
}
