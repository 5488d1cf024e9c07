package config

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
)

const doubleBytes = 8

// Ranks is the size of the grid, or of the program's launch.
func (c Case) Ranks() int64 {
	if c.scope() == programOnly {
		return max(1, c.ProgramRanks)
	}
	return c.ProcessRows * c.ProcessColumns
}

// FileRanks is the number of ranks that share one file.
func (c Case) FileRanks() int64 { return max(1, c.Ranks()/c.FileGroups) }

// FileName is the name that HDF5 gets for one case and group of ranks.
func (c Case) FileName(number int, group int64) string {
	name := strings.Replace(c.HDF5File, "#", fmt.Sprintf("%04d", number), 1)
	if c.FileGroups > 1 {
		extension := filepath.Ext(name)
		name = fmt.Sprintf("%s.g%d%s", strings.TrimSuffix(name, extension), group, extension)
	}
	return name
}

// UsesMPIIO reports whether the file is opened through an MPI driver.
func (c Case) UsesMPIIO() bool {
	return c.FileRanks() > 1 || c.SingleProcess == "mpi-io-uni" || c.Subfiling
}

// Filtered reports whether the datasets are compressed.
func (c Case) Filtered() bool { return c.Gzip >= 0 || c.Szip != "off" }

// Tile is one rank's part of one array.
func (c Case) Tile() (rows, columns int64) {
	if c.Scaling == "strong" {
		return c.Rows / c.ProcessRows, c.Columns / c.ProcessColumns
	}
	return c.Rows, c.Columns
}

// FileGrid is the part of the grid that shares one file: whole grid rows, or a piece of one.
func (c Case) FileGrid() (rows, columns int64) {
	columns = min(c.FileRanks(), c.ProcessColumns)
	return c.FileRanks() / columns, columns
}

// Shape is the extent of every dataset, slowest dimension first.
func (c Case) Shape() []int64 {
	rows, columns := c.Tile()
	gridRows, gridColumns := c.FileGrid()
	shape := []int64{c.Steps, c.Arrays, rows * gridRows, columns * gridColumns}
	if c.SlowestDimension == "array" {
		shape[0], shape[1] = c.Arrays, c.Steps
	}
	return shape[4-c.DatasetRank:]
}

// UnlimitedDimension is the index in Shape of the dimension that may grow, or -1.
// In a chunked dataset, that is the dimension of the steps, if the dataset has one.
func (c Case) UnlimitedDimension() int {
	index := int(c.DatasetRank) - 4
	if c.SlowestDimension == "array" {
		index++
	}
	if c.Layout != "chunked" || index < 0 {
		return -1
	}
	return index
}

// ChunkShape is the extent of a chunk, or nil for a contiguous layout.
// A shape with more extents than the datasets have is returned unchanged; Refusals rejects it.
func (c Case) ChunkShape() []int64 {
	if c.Layout != "chunked" && (c.scope() == benchmarkOnly || !c.Names("chunk") || c.Names("layout")) {
		return nil
	}
	rows, columns := c.Tile()
	shape := []int64{rows, columns}
	switch {
	case c.Chunk == "auto" && c.DatasetRank == 4 && c.SlowestDimension == "step":
		return []int64{1, c.Arrays, rows, columns}
	case c.Chunk == "auto" && c.DatasetRank == 4:
		return []int64{c.Arrays, 1, rows, columns}
	case c.Chunk != "auto" && c.Chunk != "tile":
		shape = Extents(c.Chunk)
	}
	if c.scope() == programOnly {
		return shape
	}
	return append(slices.Repeat([]int64{1}, max(0, int(c.DatasetRank)-len(shape))), shape...)
}

// Datasets is the number of datasets in one file.
func (c Case) Datasets() int64 {
	shape := c.Shape()
	return c.Steps * c.Arrays / int64(product(shape[:len(shape)-2]))
}

// ElementBytes is the size of one value in the file.
func (c Case) ElementBytes() int64 {
	if c.FileType == "float32" {
		return 4
	}
	return doubleBytes
}

// PayloadBytes is the data that all ranks write, counted in the file's type.
func (c Case) PayloadBytes() int64 {
	rows, columns := c.Tile()
	return c.Steps * c.Arrays * rows * columns * (c.Ranks() - c.IdleRanks) * c.ElementBytes()
}

// DiskBytes estimates the size of the files before compression. Chunks that overhang a dataset count whole.
// So do the holes that alignment and paging leave, which only some file systems keep free.
func (c Case) DiskBytes() float64 {
	const (
		// headerBytes is an object header and its link; a chunk's index entry is a tenth of it.
		headerBytes = 400
		// A dataset has a header of its own, and shares the nodes of its group with a few others.
		headersPerDataset = 1.3
		// A node of a chunk index has about this size, and this many chunks.
		nodeBytes, chunksPerNode = 2600, 25
	)
	shape, element := c.Shape(), float64(c.ElementBytes())
	chunks, holes := 0.0, c.holeAfter(product(shape)*element)
	if chunk := c.ChunkShape(); len(chunk) == len(shape) {
		for i, extent := range chunk {
			shape[i] = (shape[i] + extent - 1) / extent * extent
		}
		chunks = product(shape) / product(chunk)
		holes = chunks*c.holeAfter(product(chunk)*element) + (1+chunks/chunksPerNode)*c.holeAfter(nodeBytes)
	}
	holes += headersPerDataset * c.holeAfter(headerBytes)
	perDataset := product(shape)*element + headerBytes*(1+chunks/10) + holes
	return (perDataset*float64(c.Datasets()) + float64(c.Userblock)) * float64(c.FileGroups)
}

// holeAfter is the space between an object of some size and the next one that is aligned.
func (c Case) holeAfter(bytes float64) float64 {
	unit, threshold := float64(c.AlignmentIncrement), float64(c.AlignmentThreshold)
	if c.FileSpace == "page" {
		unit, threshold = float64(c.PageSize), float64(c.PageSize) // smaller objects share pages
	}
	if bytes < threshold {
		return 0
	}
	return math.Ceil(bytes/unit)*unit - bytes
}

// RankMemoryBytes estimates the buffers that one rank holds at its peak.
func (c Case) RankMemoryBytes() float64 {
	rows, columns := c.Tile()
	planes := 1.0
	if c.ReadPattern == "whole" {
		shape := c.Shape()
		planes = product(shape[:len(shape)-2])
		rows, columns = shape[len(shape)-2], shape[len(shape)-1]
	}
	bytes := planes * product([]int64{rows + 2*c.ReadPadding, columns + 2*c.ReadPadding, doubleBytes})
	if chunk := c.ChunkShape(); chunk != nil && (c.Filtered() || c.FillValues) {
		bytes += 2 * product(chunk) * float64(c.ElementBytes())
	}
	fileBytes := c.DiskBytes() / float64(c.FileGroups)
	if c.SingleProcess == "core" && !c.UsesMPIIO() {
		bytes += fileBytes
	}
	return bytes + min(float64(max(0, c.ChunkCache)+c.PageBuffer), fileBytes)
}

// product returns a float so that a huge shape compares as large instead of overflowing.
func product(extents []int64) float64 {
	total := 1.0
	for _, extent := range extents {
		total *= float64(extent)
	}
	return total
}

// ChunkCacheSlots is the hash table size that goes with a chunk-cache setting. HDF5 advises a prime
// well above the number of chunks held, and allocates the table at every dataset open.
const ChunkCacheSlots = 12421
