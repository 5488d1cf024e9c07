package config

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
)

const doubleBytes = 8

// A Benchmark is what follows from a case for the benchmark's files: their names, shapes and sizes.
type Benchmark struct{ c *Case }

// Benchmark derives the files of the case.
func (c Case) Benchmark() Benchmark { return Benchmark{&c} }

// FileRanks is the number of ranks that share one file.
func (b Benchmark) FileRanks() int64 { return max(1, b.c.Ranks()/b.c.FileGroups) }

// FileName is the name that HDF5 gets for one case and group of ranks.
func (b Benchmark) FileName(number int, group int64) string {
	name := strings.Replace(b.c.HDF5File, "#", fmt.Sprintf("%04d", number), 1)
	if b.c.FileGroups > 1 {
		extension := filepath.Ext(name)
		name = fmt.Sprintf("%s.g%d%s", strings.TrimSuffix(name, extension), group, extension)
	}
	return name
}

// UsesMPIIO reports whether the file is opened through an MPI driver.
func (b Benchmark) UsesMPIIO() bool {
	return b.FileRanks() > 1 || b.c.SingleProcess == "mpi-io-uni" || b.c.Subfiling
}

// Filtered reports whether the datasets are compressed.
func (b Benchmark) Filtered() bool { return b.c.Gzip >= 0 || b.c.Szip != "off" }

// SzipOptions returns whether szip codes by nearest neighbour, and its block size; 0 when it is off.
func (b Benchmark) SzipOptions() (nearestNeighbour bool, pixels int) {
	mask, block, _ := strings.Cut(b.c.Szip, ",")
	_, _ = fmt.Sscan(block, &pixels) // "off" leaves 0
	return strings.Contains(mask, "_NN_"), pixels
}

// Tile is one rank's part of one array.
func (b Benchmark) Tile() (rows, columns int64) {
	if b.c.Scaling == "strong" {
		return b.c.Rows / b.c.ProcessRows, b.c.Columns / b.c.ProcessColumns
	}
	return b.c.Rows, b.c.Columns
}

// FileGrid is the part of the grid that shares one file: whole grid rows, or a piece of one.
func (b Benchmark) FileGrid() (rows, columns int64) {
	columns = min(b.FileRanks(), b.c.ProcessColumns)
	return b.FileRanks() / columns, columns
}

// Shape is the extent of every dataset, slowest dimension first.
func (b Benchmark) Shape() []int64 {
	rows, columns := b.Tile()
	gridRows, gridColumns := b.FileGrid()
	shape := []int64{b.c.Steps, b.c.Arrays, rows * gridRows, columns * gridColumns}
	if b.c.SlowestDimension == "array" {
		shape[0], shape[1] = b.c.Arrays, b.c.Steps
	}
	return shape[4-b.c.DatasetRank:]
}

// UnlimitedDimension is the index in Shape of the dimension that may grow, or -1.
// In a chunked dataset, that is the dimension of the steps, if the dataset has one.
func (b Benchmark) UnlimitedDimension() int {
	index := int(b.c.DatasetRank) - 4
	if b.c.SlowestDimension == "array" {
		index++
	}
	if b.c.Layout != "chunked" || index < 0 {
		return -1
	}
	return index
}

// ChunkShape is the extent of a chunk, or nil for a contiguous layout.
// A shape with more extents than the datasets have is returned unchanged; Refusals rejects it.
func (b Benchmark) ChunkShape() []int64 {
	if b.c.Layout != "chunked" && (b.c.scope() == benchmarkOnly || !b.c.Names("chunk") || b.c.Names("layout")) {
		return nil
	}
	rows, columns := b.Tile()
	shape := []int64{rows, columns}
	switch {
	case b.c.Chunk == "auto" && b.c.DatasetRank == 4 && b.c.SlowestDimension == "step":
		return []int64{1, b.c.Arrays, rows, columns}
	case b.c.Chunk == "auto" && b.c.DatasetRank == 4:
		return []int64{b.c.Arrays, 1, rows, columns}
	case b.c.Chunk != "auto" && b.c.Chunk != "tile":
		shape = Extents(b.c.Chunk)
	}
	if b.c.scope() == programOnly {
		return shape
	}
	return append(slices.Repeat([]int64{1}, max(0, int(b.c.DatasetRank)-len(shape))), shape...)
}

// Datasets is the number of datasets in one file.
func (b Benchmark) Datasets() int64 {
	shape := b.Shape()
	return b.c.Steps * b.c.Arrays / int64(product(shape[:len(shape)-2]))
}

// ElementBytes is the size of one value in the file.
func (b Benchmark) ElementBytes() int64 {
	if b.c.FileType == "float32" {
		return 4
	}
	return doubleBytes
}

// PayloadBytes is the data that all ranks write, counted in the file's type.
func (b Benchmark) PayloadBytes() int64 {
	rows, columns := b.Tile()
	return b.c.Steps * b.c.Arrays * rows * columns * (b.c.Ranks() - b.c.IdleRanks) * b.ElementBytes()
}

// DiskBytes estimates the size of the files before compression. Chunks that overhang a dataset count whole.
// So do the holes that alignment and paging leave, which only some file systems keep free.
func (b Benchmark) DiskBytes() float64 {
	const (
		// headerBytes is an object header and its link; a chunk's index entry is a tenth of it.
		headerBytes = 400
		// A dataset has a header of its own, and shares the nodes of its group with a few others.
		headersPerDataset = 1.3
		// A node of a chunk index has about this size, and this many chunks.
		nodeBytes, chunksPerNode = 2600, 25
	)
	shape, element := b.Shape(), float64(b.ElementBytes())
	chunks, holes := 0.0, b.holeAfter(product(shape)*element)
	if chunk := b.ChunkShape(); len(chunk) == len(shape) {
		for i, extent := range chunk {
			shape[i] = (shape[i] + extent - 1) / extent * extent
		}
		chunks = product(shape) / product(chunk)
		holes = chunks*b.holeAfter(product(chunk)*element) + (1+chunks/chunksPerNode)*b.holeAfter(nodeBytes)
	}
	holes += headersPerDataset * b.holeAfter(headerBytes)
	perDataset := product(shape)*element + headerBytes*(1+chunks/10) + holes
	return (perDataset*float64(b.Datasets()) + float64(b.c.Userblock)) * float64(b.c.FileGroups)
}

// holeAfter is the space between an object of some size and the next one that is aligned.
func (b Benchmark) holeAfter(bytes float64) float64 {
	unit, threshold := float64(b.c.AlignmentIncrement), float64(b.c.AlignmentThreshold)
	if b.c.FileSpace == "page" {
		unit, threshold = float64(b.c.PageSize), float64(b.c.PageSize) // smaller objects share pages
	}
	if bytes < threshold {
		return 0
	}
	return math.Ceil(bytes/unit)*unit - bytes
}

// RankMemoryBytes estimates the buffers that one rank holds at its peak.
func (b Benchmark) RankMemoryBytes() float64 {
	rows, columns := b.Tile()
	planes := 1.0
	if b.c.ReadPattern == "whole" {
		shape := b.Shape()
		planes = product(shape[:len(shape)-2])
		rows, columns = shape[len(shape)-2], shape[len(shape)-1]
	}
	bytes := planes * product([]int64{rows + 2*b.c.ReadPadding, columns + 2*b.c.ReadPadding, doubleBytes})
	if chunk := b.ChunkShape(); chunk != nil && (b.Filtered() || b.c.FillValues) {
		bytes += 2 * product(chunk) * float64(b.ElementBytes())
	}
	fileBytes := b.DiskBytes() / float64(b.c.FileGroups)
	if b.c.SingleProcess == "core" && !b.UsesMPIIO() {
		bytes += fileBytes
	}
	return bytes + min(float64(max(0, b.c.ChunkCache)+b.c.PageBuffer), fileBytes)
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
